// Finds the cause of each failure, and writes a reduced test for each cause that is new.
#pragma once

#include "validate/stages.h"

// For the steps from `first_step` on, which are those of the stages. False if the program has
// ended.
bool causes_find(Program *program, const Stages *stages, uint32_t first_step);
