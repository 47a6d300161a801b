// Searches for a small function that meets a goal. The same goal always gives the same function.
#pragma once

#include "fuzz/generate/material.h"
#include "tablegen/export/goals.h"

// Where the function is to run.
typedef struct Setting {
  const Material *material;
  const Pass *alone;        // with only the goal's rule
  const Pass *others, *all; // of those that are exported; or NULL
  bool wants_no_folding;    // nor reuse of an instruction
} Setting;

// NULL if none was found. The caller frees it.
Function *find_instance(const Goal *goal, const Setting *setting);
// Whether the answer could depend on the target, or on whether the legalizer has run.
bool goal_asks_target(const Goal *goal);

// ---- judge.c ----

bool meets_goal(const Goal *goal, const Setting *setting, Instr *root);
// Whether the other exported rules leave it alone, before and after the goal's rule.
bool is_undisturbed(const Goal *goal, const Setting *setting, const Function *function);
