// Guesses the name of an outside combiner's rule of which only the number is known.
//
// The subject gets functions that set off mirlab's rules, with that one rule switched on. The
// answer is the rule of mirlab's that, alone, most often gives the very same output.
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
