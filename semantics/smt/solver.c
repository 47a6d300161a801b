// A CEGIS loop. A claim has the form "for all inputs there exist choices". Each round looks for
// inputs that defeat all the guesses at those choices so far, then for choices that work for those
// inputs. If there are none, the inputs are a counterexample; otherwise they are the next guess.
#include "base/clock.h"
#include "semantics/smt/claim_parts.h"
#include "semantics/smt/guess.h"
#include "semantics/smt/leeway.h"
#include "semantics/smt/strategy.h"

enum { GUESSED_ROUNDS = 12, MOST_READS = 4, MOST_SPLITS = 2 };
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
  // If both have the same poison term, this makes the condition vanish without a solver.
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

// Removes each term_doubt and term_freeze, which are no longer needed.
static Rewriter plain_rewriter(Domain *d) {
  return (Rewriter){.d = d, .holding = HOLDS_DOUBT | HOLDS_FROZEN, .replace = drop_marks};
}

Claim claim_rewrite(Rewriter *rewriter, const Claim *claim) {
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

static Solution undecided(const char *reason) {
  return (Solution){.result = SOLVE_UNKNOWN, .reason = reason};
}

// That the values agree seldom depends on flags, poison or what is known of other values.
static Term gist_of(Domain *d, const Claim *claim, Term goal) {
  Term differ = term_bool(false);
  vec_each (pair, &claim->pairs)
    differ = term_or(d, differ, term_ne(d, pair->before.bits, pair->after.bits));
  return loosen_to(d, goal, differ);
}

// A wrong value and new poison have little to do with each other, and are far quicker apart.
static Solution check_claim(Strategy *s, const Claim *claim) {
  Solution solution = {.result = SOLVE_NONE};
  for (Failure failure = FAILURE_VALUE; failure <= FAILURE_UNDEFINED; failure++) {
    Term goal = claim_fails(s->d, claim, failure);
    if (failure == FAILURE_VALUE &&
        strategy_check(s, gist_of(s->d, claim, goal)).result == SOLVE_NONE)
      continue;
    Solution next = strategy_satisfy(s, goal);
    if (next.result == SOLVE_FOUND)
      return next;
    solution = solution.result == SOLVE_NONE ? next : solution;
  }
  return solution;
}

static Failure failure_in(Domain *d, const Claim *claim, Model *model) {
  for (Failure failure = FAILURE_UNDEFINED; failure > FAILURE_VALUE; failure--)
    if (model_value(d, model, claim_fails(d, claim, failure)).word)
      return failure;
  return FAILURE_VALUE;
}

// No plain choice answers the inputs of `found`. They count unless a term_doubt could.
static Solution confirm(Strategy *s, const Claim *claim, Solution found) {
  Domain *d = s->d;
  Term fails = with_inputs(d, found.model, claim_fails(d, claim, FAILURE_NONE));
  if (term_holds(fails) & HOLDS_DOUBT) {
    Solution excuse = strategy_satisfy(s, term_not(d, fails));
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
  Claim guessed = claim_rewrite(guess, claim);
  return claim_fails(d, &guessed, FAILURE_NONE);
}

static Solution refute_part(Strategy *s, const Claim *claim) {
  Domain *d = s->d;
  Rewriter plain_terms = plain_rewriter(d);
  Claim plain = claim_rewrite(&plain_terms, claim);
  Term fails = claim_fails(d, &plain, FAILURE_NONE);
  Term in_order = fails_with(d, guess_in_order(d, false), &plain);
  if (term_is_false(in_order) || term_is_false(fails_with(d, guess_all_ones(d), &plain)))
    return (Solution){.result = SOLVE_NONE};
  bool has_more;
  Claim guessed = claim_rewrite(guess_from_results(d, &plain, 0, &has_more), &plain);
  for (uint32_t i = 1; has_more && i < MOST_READS; i++)
    guessed.assumed = term_and(d, guessed.assumed,
                               fails_with(d, guess_from_results(d, &plain, i, &has_more), &plain));
  // Arithmetic on floats makes its choices last, whatever a rewrite does to its operands.
  if (term_holds(fails) & HOLDS_FLOAT)
    guessed.assumed = term_and(d, guessed.assumed, fails_with(d, guess_in_order(d, true), &plain));
  Solution found = check_claim(s, &guessed);
  Term defeats = term_and(d, claim_fails(d, &guessed, FAILURE_NONE), in_order);
  for (unsigned round = 0; found.result == SOLVE_FOUND; round++) {
    Solution answer = strategy_satisfy(s, term_not(d, with_inputs(d, found.model, fails)));
    if (answer.result != SOLVE_FOUND)
      return answer.result == SOLVE_NONE ? confirm(s, claim, found) : answer;
    if (!(term_holds(fails) & HOLDS_BEFORE) || round > GUESSED_ROUNDS)
      return undecided("it depends on a float function that the solver does not know");
    if (!round && strategy_defeat_choices(s, fails, true).result == SOLVE_NONE)
      return (Solution){.result = SOLVE_NONE};
    defeats =
        term_and(d, defeats, fails_with(d, guess_from_model(d, answer.model, found.model), &plain));
    if (round < GUESSED_ROUNDS)
      found = strategy_satisfy(s, defeats);
    else
      found = strategy_defeat_choices(s, fails, false);
  }
  return found;
}

static Solution refute_by_cases(Strategy *s, const Claim *claim, unsigned splits) {
  Term selector = splits ? guess_depends_on(s->d, claim) : (Term){0};
  if (!selector.width)
    return refute_part(s, claim);
  Solution outcome = {.result = SOLVE_NONE};
  for (unsigned value = 0; value < 2; value++) {
    Rewriter rewriter = graph_substitution(s->d);
    graph_set(&rewriter, selector, term_bool(value));
    Claim given = claim_rewrite(&rewriter, claim);
    Solution solution = refute_by_cases(s, &given, splits - 1);
    if (solution.result == SOLVE_FOUND) {
      model_set(s->d, solution.model, selector, int_small(1, value));
      return solution;
    }
    outcome = outcome.result == SOLVE_NONE ? solution : outcome;
  }
  return outcome;
}

static Solution refute_once(Strategy *s, const Claim *claim) {
  Term fails = claim_fails(s->d, claim, FAILURE_NONE);
  Solution solution = {.result = SOLVE_NONE};
  if (term_is_false(fails))
    return solution;
  // The second term keeps it apart from the same formula with no choices to be made.
  Fingerprint question = terms_fingerprint((Term[]){fails, term_bool(true)}, 2);
  return strategy_recall(s, question, &solution) && solution.result != SOLVE_FOUND
             ? solution
             : strategy_remember(s, question, refute_by_cases(s, claim, MOST_SPLITS));
}

static Solution refute(Strategy *s, const Claim *claim) {
  Solution outcome = {.result = SOLVE_NONE};
  ClaimParts parts = claim_parts(s->d, claim);
  vec_each (part, &parts) {
    bool is_looser = !term_identical(part->loose.assumed, claim->assumed) ||
                     !term_identical(part->loose.before_undefined, claim->before_undefined);
    Solution solution;
    if (strategy_is_spent(s, &solution))
      return solution;
    solution = refute_once(s, &part->loose);
    if (is_looser && solution.result != SOLVE_NONE && !solution_ran_out(solution))
      solution = refute_once(s, &part->claim);
    if (solution.result == SOLVE_FOUND)
      return solution;
    outcome = outcome.result == SOLVE_NONE ? solution : outcome;
  }
  return outcome;
}

// A proof must hold however the new code uses its leeway, and a counterexample if it uses none.
static Solution refute_with_leeway(Strategy *s, const Claim *claim) {
  if (!leeway_is_in_new_code(s->d))
    return refute(s, claim);
  Claim charged = claim_rewrite(leeway_as_inputs(s->d), claim);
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
  Strategy strategy = strategy_new(d, milliseconds);
  Solution solution = refute_with_leeway(&strategy, claim);
  strategy_end(&strategy);
  return solution;
}

Solution solver_satisfy(Domain *d, Term goal, uint32_t milliseconds) {
  Strategy strategy = strategy_new(d, milliseconds);
  Solution solution = strategy_satisfy(&strategy, goal);
  strategy_end(&strategy);
  if (solution.result == SOLVE_FOUND && !model_value(d, solution.model, goal).word)
    return undecided("it depends on a float function that the solver does not know");
  return solution;
}

Solution solver_check(Domain *d, Term goal, uint32_t milliseconds) {
  Strategy strategy = strategy_new(d, milliseconds);
  Solution solution = strategy_check(&strategy, goal);
  strategy_end(&strategy);
  return solution;
}
