// Variants of a proposal's tree, with other constants, known bits and widths. The widths are small,
// so that a few tests tell whether the rewrite holds, and coincidences are common.
#pragma once

#include "discover/proposal.h"
#include "discover/refines.h"

typedef struct Varier {
  const Proposal *proposal;
  Random random;
  FormulaIds hints[TREE_MAX_NODES]; // what each matched constant happens to equal in the tree
} Varier;

Varier varier_new(const Proposal *proposal);
// These give false if the matched code comes out ill-formed.
bool variant_draw(Varier *varier, Tree *variant);
bool variant_mutate(Varier *varier, Tree *variant);
// Computes the constants of the replacement, and tests it.
TreeVerdict variant_test(Varier *varier, Tree *variant, uint32_t tests);
