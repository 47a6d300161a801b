// Runs the combiner under test on many functions at once, and picks the failures to triage.
#pragma once

#include "fuzz/campaign/worker.h"

typedef struct Batch {
  Worker *worker;
  bool *off;
  Scrutiny scrutiny;
  Arena arena;
  uint32_t death_count;
  uint32_t most_deaths; // after which the rest is not worth the time; or 0
} Batch;

// For `off`: the rules that are known to crash or hang whole batches.
bool *batch_switches(const Worker *worker, Random *random, Arena *arena);
// Runs the functions, also those after one on which the subject dies, and triages each failure.
void batch_check(Batch *batch, Functions functions);
// Triages the failures of functions that have been run.
void batch_sift(Batch *batch, const Functions *functions, Faults faults);
