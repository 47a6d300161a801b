// The debug metadata that rewrites create. It is kept as text, in the function's arena.
#pragma once

#include "mir/function.h"

// What a new instruction takes from `model`: its debug location and section metadata. May be NULL.
const InstrExtra *debug_inherit(Function *function, const Instr *model);

// Gives the instruction the merge of its location and that of `other`, which may be NULL.
void debug_merge_location(Instr *instr, const InstrExtra *other);

// Rewrites a DIExpression on a truncated value to use its source. False if it would be too long.
bool debug_expression_truncate(Function *function, Str *expression, uint32_t from_bits,
                               uint32_t to_bits);
