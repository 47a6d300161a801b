// Chooses the typings (assignments of types to a pattern's registers) at which a rule is proved.
//
// Every combination of the common types is chosen. There are thousands of others, so they are taken
// cheapest first, and skipped unless they add a new type for a class of registers, a new relation
// between two classes, or a new result for one of the rule's conditions on types.
#pragma once

#include "prove/typing_list.h"

typedef struct Typings {
  TypingList list;
  bool moves_lanes;
  uint8_t subject; // the class that the rule computes on
  uint32_t next;
  VEC(uint64_t) features; // of the latest typing
  Map credit;             // by feature: how much has been spent on it
} Typings;

void typings_begin(Typings *typings, const Pattern *pattern, Breadth breadth);
void typings_end(Typings *typings);
// The next that may show something new, or NULL.
const Typing *typings_next(Typings *typings);

// The next, from `*position` on, that has only truths of one bit and types of whole bytes; or NULL.
const Type *typings_next_familiar(const Typings *typings, uint32_t *position);

// What became of the latest. After several misses, no more typings are offered for its sake.
void typings_note_match(Typings *typings);
void typings_note_miss(Typings *typings, bool was_costly);
