// Ways for AFTER to fault that its results do not show. For semantics/refine.c.
#pragma once

#include "semantics/machine.h"

// Takes two symbolic runs, of which the second is proved to refine the first. Gives the reason why
// that is not enough, or NULL.
const char *safety_doubt(Machine *before, Machine *after, uint32_t milliseconds);
