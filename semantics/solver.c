// A claim has the form "for all inputs there are choices". Each round looks for inputs that defeat
// all the guesses at those choices so far, then for choices that answer those inputs. If there are
// none, the inputs are a counterexample; otherwise the answer is the next guess.
#include "base/clock.h"
#include "semantics/guess.h"

enum { GUESSED_ROUNDS = 12, MILLISECONDS = 1000, ABSTRACT_SHARE = 4 };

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
  return value ? *(const Term *)value->constant : term_like(d, original, 0);
}

Int model_value(Domain *d, Model *model, Term term) {
  if (!model->evaluation.d)
    model->evaluation =
        (Rewriter){.holding = HOLDS_VARIABLE, .replace = put_model, .context = model};
  model->evaluation.d = d;
  return term_int(graph_rewrite(&model->evaluation, term));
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
  Z3 z3;
  double deadline;
} Search;

static Search new_search(Domain *d, uint32_t milliseconds) {
  return (Search){.d = d, .deadline = clock_seconds() + (double)milliseconds / MILLISECONDS};
}

static Solution undecided(const char *reason) {
  return (Solution){.result = SOLVE_UNKNOWN, .reason = reason};
}

static bool is_slow(Term goal) { return term_holds(goal) & (HOLDS_FLOAT | HOLDS_PRODUCT); }

static Solution check(Search *s, Term goal) {
  if (is_slow(goal)) {
    double now = clock_seconds();
    Z3Query quick = {goal, now + (s->deadline - now) / ABSTRACT_SHARE, .abstract = true};
    Solution solution = z3_check(&s->z3, s->d, quick);
    if (solution.result == SOLVE_NONE ||
        (solution.result == SOLVE_FOUND && model_value(s->d, solution.model, goal).word))
      return solution;
  }
  return z3_check(&s->z3, s->d, (Z3Query){goal, .deadline = s->deadline});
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
      return undecided("they differ only where fast-math or the target leaves the result open");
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
  Term in_order = fails_with(d, guess_in_order(d), &plain);
  if (term_is_false(in_order))
    return (Solution){.result = SOLVE_NONE};
  Claim guessed = rewrite_claim(guess_from_results(d, &plain), &plain);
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
      found = z3_check(&s->z3, d, (Z3Query){fails, s->deadline, .for_all_before = true});
  }
  return found;
}

Solution solver_refute(Domain *d, const Claim *claim, uint32_t milliseconds) {
  if (graph_of(d)->overflowed)
    return undecided("the formula is too large");
  Search search = new_search(d, milliseconds);
  Solution solution = refute(&search, claim);
  z3_close(&search.z3);
  return solution;
}

Solution solver_satisfy(Domain *d, Term goal, uint32_t milliseconds) {
  Search search = new_search(d, milliseconds);
  Solution solution = check(&search, goal);
  z3_close(&search.z3);
  if (solution.result == SOLVE_FOUND && !model_value(d, solution.model, goal).word)
    return undecided("it depends on a float function that the solver does not know");
  return solution;
}
