// Reduced ordered binary decision diagrams. Equal functions are the same Bdd.
//
// Work is counted in steps, so that a result does not depend on the machine. When `steps` runs out,
// `is_spent` is set and all results are meaningless until the caller has granted more.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t Bdd; // twice the number of a node, plus 1 for its negation
enum { BDD_FALSE, BDD_TRUE };

// A zeroed one is ready, once it has steps.
typedef struct Bdds {
  struct BddNode *nodes;
  struct BddMemo *memos;
  uint32_t *buckets;
  uint32_t count, capacity, allocated;
  int64_t steps;
  bool is_spent;
} Bdds;

// Forgets all diagrams, but keeps the memory.
static inline void bdds_clear(Bdds *all) { all->count = all->capacity = 0; }
void bdds_free(Bdds *all);

// A lower level is tested first.
Bdd bdd_variable(Bdds *all, uint32_t level);
Bdd bdd_ite(Bdds *all, Bdd condition, Bdd a, Bdd b);
static inline Bdd bdd_not(Bdd a) { return a ^ 1; }
static inline Bdd bdd_and(Bdds *all, Bdd a, Bdd b) { return bdd_ite(all, a, b, BDD_FALSE); }
static inline Bdd bdd_or(Bdds *all, Bdd a, Bdd b) { return bdd_ite(all, a, BDD_TRUE, b); }
static inline Bdd bdd_xor(Bdds *all, Bdd a, Bdd b) { return bdd_ite(all, a, bdd_not(b), b); }
// What is left of `a` given the variable at `level`, which must be the first if `a` has it.
Bdd bdd_branch(const Bdds *all, Bdd a, uint32_t level, bool is_one);
// Whether some values of the variables in `cube`, a conjunction of them, make `a` true.
Bdd bdd_exists(Bdds *all, Bdd a, Bdd cube);
// Sets `ones[level]` for as few variables as it takes to make `a` true. It must not be BDD_FALSE.
void bdd_solve(const Bdds *all, Bdd a, bool *ones);
