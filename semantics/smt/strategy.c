// Methods are tried cheapest first: evaluation on boundary values, decision diagrams, and then Z3
// on ever more exact encodings of the goal. Each slow one gets a share of the remaining time.
#include "semantics/smt/strategy.h"

#include "base/clock.h"
#include "semantics/smt/decide.h"

enum {
  FIRST_MOVES = 24,
  OUTLINE_MOVES = 200,
  THOROUGH_WORK = 1 << 19, // moves times nodes
  WIDE_BITS = 256,
  QUICK_STEPS = 1 << 18,
  STEPS_PER_SECOND = 1 << 23,
  INTEGER_TRIES = 8,
  INTEGER_SHARE = 20,
  SMALL_SHARE = 8,
  LARGE_SHARE = 4,
};

SolverSession *solver_session_new(Arena *arena) { return arena_new(arena, SolverSession); }

void solver_session_end(SolverSession *session) {
  z3_close(&session->z3);
  bdds_free(&session->bdds);
  arena_free(&session->arena);
  session->outcomes = (Map){0};
}

Strategy strategy_new(Domain *d, uint32_t milliseconds) {
  bool is_quick = milliseconds == SOLVER_QUICK;
  return (Strategy){
      d, .is_quick = is_quick,
      is_quick ? 0 : clock_cpu_seconds() + (double)milliseconds / MILLISECONDS_PER_SECOND};
}

void strategy_end(Strategy *s) { solver_session_end(&s->own); }

static SolverSession *session_of(Strategy *s) { return s->d->session ? s->d->session : &s->own; }

bool strategy_recall(Strategy *s, Fingerprint question, Solution *solution) {
  const MapValue *known =
      map_find(&session_of(s)->outcomes, (Str){(const char *)&question, sizeof question});
  if (known)
    *solution = (Solution){known->number, .reason = SOLVER_OUT_OF_TIME};
  return known && (known->number != SOLVE_UNKNOWN || s->is_quick);
}

Solution strategy_remember(Strategy *s, Fingerprint question, Solution solution) {
  SolverSession *session = session_of(s);
  if (solution.result != SOLVE_UNKNOWN || solution_ran_out(solution)) {
    Str key = {arena_copy(&session->arena, &question, sizeof question), sizeof question};
    map_slot(&session->arena, &session->outcomes, key)->number = solution.result;
  }
  return solution;
}

bool solution_ran_out(Solution solution) {
  return solution.result == SOLVE_UNKNOWN && !strcmp(solution.reason, SOLVER_OUT_OF_TIME);
}

static double seconds_for(const Strategy *s, unsigned share) {
  return (s->deadline - clock_cpu_seconds()) / share;
}

static Solution ask(Strategy *s, Z3Query query, unsigned share) {
  query.deadline = clock_cpu_seconds() + seconds_for(s, share);
  return z3_check(&session_of(s)->z3, s->d, query);
}

// Whether the answer to a looser question settles the goal too.
static bool settles(Domain *d, Term goal, Solution *solution) {
  if (solution->result != SOLVE_FOUND)
    return solution->result == SOLVE_NONE;
  return model_value(d, solution->model, goal).word ||
         probe(d, goal, solution->model, OUTLINE_MOVES, solution);
}

typedef struct Traits {
  uint64_t size; // what one run costs: its nodes, the wide ones counting for more
  bool scales;   // it multiplies or divides by a constant
} Traits;

static Traits traits_of(Term goal) {
  Arena arena = {0};
  Formula formula = {0};
  formula_add(&arena, &formula, goal);
  Traits traits = {0};
  vec_each (subterm, &formula.nodes) {
    const Node *node = subterm->term.node;
    uint64_t limbs = 1 + node->width / WIDE_BITS;
    traits.size += node_is_product(node) ? limbs * limbs : limbs;
    traits.scales |= node_is_product(node) && !is_abstracted(node);
  }
  arena_free(&arena);
  return traits;
}

static Solution by_diagrams(Strategy *s, Term goal, int64_t steps) {
  Bdds *bdds = &session_of(s)->bdds;
  Term coarse = term_holds(goal) & HOLDS_SHIFT ? forget_shared_shifts(s->d, goal) : goal;
  if (!term_identical(coarse, goal) &&
      decide(s->d, coarse, bdds, steps, false).result == SOLVE_NONE)
    return (Solution){.result = SOLVE_NONE};
  Solution solution = decide(s->d, goal, bdds, steps, false);
  Term lowered = solution.result == SOLVE_UNKNOWN ? lower_products(s->d, goal) : goal;
  if (!term_identical(lowered, goal) &&
      decide(s->d, lowered, bdds, steps, false).result == SOLVE_NONE)
    return (Solution){.result = SOLVE_NONE};
  return solution;
}

