#pragma once

#include "fuzz/generate/draft.h"
#include "prove/instance.h"

// Tries to change the constants of an instance that was just built so that its rule applies, or
// would but for one guard.
void meet_guards(Draft *draft, const Instance *instance, Evaluation *evaluation);
