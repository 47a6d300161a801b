// A claim has the form "for all inputs there are choices". Each round looks for inputs that defeat
// all the guesses at those choices so far, then for choices that answer those inputs. If there are
// none, the inputs are a counterexample; otherwise the answer is the next guess.
#include "base/clock.h"
#include "base/random.h"
#include "semantics/guess.h"
#include "semantics/leeway.h"

enum { GUESSED_ROUNDS = 12, MILLISECONDS = 1000, ABSTRACT_SHARE = 4, SMALL_SHARE = 8, PROBES = 32 };
enum { PLAIN_SHARE = 4 }; // of the time, kept to look for a counterexample that needs no leeway

const char *failure_name(Failure failure) {
  static const char names[][sizeof "new undefined behaviour"] = {
      "none", "wrong value", "new poison", "new undefined behaviour"};
  return names[failure];
}

void claim_value(Domain *d, Claim *claim, Value before, Value after) {
  for (uint32_t i = 0; i < value_lane_count(before); i++)
    vec_push(d->arena, &claim->pairs, (LanePair){term_bool(true), before.lanes[i], after.lanes[i]});
}

static Term pair_fails(Domain *d, const LanePair *pair, Failure failure) {
  Term wrong = pair->after.poison;
  // Where both are poison alike, this makes the condition vanish without a solver.
  if (term_identical(wrong, pair->before.poison))
    wrong = term_bool(false);
  if (failure == FAILURE_VALUE)
    wrong = term_and_not(d, term_ne(d, pair->before.bits, pair->after.bits), wrong);
  else if (failure != FAILURE_POISON)
    wrong = term_or(d, wrong, term_ne(d, pair->before.bits, pair->after.bits));
  return term_and(d, pair->when, term_and_not(d, wrong, pair->before.poison));
}

static Term is_defined(Domain *d, const Claim *claim) {
  return term_and_not(d, claim->assumed, claim->before_undefined);
}

static Term newly_undefined(Domain *d, const Claim *claim) {
  return term_and_not(d, claim->after_undefined, claim->before_undefined);
}

Term claim_fails(Domain *d, const Claim *claim, Failure failure) {
  Term fails = term_bool(false);
  if (failure == FAILURE_NONE || failure == FAILURE_UNDEFINED)
    fails = newly_undefined(d, claim);
  if (failure != FAILURE_UNDEFINED)
    vec_each (pair, &claim->pairs)
      fails = term_or(d, fails, pair_fails(d, pair, failure));
  return term_and(d, is_defined(d, claim), fails);
}

// ---- Models ----

// Guards tend to hold for small numbers.
static Term random_value(Domain *d, const Model *model, Term variable) {
  Random random = {hash_pair(model->seed, variable.node->id)};
  uint64_t word = random_next(&random);
  if (model->outline && !float_format_of_width(variable.width)) {
    const MapValue *kept = map_find_number(&model->outline->variables, variable.node->id);
    return kept ? *(const Term *)kept->constant : term_like(d, variable, 0);
  }
  if (variable.width == 1)
    return term_bool(model->seed % 3 ? word % 4 == 0 : word % 4 != 0);
  return term_like(d, variable, model->seed % 2 ? (int64_t)(word % 4) - 1 : (int64_t)word);
}

static Term put_model(Rewriter *rewriter, Term original, const Node *rebuilt) {
  Domain *d = rewriter->d;
  const Model *model = rewriter->context;
  const MapValue *value = NULL;
  if (rebuilt->op == TERM_VARIABLE)
    value = map_find_number(&model->variables, rebuilt->id);
  else if (rebuilt->op == TERM_APPLY && term_is_constant(rebuilt->operands[0]))
    value =
        map_find(&model->applications, application_key(d->arena, rebuilt, rebuilt->operands[0]));
  else
    return term_make(d, rebuilt);
  if (!value && model->seed && rebuilt->op == TERM_VARIABLE && !(rebuilt->holds & HOLDS_DOUBT))
    return random_value(d, model, original);
  return value ? *(const Term *)value->constant : term_like(d, original, 0);
}

Int model_value(Domain *d, Model *model, Term term) {
  if (!model->evaluation.d)
    model->evaluation =
        (Rewriter){.holding = HOLDS_VARIABLE, .replace = put_model, .context = model};
  model->evaluation.d = d;
  return term_int(graph_rewrite(&model->evaluation, term));
}

void model_set(Domain *d, Model *model, Term variable, Int value) {
  Term term = term_from_int(value);
  map_slot_number(d->arena, &model->variables, variable.node->id)->pointer =
      arena_copy(d->arena, &term, sizeof term);
  model->evaluation = (Rewriter){0};
}

static Term put_inputs(Rewriter *rewriter, Term original, const Node *rebuilt) {
  if (rebuilt->op == TERM_VARIABLE && rebuilt->holds & HOLDS_BEFORE)
    return original;
  return put_model(rewriter, original, rebuilt);
}

