// Guesses the name of an external combiner's rule when only its ID is known.
//
// That combiner is run, with only that rule enabled, on functions that trigger mirlab's rules. The
// guess is the mirlab rule that, on its own, most often gives the same output.
#pragma once

#include "fuzz/campaign/dialect.h"
#include "fuzz/campaign/subject.h"
#include "fuzz/generate/material.h"

// Zero but for the material; the probes are made when first needed.
typedef struct RuleGuesser {
  const Material *material;
  Arena arena;
  Functions *probes; // by place in the pass
} RuleGuesser;

// Only rules that start from an opcode of `finding` are considered. "" if none acts like it.
Str guess_rule(RuleGuesser *rule_guesser, const Subject *subject, const Dialect *dialect,
               uint32_t rule, const Function *finding);
void rule_guesser_free(RuleGuesser *rule_guesser);
