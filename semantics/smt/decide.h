// The ways of deciding a formula that need no Z3, for semantics/smt/solver.c.
#pragma once

#include "semantics/smt/bdd.h"
#include "semantics/smt/z3.h"

// Looks for a solution among boundary values, from `start` if it is given (probe.c).
bool probe(Domain *d, Term goal, Model *start, uint32_t moves, Solution *found);

enum { DECIDE_MOST_NODES = 1 << 12 }; // of a goal; this bounds the recursion

// Decides it with decision diagrams, in about that many steps (decide.c). With `for_all_before`, as
// in Z3Query, it gives only proofs.
Solution decide(Domain *d, Term goal, Bdds *bdds, int64_t steps, bool for_all_before);

// At least 1, and all of them unless it is a constant or is extended with zeros.
uint32_t term_active_bits(Term a);

typedef struct Equation {
  Term variable, value;
} Equation;

typedef VEC(Equation) Equations;

// A smaller goal, which has a solution just if this one has (propagate.c).
Term propagate(Domain *d, Term goal, Equations *made);
// The same (columns.c).
Term narrow_columns(Domain *d, Term goal, Equations *made);
// Turns a solution of that goal into one of this.
void propagate_back(Domain *d, const Equations *made, Model *model);

// The same goal, with divisions by a constant in the place of the code for them (quotients.c).
Term restore_quotients(Domain *d, Term goal);

// These have a solution if the goal has, and smaller diagrams (reshape.c).
Term locate_differences(Domain *d, Term goal);
Term forget_shared_shifts(Domain *d, Term goal);
Term name_counts(Domain *d, Term goal);
Term name_conditions(Domain *d, Term goal);

// An equal goal, with remainders in terms of its quotients, and wide products in terms of its
// narrow ones (products.c).
Term lower_products(Domain *d, Term goal);

// Whether the two differ by a constant as polynomials (in the bits that either may have), which is
// then given (polynomial.c).
bool polynomial_difference(Domain *d, Term a, Term b, Term *difference);