// Keeps only the variables that the old code may choose.
static Term with_inputs(Domain *d, Model *model, Term term) {
  return graph_rewrite(
      &(Rewriter){.d = d, .holding = HOLDS_VARIABLE, .replace = put_inputs, .context = model},
      term);
}

static Term drop_marks(Rewriter *rewriter, Term original, const Node *rebuilt) {
  if (rebuilt->op == TERM_VARIABLE)
    return term_like(rewriter->d, original, 0);
  return rebuilt->op == TERM_FROZEN ? rebuilt->operands[0] : term_make(rewriter->d, rebuilt);
}

// Takes out the doubts, and the marks of freezing, which are no longer needed.
static Rewriter plain_rewriter(Domain *d) {
  return (Rewriter){.d = d, .holding = HOLDS_DOUBT | HOLDS_FROZEN, .replace = drop_marks};
}

static Claim rewrite_claim(Rewriter *rewriter, const Claim *claim) {
  Claim result = claim_new();
  result.assumed = graph_rewrite(rewriter, claim->assumed);
  result.before_undefined = graph_rewrite(rewriter, claim->before_undefined);
  result.after_undefined = graph_rewrite(rewriter, claim->after_undefined);
  vec_each (old, &claim->pairs) {
    LanePair pair = *old;
    Term *terms[] = {&pair.when, &pair.before.bits, &pair.before.poison, &pair.after.bits,
                     &pair.after.poison};
    for (size_t i = 0; i < COUNT_OF(terms); i++)
      *terms[i] = graph_rewrite(rewriter, *terms[i]);
    vec_push(rewriter->d->arena, &result.pairs, pair);
  }
  return result;
}

// ---- Searching ----

typedef struct Search {
  Domain *d;
  Z3 own; // used if the domain has no session
  double deadline;
} Search;

static Search new_search(Domain *d, uint32_t milliseconds) {
  return (Search){.d = d, .deadline = clock_cpu_seconds() + (double)milliseconds / MILLISECONDS};
}

SolverSession *solver_session_new(Arena *arena) { return arena_new(arena, Z3); }
void solver_session_end(SolverSession *session) { z3_close(session); }

static Solution ask(Search *s, Z3Query query) {
  return z3_check(s->d->session ? s->d->session : &s->own, s->d, query);
}

static double share_of_time(const Search *s, unsigned share) {
  double now = clock_cpu_seconds();
  return now + (s->deadline - now) / share;
}

// Looks for a solution by trying values. With `outline`, only floats differ from its values.
static bool probe(Domain *d, Term goal, const Model *outline, Solution *found) {
  for (uint64_t seed = 1; seed <= PROBES && !term_is_constant(goal); seed++) {
    Model *model = arena_new(d->arena, Model);
    *model = (Model){.seed = outline ? 2 * seed : seed, .outline = outline};
    if (model_value(d, model, goal).word) {
      *found = (Solution){.result = SOLVE_FOUND, .model = model};
      return true;
    }
  }
  return false;
}

static Solution undecided(const char *reason) {
  return (Solution){.result = SOLVE_UNKNOWN, .reason = reason};
}

static bool is_slow(Term goal) { return term_holds(goal) & (HOLDS_FLOAT | HOLDS_PRODUCT); }

// Whether the answer to a looser question settles the goal too.
static bool settles(Domain *d, Term goal, Solution *solution) {
  if (solution->result != SOLVE_FOUND)
    return solution->result == SOLVE_NONE;
  return model_value(d, solution->model, goal).word || probe(d, goal, solution->model, solution);
}

static Solution check(Search *s, Term goal) {
  Solution solution = {.result = SOLVE_UNKNOWN};
  if (s->d->session && !(term_holds(goal) & HOLDS_APPLICATION)) {
    solution = ask(
        s, (Z3Query){abstract_floats(s->d, goal), share_of_time(s, SMALL_SHARE), .is_small = true});
    if (settles(s->d, goal, &solution))
      return solution;
  }
  if (is_slow(goal) && solution.result == SOLVE_UNKNOWN) {
    solution = ask(s, (Z3Query){goal, share_of_time(s, ABSTRACT_SHARE), .abstract = true});
    if (settles(s->d, goal, &solution))
      return solution;
  }
  return ask(s, (Z3Query){goal, .deadline = s->deadline});
}

// Slow lanes are far quicker one at a time.
static Solution check_claim(Search *s, const Claim *claim) {
  Domain *d = s->d;
  Term goal = claim_fails(d, claim, FAILURE_NONE);
  if (!is_slow(goal) || claim->pairs.count < 2)
    return check(s, goal);
  Term defined = is_defined(d, claim);
  Solution solution = check(s, term_and(d, defined, newly_undefined(d, claim)));
  for (uint32_t i = 0; i < claim->pairs.count && solution.result == SOLVE_NONE; i++)
    solution = check(s, term_and(d, defined, pair_fails(d, &claim->pairs.items[i], FAILURE_NONE)));
  return solution;
}

