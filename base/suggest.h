// Finds the name that a misspelt one was probably meant to be: offer each candidate, then read
// `best`, which stays empty if none is close.
#pragma once

#include "base/str.h"

typedef struct Suggestion {
  Str typed;
  Str best;
  size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, Str candidate);
// "; did you mean 'NAME'?", or "".
const char *suggestion_hint(const Suggestion *suggestion, Arena *arena);
