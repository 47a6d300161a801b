// Chooses the typings at which an expansion of a rule is proved.
//
// There are too many to prove them all, so they are taken cheapest first, and one is passed over
// if it shows nothing new: no width or shape of a class, no relation between two classes and no
// answer to a question of the rule's that a proved typing has not shown.
#pragma once

#include "combiner/prove/pattern.h"

typedef struct Breadth {
  uint32_t widest;      // each usual width up to this is proved; wider ones only if the rule asks
  uint32_t most_lanes;  // likewise, where lanes move
  bool ignores_answers; // what the rule asks calls for no other types
  bool only_first;      // one typing is costly enough
  bool every_class;     // otherwise `widest` is for the subject alone
  bool many_types;      // candidates that few rules need, too
  bool real_pointers;   // otherwise, pointers of a few bits stand in for most
} Breadth;

// The quick tier goes less far with rules that are costly to prove.
Breadth breadth_for(const Pattern *pattern, bool thorough);

typedef struct Typing {
  const Type *types; // by class
  uint64_t answers;
  uint32_t cost, number;
} Typing;

typedef struct Typings {
  Arena arena;
  const Pattern *pattern;
  Breadth breadth;
  bool moves_lanes;
  uint64_t truths; // the classes of truth values
  uint8_t subject; // the class that the root computes on
  VEC(Typing) all;
  uint32_t next;
  VEC(uint64_t) features; // of the latest typing
  Map credit;             // by feature: how much has been spent on it
} Typings;

void typings_begin(Typings *typings, const Pattern *pattern, Breadth breadth);
void typings_end(Typings *typings);
// The next that may show something new, or NULL.
const Type *typings_next(Typings *typings);

// The next, from `*position` on, that has only truths of one bit and types of whole bytes; or NULL.
const Type *typings_next_familiar(const Typings *typings, uint32_t *position);

// What became of the latest. After several misses, no more typings are offered for its sake.
void typings_note_match(Typings *typings);
void typings_note_miss(Typings *typings, bool was_costly);

// Whether a type is a stand-in for the target's pointers.
bool typing_is_imaginary(const Pattern *pattern, const Type *typing);
