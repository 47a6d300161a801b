// Decides one formula by whichever method suits it, for semantics/smt/solver.c.
#pragma once

#include "semantics/smt/bdd.h"
#include "semantics/smt/z3.h"
#include "semantics/term/formula.h"

struct SolverSession {
  Z3 z3;
  Bdds bdds;
  Arena arena;
  Map outcomes; // by Fingerprint: a SolveResult
};

typedef struct Strategy {
  Domain *d;
  SolverSession own; // used if the domain has no session
  bool is_quick;     // see SOLVER_QUICK
  double deadline;   // on clock_cpu_seconds
} Strategy;

Strategy strategy_new(Domain *d, uint32_t milliseconds);
void strategy_end(Strategy *s);
// Whether the time, or the room for formulas, is used up.
bool strategy_is_spent(const Strategy *s, Solution *why);

// Looks for values of all variables that make the goal hold.
Solution strategy_satisfy(Strategy *s, Term goal);
// The same, but a solution may come without a model.
Solution strategy_check(Strategy *s, Term goal);
// The same, but it must hold for all choices of the code to be refined. `quickly`, it gives only
// proofs.
Solution strategy_defeat_choices(Strategy *s, Term goal, bool quickly);

// A session remembers the results of questions, since real code and the lanes of a vector repeat
// them. False if this one has to be asked.
bool strategy_recall(Strategy *s, Fingerprint question, Solution *solution);
Solution strategy_remember(Strategy *s, Fingerprint question, Solution solution);
