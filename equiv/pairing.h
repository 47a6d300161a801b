// Which stack object of BEFORE corresponds to each one of AFTER. The interpreter pairs them by
// number, so a pairing is a renumbered copy of AFTER. For equiv/refine.c.
#pragma once

#include "mir/function.h"

enum { MOST_PAIRINGS = 720 };

typedef struct Pairings {
  const Function *before, *after;
  uint32_t *numbers;        // in the first pairing, by AFTER's own; NO_NUMBER if it is never used
  VEC(uint32_t) exchanged;  // AFTER's objects that are interchangeable
  uint32_t count;           // of pairings; if there are more than MOST_PAIRINGS, of some of them
  bool first_keeps_numbers; // so it is AFTER itself
  bool is_complete;         // no pairing is missing, and no objects may have been merged or split
} Pairings;

Pairings pairings_of(Arena *arena, const Function *before, const Function *after);
// AFTER as one of the pairings numbers it. The caller frees it.
Function *pairings_renumber(const Pairings *pairings, uint32_t which);
