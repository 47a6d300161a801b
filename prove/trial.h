// Tries to prove one expansion of a rule at one typing, for all constants, flags and inputs.
#pragma once

#include "prove/pattern.h"
#include "semantics/smt/solver.h"

// Later ones outweigh earlier ones.
typedef enum TrialOutcome {
  TRIAL_NO_MATCH,
  TRIAL_PROVED,
  TRIAL_LICENSED,     // proved, but for the rounding that its fast-math flags leave open
  TRIAL_PARTLY_UNDEF, // it holds unless an input is partly undef, or only if undef counts as poison
  TRIAL_TESTED,       // boundary values show no bug, but the solver did not finish
  TRIAL_UNDECIDED,
  TRIAL_REFUTED,
} TrialOutcome;

// A case in which a rule is wrong.
typedef struct Witness {
  const char *fault;    // "wrong value", "new poison", ...
  Str values;           // lines that give the inputs and both results
  Str before, after;    // the instructions; `after` is empty if none are built
  Str replacements;     // "%r by %x"
  Str file, wrong_file; // the same as .mir files
} Witness;

typedef struct Trial {
  TrialOutcome outcome;
  uint64_t arms; // those that applied, by number
  uint32_t solver_calls;
  bool has_too_many_cases; // so more time would not help
  bool is_doubtful;        // undecided, as it turns on a question that the semantics leaves open
  const char *reason;      // unless it is proved
  Witness witness;         // if refuted, or wrong for an input that is partly undef
} Trial;

typedef struct TrialOptions {
  SolverSession *session;
  uint32_t milliseconds; // for each question, or SOLVER_QUICK
  bool only_samples;     // it takes a few of its cases at random, so is at best tested
  bool undef_is_poison;  // in the old code: a G_IMPLICIT_DEF, and an undef lane of a shuffle mask
} TrialOptions;

// The texts go into `arena`.
Trial try_typing(const Pattern *pattern, const Type *typing, TrialOptions options, Arena *arena);
