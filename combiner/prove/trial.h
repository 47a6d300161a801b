// Tries to prove one expansion of a rule at one typing, for all constants, flags and inputs.
#pragma once

#include "combiner/prove/pattern.h"
#include "semantics/solver.h"

// Later ones outweigh earlier ones.
typedef enum TrialOutcome {
  TRIAL_NO_MATCH,
  TRIAL_PROVED,
  TRIAL_LICENSED, // proved, but for the rounding that the fast-math flags it requires leave open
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
  const char *reason; // if undecided
  Witness witness;    // if refuted
} Trial;

typedef struct TrialOptions {
  SolverSession *session;
  uint32_t milliseconds; // for each question
  bool undef_inputs;     // each input in turn is undef, too
} TrialOptions;

// The texts go into `arena`.
Trial try_typing(const Pattern *pattern, const Type *typing, TrialOptions options, Arena *arena);
