#include "equiv/check_pair.h"

#include "meanings/expand.h"
#include "verifier/verifier.h"

const char *pair_verdict_name(PairVerdict verdict) {
  static const char NAMES[][10] = {"undecided", "proved", "refuted", "invalid", "skipped"};
  return NAMES[verdict];
}

static PairCheck unchecked(PairVerdict verdict, const char *reason) {
  return (PairCheck){verdict, .refinement.reason = reason};
}

static PairCheck bad_input(const char *reason) {
  return (PairCheck){.refinement.reason = reason, .has_bad_input = true};
}

PairCheck check_pair_of(Arena *arena, const Function *before, const Function *after, Effort effort,
                        Diags *diags) {
  if (before->is_unreadable || (after && after->is_unreadable))
    return bad_input(before->is_unreadable ? "BEFORE cannot be read" : "AFTER cannot be read");
  if (!after)
    return unchecked(PAIR_UNDECIDED, "AFTER has no such function");
  if (after->failed_isel)
    return unchecked(PAIR_SKIPPED, "AFTER has failedISel, so llc would discard it");
  if (before->failed_isel)
    return unchecked(PAIR_SKIPPED, "BEFORE has failedISel, so llc would discard it");
  if (!verify_function_has_meaning(before, arena, diags))
    return unchecked(PAIR_UNDECIDED, "BEFORE is not valid");
  if (!verify_function_has_meaning(after, arena, diags))
    return unchecked(PAIR_INVALID, "AFTER is not valid");
  if (!meanings_check(before, diags) || !meanings_check(after, diags))
    return bad_input("a meaning file has an error");
  Refinement refinement = refine_function(arena, before, after, effort);
  return (PairCheck){refinement.verdict == VERDICT_PROVED    ? PAIR_PROVED
                     : refinement.verdict == VERDICT_REFUTED ? PAIR_REFUTED
                                                             : PAIR_UNDECIDED,
                     refinement, .was_compared = true};
}

SolverSessions *solver_sessions_for(Arena *arena, unsigned jobs) {
  SolverSessions *sessions = arena_array(arena, SolverSessions, jobs);
  for (unsigned i = 0; i < jobs; i++)
    sessions[i] = solver_sessions_new(arena);
  return sessions;
}

void solver_sessions_end_all(SolverSessions *sessions, unsigned jobs) {
  for (unsigned i = 0; i < jobs; i++)
    solver_sessions_end(sessions[i]);
}
