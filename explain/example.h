// Examples of an opcode's results, computed from its semantics.
#pragma once

#include "base/buf.h"
#include "mir/opcode.h"

// One with an ordinary result; then, where small operands show it, one that is poison or undefined,
// and one for each flag that makes poison. Nothing for an opcode of memory or control flow.
void opcode_print_examples(Buf *out, Opcode opcode);
