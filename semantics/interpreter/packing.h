// Legalizers pack lanes and bytes into wider values and unpack them again. Strictly, one poison
// part poisons the whole. An interpreter that `keeps_parts_apart` tracks poison bit by bit through
// such code instead, so that a part comes out as it went in. Also used by equiv/compare.c.
#pragma once

#include "semantics/interpreter/interpreter.h"

// These do what meaning_apply, value_convert, value_select and value_reuse do.
bool packing_apply(Interpreter *m, const Operation *operation, Term *undefined);
Value packing_convert(Interpreter *m, Value from, Type type);
Value packing_select(Interpreter *m, Term condition, Value a, Value b);
Value packing_reuse(Interpreter *m, Value value);

// packing_convert, for comparing the value with the old code's. Poison is dropped where that has
// undef padding, since legalizers fill it with a neighbour. `in_lanes` counts whole lanes as such.
Value packing_beside(Interpreter *m, Value value, Type type, Value old, bool in_lanes);
// Whether the instruction may make one lane of several parts.
bool packing_may_start_at(const Instr *instr);
