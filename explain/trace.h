// A record of what a pass did to one function, step by step.
#pragma once

#include "combiner/combine.h"
#include "explain/bits_history.h"
#include "explain/values.h"

typedef enum TraceStepKind {
  STEP_REWRITE,
  STEP_REUSE,
  STEP_DEAD_CODE,
  STEP_CATCH_UP,   // see history_catch_up
  STEP_ILL_FORMED, // a rewrite that was refused, and changes nothing
} TraceStepKind;

typedef struct TraceStep {
  TraceStepKind kind;
  const Rule *rule; // of a rewrite or a CSE
  Line *root;       // of a rewrite
  const Form *form; // these two are NULL for a rule in C
  const Arm *arm;
  const Action *fault_in; // of STEP_ILL_FORMED
  Facts bindings;
  Facts guards;  // each with the values of its parts
  Lines matched; // or for STEP_REUSE, those that were taken instead of being built again
  Lines changes; // in order
} TraceStep;

typedef struct Trace {
  Arena arena;
  Function *function;
  History history;
  BitsHistory bits;
  VEC(TraceStep) steps; // step N, from 1, is items[N - 1]
  TraceStep pending;
  Lines reused;
  uint64_t most_steps;
  uint32_t last_headway; // the last step that rewrote an instruction of the input
  uint32_t omitted_steps;
  bool is_removing_dead_code, is_too_long;
} Trace;

// The trace must not be moved. The function need not be valid if no known bits are wanted.
void trace_begin(Trace *trace, const Pass *pass, Function *function, bool wants_known_bits);
// The observer that fills in a trace, which is its context.
Observer trace_observer(Trace *trace);
// Runs the pass with that observer or one built on it, or not at all if it is NULL, and completes
// the trace. False as for combine_function, or if there are too many steps.
bool trace_run(Trace *trace, const Pass *pass, const Observer *observer, Diags *diags);
// For a pass that has failed: drops all but the first turns of a loop, or all but the start of a
// trace that is too long.
void trace_shorten(Trace *trace);
void trace_free(Trace *trace);

// The present lines of the instructions that a match has found.
Lines trace_matched_lines(Trace *trace, const Match *match);
const char *trace_step_kind_name(TraceStepKind kind);
// The name of a rewrite's rule, or of any other step's kind.
Str trace_step_title(const TraceStep *step);
// Prints each step. A rule's text is shown only if it is not in `shown`, to which it is added.
void trace_print(Buf *out, const Trace *trace, Arena *arena, Map *shown);
