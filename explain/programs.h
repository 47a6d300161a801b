// Short programs that show what a memory or control-flow opcode does.
#pragma once

#include "base/buf.h"
#include "mir/opcode.h"

// Appends the execution of the opcode's program, if it has one.
void opcode_print_program(Buf *out, Opcode opcode);