static Failure failure_in(Domain *d, const Claim *claim, Model *model) {
  for (Failure failure = FAILURE_UNDEFINED; failure > FAILURE_VALUE; failure--)
    if (model_value(d, model, claim_fails(d, claim, failure)).word)
      return failure;
  return FAILURE_VALUE;
}

// No plain choice answers the inputs of `found`. They count unless a doubt could.
static Solution confirm(Search *s, const Claim *claim, Solution found) {
  Domain *d = s->d;
  Term fails = with_inputs(d, found.model, claim_fails(d, claim, FAILURE_NONE));
  if (term_holds(fails) & HOLDS_DOUBT) {
    Solution excuse = check(s, term_not(d, fails));
    if (excuse.result == SOLVE_FOUND)
      return (Solution){.result = SOLVE_UNKNOWN,
                        .reason =
                            "they differ only where fast-math or the target leaves the result open",
                        .is_doubtful = true};
    if (excuse.result == SOLVE_UNKNOWN)
      return excuse;
  }
  found.failure = failure_in(d, claim, found.model);
  return found;
}

static Term fails_with(Domain *d, Guess *guess, const Claim *claim) {
  Claim guessed = rewrite_claim(guess, claim);
  return claim_fails(d, &guessed, FAILURE_NONE);
}

static Solution refute(Search *s, const Claim *claim) {
  Domain *d = s->d;
  Rewriter plain_terms = plain_rewriter(d);
  Claim plain = rewrite_claim(&plain_terms, claim);
  Term fails = claim_fails(d, &plain, FAILURE_NONE);
  Term in_order = fails_with(d, guess_in_order(d, false), &plain);
  if (term_is_false(in_order) || term_is_false(fails_with(d, guess_all_ones(d), &plain)))
    return (Solution){.result = SOLVE_NONE};
  Claim guessed = rewrite_claim(guess_from_results(d, &plain), &plain);
  // Arithmetic on floats makes its choices last, whatever a rewrite does to its operands.
  if (term_holds(fails) & HOLDS_FLOAT)
    guessed.assumed = term_and(d, guessed.assumed, fails_with(d, guess_in_order(d, true), &plain));
  Solution found = check_claim(s, &guessed);
  Term defeats = term_and(d, claim_fails(d, &guessed, FAILURE_NONE), in_order);
  for (unsigned round = 0; found.result == SOLVE_FOUND; round++) {
    Solution answer = check(s, term_not(d, with_inputs(d, found.model, fails)));
    if (answer.result != SOLVE_FOUND)
      return answer.result == SOLVE_NONE ? confirm(s, claim, found) : answer;
    if (!(term_holds(fails) & HOLDS_BEFORE) || round > GUESSED_ROUNDS)
      return undecided("it depends on a float function that the solver does not know");
    defeats =
        term_and(d, defeats, fails_with(d, guess_from_model(d, answer.model, found.model), &plain));
    if (round < GUESSED_ROUNDS)
      found = check(s, defeats);
    else
      found = ask(s, (Z3Query){fails, s->deadline, .for_all_before = true});
  }
  return found;
}

// A proof must hold however the new code uses its leeway, and a counterexample if it uses none.
static Solution refute_with_leeway(Search *s, const Claim *claim) {
  if (!leeway_is_in_new_code(s->d))
    return refute(s, claim);
  Claim charged = rewrite_claim(leeway_as_inputs(s->d), claim);
  double deadline = s->deadline;
  s->deadline -= (deadline - clock_cpu_seconds()) / PLAIN_SHARE;
  Solution with_leeway = refute(s, &charged);
  s->deadline = deadline;
  if (with_leeway.result == SOLVE_NONE)
    return with_leeway;
  Solution plain = refute(s, claim);
  if (plain.result != SOLVE_NONE)
    return plain;
  return with_leeway.result == SOLVE_UNKNOWN
             ? with_leeway
             : undecided("the new code leaves open a result that the old code does not: by a "
                         "flag, a reduction's order or a wide condition");
}

Solution solver_refute(Domain *d, const Claim *claim, uint32_t milliseconds) {
  if (graph_of(d)->overflowed)
    return undecided(FORMULA_TOO_LARGE);
  Search search = new_search(d, milliseconds);
  Solution solution = refute_with_leeway(&search, claim);
  z3_close(&search.own);
  return solution;
}

Solution solver_satisfy(Domain *d, Term goal, uint32_t milliseconds) {
  Solution solution;
  if (d->session && probe(d, goal, NULL, &solution))
    return solution;
  Search search = new_search(d, milliseconds);
  solution = check(&search, goal);
  z3_close(&search.own);
  if (solution.result == SOLVE_FOUND && !model_value(d, solution.model, goal).word)
    return undecided("it depends on a float function that the solver does not know");
  return solution;
}
