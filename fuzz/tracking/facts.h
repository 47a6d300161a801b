// What value tracking says of a register, and the most that it could say.
#pragma once

#include "combiner/analysis/bits.h"
#include "mir/function.h"

// Of every lane that is not poison.
typedef struct Facts {
  KnownBits bits;
  uint32_t sign_bits; // 0 if nothing was said of the register
} Facts;

// As llc prints them: "KnownBits:0?1? SignBits:1".
bool facts_parse(Str text, Arena *arena, Facts *facts);
void facts_print(Buf *out, Facts facts);

static inline bool facts_say_nothing(Facts facts) {
  return !facts.sign_bits || (facts.sign_bits == 1 && bits_are_unknown(facts.bits));
}
// Whether `a` has a known bit that `b` lacks.
bool facts_know_more_bits(Facts a, Facts b);

// Runs an instruction on all the operands that `by_vreg` allows, and gives all that is true of that
// def. False if those have more than `most_free_bits` in all or are wider than 64 bits, if it has
// no meaning on its own, or if the def is always poison.
bool facts_best(const Instr *instr, uint32_t def, const Facts *by_vreg, uint32_t most_free_bits,
                Arena *arena, Facts *best);
