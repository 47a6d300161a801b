// Runs a real llc's GlobalISel on C, IR or MIR, judges what each pass does to each function, and
// leaves a reduced test for each cause of a failure.
#pragma once

#include "base/diag.h"
#include "equiv/refine.h"
#include "llc/pipeline.h"
#include "mirparse/reader.h"
#include "validate/trigger.h"

#include <pthread.h>

typedef VEC(const char *) Words;

typedef enum StepOutcome {
  STEP_PROVED,
  STEP_REFUTED,
  STEP_UNDECIDED,
  STEP_UNCHANGED,
  STEP_FAILED,    // a crash, a hang or invalid output; later passes are not judged
  STEP_FELL_BACK, // to SelectionDAG; nor are they then
  STEP_OUTCOME_COUNT
} StepOutcome;

// What one pass did to one function.
typedef struct Step {
  const char *file;
  Str function;
  uint32_t pass; // in Validation.passes
  StepOutcome outcome;
  Str reason;     // if it is undecided or fell back; it may be empty
  Fault fault;    // if it is refuted or failed
  uint32_t cause; // then too: its place in Validation.causes plus 1, or 0 if that was not sought
  // If it is refuted, a line for each kind of place where that arises (Site.cause); or empty.
  Str sites;
} Step;

static inline bool step_is_failure(const Step *step) {
  return step->outcome == STEP_REFUTED || step->outcome == STEP_FAILED;
}

typedef struct Cause {
  uint32_t first_step, step_count;
  Str name;              // that its files start with
  Str triple, culprit;   // with the pass and the kind of fault, these tell it from others
  Str rule;              // as a finding has it; empty if no rule is to blame
  uint32_t rule_number;  // or NO_NUMBER
  Trigger trigger;       // if no rule is to blame
  Fault fault;           // of the reduced test
  const char *mir, *ir;  // the paths of the tests; either may be NULL
  uint32_t instructions; // in `mir`
  Str remark;            // why a test is missing or not reduced; or empty
} Cause;

typedef struct InputError {
  const char *file;
  Str message;
} InputError;

typedef struct Validation {
  const char *llc, *clang; // programs; with no clang, it is sought beside llc
  Str target_options;      // what a test needs to load the description and meanings that `read` has
  Words llc_flags, clang_flags;
  Words inputs;        // which are never replaced
  const char *folder;  // for the tests; NULL to seek no causes
  const char *scratch; // a folder
  ReadOptions read;
  Effort effort;
  uint32_t seconds;     // of processor time, for one run of llc or clang; 0 to go by the size
  uint32_t mir_seconds; // for reducing one function; 0 for no limit
  uint32_t ir_seconds;  // for llvm-reduce, on one cause; 0 not to run it
  unsigned jobs;
  SolverSessions *sessions; // one for each job
  // These may be NULL. One thread at a time calls them.
  void (*progress)(void *context, Str text);
  void (*found)(void *context, const Cause *cause);
  void *context;
  pthread_mutex_t progress_lock;

  // The results, and all their text.
  Arena arena;
  Pipeline passes; // of all inputs
  VEC(Step) steps;
  VEC(Cause) causes;
  VEC(InputError) errors;
  Map causes_by_site;  // see validate/causes.c
  Map pipelines;       // by command
  bool is_our_release; // see llc_is_our_release
} Validation;

typedef enum ValidationEnding {
  VALIDATION_DONE,
  VALIDATION_BAD_INPUT,  // other inputs may fare better
  VALIDATION_CANNOT_RUN, // they will not
  VALIDATION_INTERRUPTED
} ValidationEnding;

// Adds the input's steps and causes. `in` is read for the path "-". Call interrupts_hold first.
ValidationEnding validate_file(Validation *validation, const char *path, FILE *in, Diags *diags);

void validation_progress(Validation *validation, const char *format, ...) PRINTF_LIKE(2);
// The program of that name from llc's own release, such as clang-22 for llc-22; else the plain
// name.
const char *validation_companion(Validation *validation, const char *name);
