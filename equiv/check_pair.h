// The verdict on two versions of a function as a compiler left them: either may be unreadable,
// invalid, or given up by GlobalISel.
#pragma once

#include "base/diag.h"
#include "equiv/refine.h"

typedef enum PairVerdict {
  PAIR_UNDECIDED,
  PAIR_PROVED,
  PAIR_REFUTED,
  PAIR_INVALID, // the new version is, and the old is not
  PAIR_SKIPPED, // GlobalISel gave up on it, and left it half done
  PAIR_VERDICT_COUNT
} PairVerdict;

const char *pair_verdict_name(PairVerdict verdict);

typedef struct PairCheck {
  PairVerdict verdict;
  Refinement refinement; // it has a reason unless it is proved or refuted
  bool has_bad_input;    // a version cannot be read, or a meaning that it needs has an error
  bool was_compared;
} PairCheck;

// `after` may be NULL. The verifier's errors go to `diags`, which may be NULL too.
PairCheck check_pair_of(Arena *arena, const Function *before, const Function *after, Effort effort,
                        Diags *diags);

// Sessions for each of several threads.
SolverSessions *solver_sessions_for(Arena *arena, unsigned jobs);
void solver_sessions_end_all(SolverSessions *sessions, unsigned jobs);
