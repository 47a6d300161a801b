// Values as people write and read them: 0x2a, -1, 1.5, poison, <1, 2, poison>.
#pragma once

#include "semantics/opcodes/meaning.h"

// In hexadecimal. A digit that is not known is `?`. No lane may be symbolic.
void value_print(Buf *out, Value value);
const char *value_text(Arena *arena, Value value);

// Reads a value of `bits` bits in all: one lane, or a list of lanes that share the bits evenly. A
// number with a point, `inf` or `nan` is a float as wide as its lane. Gives NULL, or what is wrong.
const char *value_parse(Domain *d, Str text, uint32_t bits, Value *value);
