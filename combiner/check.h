// Checks each rewrite as it happens, and names the rule that breaks a function.
//
//   Checker checker = {.diags = diags};
//   Observer observer = checker_observer(&checker);
//   combine_function(pass, function, &(CombineOptions){.observer = &observer}, diags);
//   checker_free(&checker);
#pragma once

#include "combiner/combine.h"

typedef struct CheckTally {
  uint32_t proved;
  uint32_t tested; // not proved, but right on some inputs
  uint32_t unchecked;
} CheckTally;

// For one run on one function. After a wrong rewrite it reports, and stops the sweep.
typedef struct Checker {
  Diags *diags;
  bool failed;
  CheckTally tally;

  Function *before; // a copy of the function as it was before the rewrite
  bool has_meaning; // it passed the verifier after the last rewrite
  Arena arena;
} Checker;

Observer checker_observer(Checker *checker);
void checker_free(Checker *checker);
