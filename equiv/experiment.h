// Runs two versions of some code on one input, for equiv/refine.c.
#pragma once

#include "equiv/compare.h"
#include "equiv/refine.h"

// The two versions: whole functions, or else fragments.
typedef struct Versions {
  const Function *functions[2];
  const Fragment *fragments[2];
  Regs definite; // the inputs of fragments that are not poison
} Versions;

enum { BEFORE, AFTER };

// As Interpreter.trace.
typedef struct Watch {
  void (*trace)(void *context, const Instr *instr, const Value *defs, uint32_t count);
  void *context;
} Watch;

typedef enum Outcome {
  OUTCOME_NONE, // the old code is undefined, or a run did not end
  OUTCOME_PASSED,
  OUTCOME_UNSURE, // they differ, but another choice of the old code may explain it
  OUTCOME_FAILED,
} Outcome;

// It must not be moved once its Environment points to `d`.
typedef struct Experiment {
  const Versions *versions;
  Domain d;
  Environment environment;
  uint64_t steps;
  uint32_t unroll;
  bool counts_packing;
  uint64_t fill; // these two are the new code's choices
  Pins pins;
  Watch watch[2];
  Interpreter runs[2];
  bool has_chosen[2];
} Experiment;

void experiment_init(Experiment *e, Arena *arena, const Versions *versions, uint64_t steps);
// Runs one version. False unless it ended or is undefined.
bool experiment_run(Experiment *e, unsigned version, ChooseMode mode);
Comparison experiment_compare(Experiment *e, bool keeps_sights);

// The condition under which the old code may rule its input out: by its accesses, by the IR's
// attributes, or by reaching `unreachable`. No proof relies on this, and no counterexample has such
// an input.
Term experiment_rules_out_input(Experiment *e);

// These need a concrete environment.
Outcome experiment_judge(Experiment *e);
// After OUTCOME_UNSURE: whether the solver finds that no choice of the old code explains it.
bool experiment_confirm(Experiment *e, uint32_t milliseconds);
// After a failure: describes it. False if it does not show in the runs.
bool experiment_report(Experiment *e, Refinement *result);
