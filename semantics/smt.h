// Hands one formula to Z3, for semantics/solver.c.
#pragma once

#include "semantics/graph.h"
#include "semantics/solver.h"

struct Model {
  Map variables;    // from a node's id to a Term *
  Map applications; // from an application_key to a Term *
  Rewriter evaluation;
};

// What identifies the application of a function to a constant.
Str application_key(Arena *arena, const Node *application, Term argument);

// The library and a context. A zeroed one is ready; Z3 is loaded by the first check.
typedef struct Z3 {
  struct Z3Calls *calls;
  void *context;
} Z3;

typedef struct Z3Query {
  Term goal;
  double deadline;     // on clock_seconds
  bool abstract;       // take float operations and products as unknown functions: proofs only
  bool for_all_before; // the goal must hold for all choices of the code to be refined
} Z3Query;

Solution z3_check(Z3 *z3, Domain *d, Z3Query query);
void z3_close(Z3 *z3);
