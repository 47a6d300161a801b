// A rule in the making: a tree with its replacement, and how far beyond that one case it goes.
#pragma once

#include "discover/formula.h"

// How the predicate that is built follows from the one that is matched.
typedef enum PredicateRule {
  PREDICATE_SAME,
  PREDICATE_INVERSE,
  PREDICATE_SWAPPED,
  PREDICATE_SWAPPED_INVERSE,
  PREDICATE_FIXED,
} PredicateRule;

typedef enum TypeScope { TYPES_ANY, TYPES_SCALAR, TYPES_AS_SEEN } TypeScope;

enum { PREDICATE_COUNT = ICMP_SLE - ICMP_EQ + 1 };

typedef struct Proposal {
  const Tree *tree; // has only the flags and the known bits that it needs
  Formulas *formulas;
  // For each constant and immediate: what is built, or what must be matched. With NO_FORMULA a
  // matched one may be anything.
  FormulaId values[TREE_MAX_NODES];
  FormulaIds guards;
  uint8_t predicate;   // a matched node that may be any of `predicates`, or NO_NODE
  uint16_t predicates; // a bit for each, from ICMP_EQ on
  PredicateRule predicate_rule;
  bool needs_true_value;
  bool needs_one_use;
  bool wants_small_constants;
  TypeScope scope;
} Proposal;

// A copy without the flags, constants and known bits that it can do without, and with its groups
// set.
const Tree *tree_stripped(const Tree *original, Arena *arena);
// Joins the nodes to which the opcodes before `end` give one type. `firsts` goes by node.
void tree_tie_types(const Tree *tree, uint8_t end, uint8_t *firsts);

// These take a stripped tree. This one has no values or guards yet.
Proposal proposal_begin(const Tree *tree, Arena *arena);
// It covers just the tree's constants and types.
Proposal propose_exact(const Tree *stripped, Arena *arena);
// False if no simple guard is found.
bool propose_general(const Tree *tree, Proposal *proposal, Arena *arena);

// Adds guards that the constants which it computes be small, if they are in the tree. False if
// there are none.
bool proposal_want_small_constants(Proposal *proposal);
