// Hands one formula to Z3, for semantics/smt/solver.c.
#pragma once

#include "base/coprocess.h"
#include "semantics/smt/solver.h"
#include "semantics/term/graph.h"

struct Model {
  Map variables;    // from a node's id to a Term *
  Map applications; // from an application_key to a Term *
  Rewriter evaluation;
};

// What identifies the application of a function to a constant.
Str application_key(Arena *arena, const Node *application, Term argument);

// How many bits it takes to count those of a word.
static inline uint32_t count_bits(uint32_t width) {
  return int_active_bits(int_small(INT_WORD_BITS, width));
}

// Writes the operations that neither Z3 nor the diagrams have in terms of those that they have.
Term encode_prepare(Domain *d, Term term);

// Whether it is a float operation, an application, or a product or quotient without a constant.
bool is_abstracted(const Node *node);
// A goal that has a solution if this one has, with no float operation or, `of_products`, nothing
// that is_abstracted.
Term abstract_functions(Domain *d, Term goal, bool of_products);

// A series of queries to one Z3 context. A zeroed one is ready.
typedef struct Z3 {
  Coprocess *process;
} Z3;

// It is copied to another process byte for byte, so `goal` must stay its only pointer or Term.
typedef struct Z3Query {
  Term goal;
  double deadline;  // on clock_cpu_seconds
  bool abstract;    // take float operations and products as uninterpreted: proofs only
  bool as_integers; // take bit vectors as integers: proofs only
  uint8_t seed;     // of the search among them
  bool is_small; // skip the preprocessing, which only pays for hard questions; floats are unknown
                 // functions
  bool for_all_before; // the goal must hold for all choices of the code to be refined
} Z3Query;

#define SOLVER_OUT_OF_TIME "the solver ran out of time"

// Keeps to the deadline and to LIMIT_SOLVER_BYTES, whatever Z3 does.
Solution z3_check(Z3 *z3, Domain *d, Z3Query query);
void z3_close(Z3 *z3);

// ---- In the solver's process, where nothing need watch the time ----

// The library and a context. A zeroed one is ready.
typedef struct Z3Context {
  struct Z3Calls *calls;
  void *context;
  void *small_solver; // kept for small questions, since making one costs more than answering them
  uint32_t checks;
} Z3Context;

// The value of a variable, or of an application at `argument`.
typedef struct Assignment {
  Node leaf;
  Term argument, value;
} Assignment;

typedef VEC(Assignment) Assignments;

// SOLVE_UNKNOWN if the library cannot be loaded.
Solution z3_load(Z3Context *z3, Arena *arena);
// Gives `assignments` in place of a model.
Solution z3_solve(Z3Context *z3, Domain *d, Z3Query query, Assignments *assignments);
void z3_forget(Z3Context *z3);
