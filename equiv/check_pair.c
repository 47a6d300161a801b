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

PairCheck check_pair_of(Arena *arena, const Function *before, const Function *after, Effort effort,
                        Diags *diags) {
  if (before->is_unreadable)
    return unchecked(PAIR_UNDECIDED, "BEFORE cannot be read");
  if (!after || after->is_unreadable)
    return unchecked(PAIR_UNDECIDED, after ? "AFTER cannot be read" : "AFTER has no such function");
  if (after->failed_isel)
    return unchecked(PAIR_SKIPPED, "AFTER has failedISel, so llc would discard it");
  if (before->failed_isel)
    return unchecked(PAIR_SKIPPED, "BEFORE has failedISel, so llc would discard it");
  if (!verify_function_has_meaning(before, arena, diags))
    return unchecked(PAIR_UNDECIDED, "BEFORE is not valid");
  if (!verify_function_has_meaning(after, arena, diags))
    return unchecked(PAIR_INVALID, "AFTER is not valid");
  if (!meanings_check(before, diags) || !meanings_check(after, diags))
    return (PairCheck){PAIR_UNDECIDED, {.reason = "a meaning file has an error"}, true};
  Refinement refinement = refine_function(arena, before, after, effort);
  return (PairCheck){refinement.verdict == VERDICT_PROVED    ? PAIR_PROVED
                     : refinement.verdict == VERDICT_REFUTED ? PAIR_REFUTED
                                                             : PAIR_UNDECIDED,
                     .refinement = refinement};
}
