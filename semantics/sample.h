// Inputs that are likely to tell two versions apart: the ends of ranges, special floats, and
// numbers near the code's own constants.
#pragma once

#include "base/random.h"
#include "mir/function.h"
#include "semantics/term.h"

typedef struct Sampler {
  Random random;
  uint64_t seed;   // of the bytes of memory
  uint32_t number; // of the test: every fourth takes small numbers, which break few promises
  const Int *constants;
  uint32_t constant_count;
  Int previous; // inputs are often interesting when equal
} Sampler;

Term sample_bits(Sampler *s, Domain *d, uint32_t width);
// It depends on the seed and the place alone.
uint8_t sample_byte(const Sampler *s, uint64_t place);
