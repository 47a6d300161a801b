// Applies a rewrite: builds the instructions of a plan (language/plan.h) with concrete values.
#pragma once

#include "language/plan.h"

// A result of the root that blocks the plan, or REG_NONE: one that gets no new value but is used,
// or one whose class or bank its replacement cannot have.
Reg plan_obstacle(const Worklist *worklist, const Plan *plan);
void plan_commit(Worklist *worklist, const Plan *plan, Instr *root);
// Whether the matched access is volatile or atomic, and would not give way to one of the same size.
bool plan_disturbs_access(Worklist *worklist, const Plan *plan, const Instr *root);
