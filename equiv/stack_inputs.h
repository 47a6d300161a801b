// No input points into the function's own stack, but a sampled or solved one may happen to.
#pragma once

#include "equiv/experiment.h"

// After both versions have run in a concrete environment.
bool inputs_point_into_stack(Experiment *e);
