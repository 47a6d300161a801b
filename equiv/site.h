// Tells where in the code two versions differ. Private to equiv/.
#pragma once

#include "equiv/experiment.h"
#include "equiv/induction/induction.h"

// In the names of the files that the functions were read from.
Site site_of(Arena *arena, const Mismatch *mismatch);

// The mismatch that best explains why the experiment fails in that way; or NULL.
const Mismatch *site_of_failure(Experiment *e, const Mismatches *mismatches, Failure failure);
