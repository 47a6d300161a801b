// Decides questions about symbolic terms. Z3 is loaded when first needed: most questions are
// settled before they reach it (strategy.c). Calls on different Domains may run on different
// threads.
//
//   Domain d = {.arena = arena, .mode = CHOOSE_SYMBOLIC};
//   ... make the inputs with term_variable ...
//   Claim claim = claim_new();
//   d.is_before = true;   ... evaluate the old code, into claim.before_undefined ...
//   d.is_before = false;  ... evaluate the new code, into claim.after_undefined ...
//   claim_value(&d, &claim, old_result, new_result);
//   Solution solution = solver_refute(&d, &claim, milliseconds);
#pragma once

#include "base/vec.h"
#include "semantics/opcodes/meaning.h"

// How new code fails to refine old code.
typedef enum Failure {
  FAILURE_NONE,
  FAILURE_VALUE,
  FAILURE_POISON,
  FAILURE_UNDEFINED,
} Failure;

const char *failure_name(Failure failure); // "wrong value", "new poison", ...

struct Rewriter;

typedef struct LanePair {
  Term when;
  Lane before, after;
} LanePair;

// Refinement: wherever `assumed` holds, for all choices of the new code there are choices of the
// old such that the old has UB, or the new has none and each old lane is poison or equals the new.
typedef struct Claim {
  Term assumed; // may mention the old code's choices: the claim holds if one of them falsifies it
  Term before_undefined, after_undefined;
  VEC(LanePair) pairs;
} Claim;

static inline Claim claim_new(void) {
  return (Claim){term_bool(true), term_bool(false), term_bool(false), {0}};
}
// The values have as many lanes, of one width.
void claim_value(Domain *d, Claim *claim, Value before, Value after);
Claim claim_rewrite(struct Rewriter *rewriter, const Claim *claim);
// The condition under which the claim fails in that way, or with FAILURE_NONE in any way.
Term claim_fails(Domain *d, const Claim *claim, Failure failure);

typedef enum SolveResult {
  SOLVE_NONE,    // there is no solution: a claim is proved
  SOLVE_FOUND,   // `model` is one: a claim is refuted
  SOLVE_UNKNOWN, // `reason` says why
} SolveResult;

typedef struct Model Model;

typedef struct Solution {
  SolveResult result;
  Failure failure; // of a refuted claim
  const char *reason;
  bool is_doubtful;    // the reason is that only a term_doubt answers some inputs
  bool solver_missing; // the reason is that Z3 could not be loaded
  Model *model;        // in the domain's arena
} Solution;

// Whether it is unknown only for lack of time.
bool solution_ran_out(Solution solution);

// As a time limit: a few milliseconds' worth of tests and decision diagrams, counted in steps.
enum { SOLVER_QUICK = 0 };

// Why Z3 cannot be used, or NULL if it can.
const char *solver_load_fault(void);

// Looks for inputs, and choices of the new code, for which no choice of the old code saves the
// claim.
Solution solver_refute(Domain *d, const Claim *claim, uint32_t milliseconds);
// Looks for values of all variables and choices that make the truth value hold.
Solution solver_satisfy(Domain *d, Term goal, uint32_t milliseconds);
// The same, but quicker: a solution may come without a model.
Solution solver_check(Domain *d, Term goal, uint32_t milliseconds);

// The value of any term of the domain. Variables that the solver did not need are zero.
Int model_value(Domain *d, Model *model, Term term);
// Gives another value to a term_variable.
void model_set(Domain *d, Model *model, Term variable, Int value);

// Keeps Z3 running between the questions of one thread, and remembers what has been proved. Put it
// in Domain.session. Which solution is found then depends on earlier questions.
typedef struct SolverSession SolverSession;
SolverSession *solver_session_new(Arena *arena);
void solver_session_end(SolverSession *session);