// If the diagrams were finished, there is no more to learn with products and floats unknown.
static Solution satisfy_slowly(Strategy *s, Term goal, Traits traits, bool were_finished) {
  Domain *d = s->d;
  Solution solution;
  unsigned holds = term_holds(goal);
  Term lowered = lower_products(d, goal);
  if (!term_identical(lowered, goal) &&
      ask(s, (Z3Query){lowered, .as_integers = true}, LARGE_SHARE).result == SOLVE_NONE)
    return (Solution){.result = SOLVE_NONE};
  // Z3 solves an integer query at once or never; which is a matter of luck.
  bool may_suit_integers = traits.scales && !(holds & (HOLDS_FLOAT | HOLDS_APPLICATION));
  for (uint8_t seed = 0; may_suit_integers && seed < INTEGER_TRIES; seed++) {
    solution = ask(s, (Z3Query){goal, .as_integers = true, .seed = seed}, INTEGER_SHARE);
    if (settles(d, goal, &solution))
      return solution;
    may_suit_integers = solution_ran_out(solution);
  }
  if (!were_finished && !(holds & (HOLDS_FLOAT | HOLDS_APPLICATION))) {
    solution = by_diagrams(s, goal, (int64_t)(seconds_for(s, LARGE_SHARE) * STEPS_PER_SECOND));
    if (solution.result != SOLVE_UNKNOWN)
      return solution;
    were_finished = !solution_ran_out(solution);
  }
  if (!were_finished && d->session && !(holds & HOLDS_APPLICATION)) {
    solution = ask(s, (Z3Query){goal, .is_small = true}, holds & HOLDS_FLOAT ? 2 : SMALL_SHARE);
    if (settles(d, goal, &solution))
      return solution;
    were_finished = solution.result == SOLVE_FOUND;
  }
  if (!were_finished && holds & (HOLDS_FLOAT | HOLDS_PRODUCT)) {
    solution = ask(s, (Z3Query){goal, .abstract = true}, LARGE_SHARE);
    if (settles(d, goal, &solution))
      return solution;
  }
  return ask(s, (Z3Query){.goal = goal}, 1);
}

bool strategy_is_spent(const Strategy *s, Solution *why) {
  bool is_large = graph_of(s->d)->node_count > GRAPH_MAX_NODES;
  *why = (Solution){SOLVE_UNKNOWN, .reason = is_large ? FORMULA_TOO_LARGE : SOLVER_OUT_OF_TIME};
  return is_large || (!s->is_quick && seconds_for(s, 1) <= 0);
}

static Solution satisfy(Strategy *s, Term goal) {
  Solution solution;
  if (probe(s->d, goal, NULL, FIRST_MOVES, &solution))
    return solution;
  solution = by_diagrams(s, goal, QUICK_STEPS);
  if (solution.result != SOLVE_UNKNOWN)
    return solution;
  Traits traits = traits_of(goal);
  if (probe(s->d, goal, NULL, THOROUGH_WORK / traits.size, &solution))
    return solution;
  if (s->is_quick)
    return (Solution){SOLVE_UNKNOWN, .reason = SOLVER_OUT_OF_TIME};
  return satisfy_slowly(s, goal, traits, !solution_ran_out(solution));
}

static Solution satisfy_once(Strategy *s, Term goal, bool wants_model) {
  if (term_is_constant(goal))
    return (Solution){goal.word ? SOLVE_FOUND : SOLVE_NONE, .model = arena_new(s->d->arena, Model)};
  Solution solution;
  Fingerprint question = terms_fingerprint(&goal, 1);
  if (strategy_recall(s, question, &solution) && !(wants_model && solution.result == SOLVE_FOUND))
    return solution;
  return strategy_remember(s, question, satisfy(s, goal));
}

static Solution satisfy_reduced(Strategy *s, Term goal, bool wants_model) {
  Solution solution;
  if (!term_is_constant(goal) && strategy_is_spent(s, &solution))
    return solution;
  Equations made = {0};
  goal = narrow_columns(s->d, propagate(s->d, restore_quotients(s->d, goal), &made), &made);
  solution = satisfy_once(s, goal, wants_model);
  if (solution.result == SOLVE_FOUND && wants_model)
    propagate_back(s->d, &made, solution.model);
  return solution;
}

Solution strategy_satisfy(Strategy *s, Term goal) { return satisfy_reduced(s, goal, true); }
Solution strategy_check(Strategy *s, Term goal) { return satisfy_reduced(s, goal, false); }

Solution strategy_defeat_choices(Strategy *s, Term goal, bool quickly) {
  if (quickly || s->is_quick)
    return decide(s->d, propagate(s->d, goal, &(Equations){0}), &session_of(s)->bdds, QUICK_STEPS,
                  true);
  return ask(s, (Z3Query){goal, .for_all_before = true}, 1);
}
