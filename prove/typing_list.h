// Lists the typings (assignments of types to a pattern's registers) that typings.h chooses from.
#pragma once

#include "prove/pattern.h"

typedef VEC(Type) Types;

typedef struct Breadth {
  Types only;    // if there are any, the types that the user asked for
  bool thorough; // the odd scalars count as usual
} Breadth;

typedef struct Typing {
  const Type *types; // by class
  uint64_t answers;  // see TypeSearch
  uint32_t cost, number;
} Typing;

typedef struct TypingList {
  Arena arena;
  const Pattern *pattern;
  Breadth breadth;
  Types usual;         // those that people compile, and those that the rule names
  uint64_t truths;     // the classes of truth values
  VEC(Typing) all;     // cheapest first
  bool has_each_usual; // otherwise they are too many, and it has each pair of usual types
} TypingList;

// Free `arena` afterwards.
void typing_list_make(TypingList *list, const Pattern *pattern, Breadth breadth);

static inline bool class_is_truth(const TypingList *list, uint32_t class) {
  return list->truths >> class & 1;
}
// Vectors of single bits are usual as truth values only.
bool type_is_usual(const TypingList *list, uint32_t class, Type type);
