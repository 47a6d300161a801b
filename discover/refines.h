// Quick judgements of whether a tree's replacement refines its matched code. They only steer the
// search: a rule is kept on the word of prove/ alone.
#pragma once

#include "discover/tree.h"

// Draws the inputs and computes the matched code, in a domain of CHOOSE_UNKNOWN. False if that is
// then poison or undefined, so that anything would do.
bool tree_sample(Domain *d, const Tree *tree, Sampler *sampler, TreeValues *values);
// The same for inputs that are already set.
bool tree_run_matched(Domain *d, const Tree *tree, TreeValues *values);
// Computes the replacement's nodes from `first` on, and compares its result with the root.
bool tree_agrees(Domain *d, const Tree *tree, uint8_t first, TreeValues *values);
// Whether some bit is known in both, and differs.
bool lanes_differ(Domain *d, Lane a, Lane b);
uint64_t lane_hash(Domain *d, Lane lane);

typedef enum TreeVerdict {
  TREE_WRONG,
  TREE_PLAUSIBLE,
  TREE_VACUOUS, // the matched code was always poison or undefined
} TreeVerdict;

TreeVerdict tree_test(const Tree *tree, uint32_t tests, Random *random, Arena *scratch);
// Gives the solver a few milliseconds, and then tests. After false, the inputs that spoke
// against it are in `inputs` unless that is NULL.
bool tree_may_hold(const Tree *tree, TreeValues *inputs, Arena *scratch);
// Whether it would be wrong on a target whose comparisons give the other of 1 and -1.
bool tree_needs_true_value(const Tree *tree, Arena *scratch);
