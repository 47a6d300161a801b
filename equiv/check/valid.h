// Verifies the instructions that a rewrite touched, in a function that was valid, for check.c.
#pragma once

#include "equiv/check/journal.h"

typedef enum Validity {
  VALIDITY_KEPT,
  VALIDITY_LIKELY, // what was touched may be run, but only the whole verifier can tell the rest
  VALIDITY_UNLIKELY,
} Validity;

// It does not check flags such as `killed`, which an edit elsewhere can make wrong.
Validity validity_after_rewrite(const Journal *journal, Worklist *worklist, Arena *arena);
bool function_marks_ends_of_values(const Function *function);
