// Inputs that are likely to tell two versions apart: the ends of ranges, special floats, and
// numbers near the code's own constants.
#pragma once

#include "base/random.h"
#include "mir/function.h"
#include "semantics/opcodes/meaning.h"

typedef struct Sampler {
  Random random;
  uint64_t seed;   // of the bytes of memory
  uint32_t number; // of the test: every fourth takes small numbers, which rarely give poison
  const Int *constants;
  uint32_t constant_count;
  Int previous; // inputs are often interesting when equal
} Sampler;

Term sample_bits(Sampler *s, Domain *d, uint32_t width);
// In most tests it is aligned.
Term sample_pointer(Sampler *s, Domain *d, uint32_t width);
bool sample_is_poison(Sampler *s);
// What memory holds after a call, or with 0 on entry. It depends on the seed and the place alone.
Lane sample_byte(const Sampler *s, uint64_t call, uint64_t address);
