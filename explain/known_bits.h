// Prints the known bits of each register.
#pragma once

#include "combiner/pass.h"

// Such as "0{24} ????0000, 24 sign bits"; empty for a register without a type.
Str known_bits_text(Arena *arena, Worklist *worklist, Reg reg);
// The function's instructions, each with the known bits of its results.
void known_bits_print(Buf *out, const Pass *pass, Function *function);
