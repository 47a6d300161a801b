// Processes a file one function at a time: read it, hand it to a callback, print it, free it. Few
// functions are in memory at once, so this is faster and smaller than mir_read followed by
// mir_print_module. The result does not depend on the number of threads.
#pragma once

#include "mirparse/printer.h"
#include "mirparse/reader.h"

// What a step has to say about one function.
typedef struct StepReport {
  Diags diags;
  Buf log; // text for standard error
  // Set on a failure that llc meets only after it has read and verified every function.
  bool is_late;
} StepReport;

// Called on `ReadOptions.jobs` threads. `scratch` is the thread's own, and is cleared afterwards.
typedef Status FunctionStep(void *context, Function *function, Arena *scratch, StepReport *report);

typedef struct Rewrite {
  const ReadOptions *read;
  const PrintOptions *print; // NULL to print nothing
  FunctionStep *step;        // may be NULL
  void *context;
  bool keep_going; // report the failed steps of all functions, not only the first

  // The results, until rewrite_free. The parts may point into the source.
  VEC(Str) parts; // the output; empty after a failure
  StepReport report;
  Module module; // without its functions
  VEC(Buf) texts;
} Rewrite;

// STATUS_OK, or else that of the first failure: of reading (see mir_read) or of a step.
Status mir_rewrite(Rewrite *rewrite, const Source *source);
void rewrite_free(Rewrite *rewrite);
