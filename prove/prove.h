// Proves rules: that what each builds refines what it matched. docs/proving.md says what is
// covered.
#pragma once

#include "combiner/pass.h"
#include "prove/reach.h"
#include "prove/trial.h"
#include "prove/typing_list.h"

typedef struct ProveOptions {
  Breadth breadth;
  const struct MeaningSet *meanings; // the user's
  uint32_t milliseconds;             // for each question that is not quickly settled
  unsigned jobs;
  FILE *terminal; // where to show progress, or NULL
  // Asked before each typing, and may be NULL. Once it says so, the rules are left undecided.
  bool (*gives_up)(void *context);
  void *context;
} ProveOptions;

// Later ones outweigh earlier ones.
typedef enum Standing {
  STANDING_PROVED,
  STANDING_LICENSED, // see TRIAL_LICENSED
  STANDING_NATIVE,
  STANDING_PARTLY,
  STANDING_UNDECIDED, // it is proved at no typing, or one could not even be tested
  STANDING_NEVER_MATCHES,
  STANDING_REFUTED,
  STANDING_COUNT,
} Standing;

// One expansion at one typing, at which the rule matches.
typedef struct Attempt {
  Str text; // "OP = G_ADD, %r:_(s8)"
  Type subject;
  TrialOutcome outcome;
  double seconds;
} Attempt;

typedef VEC(Attempt) Attempts;

typedef struct Proof {
  const Rule *rule;
  Standing standing;
  Attempts attempts;
  Unreacheds unreached;
  const char *reason;      // unless it is proved
  Str where, with;         // the part of the rule, and the typing, that the reason is about
  VEC(struct Proof) parts; // of a rule that is split
  Witness witness;         // if refuted, or wrong for an input that is partly undef
} Proof;

// One proof for each rule, in `arena`. The results do not depend on the number of jobs.
Proof *prove_rules(const Rules *rules, const ProveOptions *options, Arena *arena);
