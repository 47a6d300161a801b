// Proves rules: that what each builds refines what it matched. docs/proving.md says what is
// covered.
#pragma once

#include "combiner/pass.h"
#include "combiner/prove/trial.h"

typedef struct ProveOptions {
  bool thorough, undef_inputs;
  uint32_t milliseconds; // for each question to the solver
  unsigned jobs;
  FILE *terminal; // where to show progress, or NULL
} ProveOptions;

// Later ones outweigh earlier ones.
typedef enum Standing {
  STANDING_PROVED,
  STANDING_LICENSED, // see TRIAL_LICENSED
  STANDING_NATIVE,
  STANDING_UNDECIDED, // at one typing or more
  STANDING_NEVER_MATCHES,
  STANDING_REFUTED,
  STANDING_COUNT,
} Standing;

// One expansion at one typing, at which the rule matches.
typedef struct Attempt {
  Str text; // "OP = G_ADD, %r:_(s8)"
  Type subject;
  uint32_t expansion; // numbered through all the forms
  TrialOutcome outcome;
  double seconds;
} Attempt;

typedef VEC(Attempt) Attempts;

typedef struct Proof {
  const Rule *rule;
  Standing standing;
  Attempts attempts;
  const char *reason; // unless it is proved
  Str where;          // the part of the rule that the reason is about
  Witness witness;    // if refuted
} Proof;

// One proof for each rule, in `arena`. The results do not depend on the number of jobs.
Proof *prove_rules(const Rules *rules, const ProveOptions *options, Arena *arena);
