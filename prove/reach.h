// Finds the parts of a rule that were not reached at any type, and so are not covered by the proof.
#pragma once

#include "prove/pattern.h"

// What the typings of one expansion reached.
typedef struct Reach {
  const Form *form;
  uint32_t expansion;
  uint64_t arms; // by number; none unless it matched
} Reach;

typedef struct Unreached {
  const char *what; // "form", "row" or "arrow"
  Str text;
} Unreached;

typedef VEC(Unreached) Unreacheds;

// `reaches` has each expansion of each form of one rule.
Unreacheds unreached_parts(const Reach *reaches, uint32_t count, const Target *target,
                           Arena *arena);
