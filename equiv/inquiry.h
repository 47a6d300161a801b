// What is known so far of whether one version refines another. Private to equiv/.
#pragma once

#include "equiv/experiment.h"
#include "equiv/induction/induction.h"

enum { MOST_CONSTANTS = 64, MOST_SUSPECTS = 4, REPLAY_STEPS = 1000000 };

typedef struct Inquiry {
  Arena *arena;
  Versions versions;
  Effort effort;
  Refinement result;
  Mismatches mismatches; // where the proof by induction failed
  Int constants[MOST_CONSTANTS];
  uint32_t constant_count;
  uint32_t
      suspects[MOST_SUSPECTS]; // tests that are put to the solver if it cannot decide the whole
  const char *sought;          // the cause that it is steering to
  bool drops_flags_on_undef;
} Inquiry;

// ---- testing.c ----

void inquiry_start_experiment(const Inquiry *r, Experiment *e, uint64_t steps);
void inquiry_run_tests(Inquiry *r);
// Searches for an input that shows each cause of a mismatch that has no counterexample yet.
void inquiry_steer(Inquiry *r);
// Whether the experiment fails, which is then the result.
bool inquiry_refutes(Inquiry *r, Experiment *e, uint32_t milliseconds);
void inquiry_try_suspects(Inquiry *r);
// Whether a few tests show that packing spreads poison.
bool inquiry_shows_packing(Inquiry *r);

// ---- formula.c ----

// Decides it by one formula for all paths, with loops unrolled.
void inquiry_solve_whole(Inquiry *r);
