// Inputs that are undef, wholly or in part.
//
// Each read of such an input may see another value of some set. If the new code reads it once, the
// old code can take that value at each of its own reads, and the proof for defined inputs covers
// the case. If the new code reads it N times, the hardest set has just the N values that it saw. So
// that is what is proved, with no quantifier over wide values.
#pragma once

#include "prove/path.h"

// Gives the input its value in both versions, as `path->undef` asks.
void path_define_input(Path *path, uint32_t number, Value defined);
// Notes that the new code reads these inputs once more.
void path_note_rereads(Path *path, uint64_t inputs);
static inline uint64_t input_bit(uint32_t number) { return UINT64_C(1) << number % MOST_INPUTS; }

// A result may be read twice, which tells undef from any one value.
void path_claim_second_reads(Path *path, Claim *claim);

// One of the values that a term may have: that with all its choices 0, or all 1.
Term path_representative(Path *path, Term term, bool with_ones);
