// Measures how simple a candidate is. Only a simpler one is tested, so a reduction terminates.
#pragma once

#include "reduce/reduce.h"

// Compared in this order.
enum { COST_FUNCTIONS, COST_FLOW, COST_CODE, COST_TYPES, COST_DETAIL, COST_TEXT, COST_PARTS };

typedef struct Cost {
  uint64_t parts[COST_PARTS];
} Cost;

Cost cost_of(const Module *module, Str text);
bool cost_is_less(const Cost *a, const Cost *b);
// `module` may be NULL.
ReduceSize size_of(const Module *module, Str text);
