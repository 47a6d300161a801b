// What the test of a rule should show, one function for each goal.
#pragma once

#include "prove/pattern.h"

typedef struct Goal {
  const char *name;   // of the function, after the rule's
  const Form *form;   // the rule's own
  const Form *sought; // a form with one arrow, which applies to just the code that is wanted
  uint32_t expansion; // see Pattern
  uint32_t exchanged; // the `either` lines that are in the other order, a bit each
  uint32_t arm;       // that is to apply
  bool wants_vectors, wants_flags;
  bool is_optional;    // it may well be impossible
  Str guard;           // that alone is to stop the rule; empty if the rule is to fire
  uint8_t shared_line; // whose result gets another use, or NO_VARIABLE
} Goal;

typedef VEC(Goal) Goals;

Goals list_goals(const Rule *rule, Arena *arena);
