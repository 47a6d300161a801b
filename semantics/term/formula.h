// The nodes of some terms as a list, for work that goes over them more than once.
#pragma once

#include "semantics/term/graph.h"

enum { FORMULA_CONSTANT = -1 };

typedef struct Subterm {
  Term term;
  int32_t operands[NODE_MAX_OPERANDS]; // their places in the list, or FORMULA_CONSTANT
} Subterm;

// A zeroed one is empty. Operands come before the nodes that use them.
typedef struct Formula {
  VEC(Subterm) nodes;
  Map place_by_id;
} Formula;

// Adds the nodes that it lacks, and gives the place of the term.
int32_t formula_add(Arena *arena, Formula *formula, Term term);
int32_t formula_place(const Formula *formula, Term term);
static inline const Node *formula_node(const Formula *formula, int32_t place) {
  return formula->nodes.items[place].term.node;
}

// The same for terms that differ only in which variables they have, of the same kinds.
typedef struct Fingerprint {
  uint64_t halves[2];
} Fingerprint;

Fingerprint terms_fingerprint(const Term *terms, uint32_t count);

// A truth value, or its negation.
typedef struct Literal {
  Term term;
  bool is_negated;
} Literal;

typedef VEC(Literal) Literals;

// Takes off the negations. The operator is TERM_AND or TERM_OR if the literal is that of the two
// `parts`, and otherwise TERM_VARIABLE.
TermOp literal_split(Literal *literal, Literal parts[2]);
// The operands of a tree of TERM_AND, or of TERM_OR, each once.
Literals literal_flatten(Arena *arena, Literal literal, TermOp op);
static inline Term literal_term(Domain *d, Literal literal) {
  return literal.is_negated ? term_not(d, literal.term) : literal.term;
}
