// Has llc select the instructions of functions, or go on to their final code, and counts them.
#pragma once

#include "discover/corpus.h"

typedef enum CountingPoint { AFTER_SELECTION, AFTER_ALL } CountingPoint;

typedef struct Counting {
  const Specimen *specimen;
  const Function *function; // a version of it
  int64_t *selected;        // gets the count, less copies, phis and markers; or UNSELECTABLE
} Counting;

typedef VEC(Counting) Countings;

// A specimen may be there only once. Gives why llc failed on some function, or "".
Str count_selected(Corpus *corpus, const Countings *countings, CountingPoint point, unsigned jobs,
                   Arena *arena);
