// Runs the combiner under test on many functions at once, and picks the failures to triage.
#pragma once

#include "fuzz/campaign/worker.h"

typedef struct Batch {
  Worker *worker;
  bool *off;
  Scrutiny scrutiny;
  Arena arena;
  Map sources; // by name; a function that is not there is its own source
  uint32_t death_count;
  uint32_t most_deaths; // after which the rest is not worth the time; or 0
} Batch;

// For `off`: the rules that are known to crash or hang whole batches.
bool *batch_switches(const Worker *worker, Random *random, Arena *arena);
// Whether it is likely to kill the subject in a way that no switch prevents.
bool is_risky(const Worker *worker, const Function *input);
// Gives the inputs for generated functions (feed.h), which live as long as `fed`.
Functions batch_feed(Batch *batch, Functions sources, Fed *fed);
// Runs the functions, also those after one on which the subject dies, and triages each failure.
void batch_check(Batch *batch, Functions functions);
// Triages the failures of functions that have been run.
void batch_sift(Batch *batch, const Functions *functions, Faults faults);
