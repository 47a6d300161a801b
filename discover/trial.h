// Tries rules on the corpus.
#pragma once

#include "discover/discover.h"

// Adds the rule to the set, where no pass runs it yet. NULL if it cannot be read.
Rule *trial_read(Discovery *discovery, Str body);
// The pass with the rules that have been found, less `without` and plus `with`, which may be NULL.
Pass *trial_pass(Discovery *discovery, const Rule *without, Rule *with);
// By opcode_cost.
int64_t function_cost(const Function *function);

// Keeps the rule, and applies it to the corpus, if it fires, is proved, saves something and does no
// harm.
Rejection trial_judge(Discovery *discovery, const Tree *tree, const RuleText *text);
