// Changes a type throughout an open function (see reduce/arguments_and_results.h), and adapts the
// constants, casts, masks and memory operands to it. The result may be invalid: verify it.
#pragma once

#include "mir/function.h"

// Every lane of `from` bits gets `to` bits.
void retype_width(Function *function, uint32_t from, uint32_t to);
// Every fixed vector becomes a scalable one.
void retype_as_scalable(Function *function);
// Every value of `from` lanes gets `to` lanes; a scalar has one.
void retype_lanes(Function *function, uint32_t from, uint32_t to);
