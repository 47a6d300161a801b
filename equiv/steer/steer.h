// Looks for an input that reaches the place where a proof failed, and shows the difference there.
#pragma once

#include "equiv/experiment.h"
#include "equiv/induction/induction.h"

// Called with each experiment that fails. True ends the search.
typedef bool SteerVerdict(void *context, Experiment *e);

// It executes about that many instructions, and does the same for the same seed.
bool steer_to(const Versions *versions, const Mismatch *mismatch, Effort effort, uint64_t steps,
              SteerVerdict *accept, void *context);
