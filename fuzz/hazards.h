// Finds what a correct rule can still do wrong in a pass, by running the pass on a few functions
// that are generated for the rule.
#pragma once

#include "combiner/pass.h"

// Warns, at the rule, if it loops with other rules or builds what the target cannot legalize.
void warn_of_hazards(const Pass *pass, const Rule *rule, Diags *diags);
