// Checks each rewrite as it happens, and names the rule that breaks a function.
//
//   Checker checker = {.diags = diags};
//   Observer observer = checker_observer(&checker);
//   combine_function(pass, function, &(CombineOptions){.observer = &observer}, diags);
//   checker_free(&checker);
#pragma once

#include "base/map.h"
#include "combiner/combine.h"
#include "equiv/check/undef.h"

typedef struct CheckTally {
  uint32_t proved;
  uint32_t tested; // not proved, but right on some inputs
  uint32_t unchecked;
} CheckTally;

// Rewrites that are checked together after the pass, as each would cost the whole function.
typedef struct Postponed {
  uint32_t done_at_once; // before the first was postponed
  uint32_t count;
  Rules rules;
} Postponed;

// For one run on one function. It reports the first miscompile, and stops the pass.
typedef struct Checker {
  Diags *diags;
  bool failed;
  CheckTally tally;

  const Rule *rule; // of the rewrite being compared
  Journal journal;
  Worklist old_facts; // for the analyses, on the journal's `before`
  bool has_meaning;   // the journal's `before` is known to pass the verifier
  bool marks_ends;    // the function has `killed` or `dead` flags
  Map verdicts;       // from the text of a shape to its Refinement
  UndefCache undef;
  Postponed verifying, comparing;
  Function *uncompared; // as it was before the first rewrite of `comparing`
  Arena lasting, arena;
} Checker;

Observer checker_observer(Checker *checker);
void checker_free(Checker *checker);
