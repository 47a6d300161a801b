#include "combiner/prove/trial.h"

#include "combiner/prove/fast_math.h"
#include "combiner/prove/witness.h"

enum { MAX_PATHS = 2000, MAX_TYPE_BITS = 4096 };

typedef struct Trier {
  Trial trial;
  const Type *typing;
  Arena *arena;
  Path path;
} Trier;

static void conclude(Trier *trier, TrialOutcome outcome) {
  trier->trial.outcome = MAX(trier->trial.outcome, outcome);
}

static void give_up(Trier *trier, const char *reason) {
  if (!trier->trial.reason)
    trier->trial.reason = str_copy(trier->arena, str_from(reason)).data;
  conclude(trier, TRIAL_UNDECIDED);
}

static Solution refute(Path *path, const Claim *claim) {
  path->solver_calls++;
  return solver_refute(&path->domain, claim, path->options.milliseconds);
}

// Keeps a truth false in the counterexample, if there is one like that.
static void prefer_false(Path *path, Claim *claim, Solution *found, Term truth) {
  Domain *d = &path->domain;
  Claim narrower = *claim;
  narrower.assumed = term_and_not(d, claim->assumed, truth);
  Solution other = model_value(d, found->model, truth).word ? refute(path, &narrower) : *found;
  if (other.result == SOLVE_FOUND) {
    *claim = narrower;
    *found = other;
  }
}

// Leaves only the poison and the flags that the counterexample needs.
static void simplify(Path *path, Claim *claim, Solution *found) {
  vec_each (input, &path->inputs)
    for (uint32_t i = 0; i < value_lane_count(path_value(path, *input)); i++)
      prefer_false(path, claim, found, path_value(path, *input).lanes[i].poison);
  vec_each (built, &path->instance.built)
    for (uint32_t bit = 0; bit < FLAG_BIT_COUNT; bit++)
      prefer_false(path, claim, found, term_bit(&path->domain, built->flags, bit));
}

static void tell_counterexample(Trier *trier, const Claim *claim, Model *model, const char *fault) {
  conclude(trier, TRIAL_REFUTED);
  trier->trial.witness = witness_make(&trier->path, model, claim, fault, trier->arena);
}

// Whether there is surely no case in which the rule builds something ill-formed.
static bool rule_out(Trier *trier, Term is_faulty, const char *fault) {
  Path *path = &trier->path;
  Solution found = path_find(path, is_faulty);
  if (found.result == SOLVE_UNKNOWN)
    give_up(trier, found.reason);
  if (found.result == SOLVE_FOUND)
    tell_counterexample(trier, NULL, found.model, fault);
  return found.result == SOLVE_NONE;
}

// Whether the solver proved the claim. If not, the trial is concluded.
static bool accept(Trier *trier, Claim *claim, Solution found) {
  if (found.result == SOLVE_UNKNOWN)
    give_up(trier, found.reason);
  if (found.result == SOLVE_FOUND) {
    simplify(&trier->path, claim, &found);
    tell_counterexample(trier, claim, found.model, failure_name(found.failure));
  }
  return found.result == SOLVE_NONE;
}

// Leaves the cases with as few of the flags that loosen rounding as the rule lets by.
static void assume_strict_rounding(Path *path, Claim *claim) {
  Domain *d = &path->domain;
  vec_each (built, &path->instance.built) {
    for (uint32_t bit = 0; bit < FLAG_BIT_COUNT; bit++) {
      Term is_clear = term_not(d, term_bit(d, built->flags, bit));
      if (MEANING_LOOSE_FLAGS >> bit & 1 && path_find(path, is_clear).result == SOLVE_FOUND)
        path_assume(path, is_clear);
    }
  }
  claim->assumed = path->assumed;
}

static void judge_values(Trier *trier, Claim *claim) {
  Path *path = &trier->path;
  Solution found = refute(path, claim);
  if (found.is_doubtful) {
    assume_strict_rounding(path, claim);
    Solution strict = refute(path, claim);
    found = strict.result == SOLVE_FOUND ? strict : found;
  }
  if (accept(trier, claim, found))
    conclude(trier, TRIAL_PROVED);
}

static bool may_round_freely(Path *path) {
  Domain *d = &path->domain;
  Term licence =
      term_and(d, vec_last(&path->instance.built).flags, flags_term(FLAG_CONTRACT | FLAG_REASSOC));
  return path_is_polynomial(path) && path_find(path, term_is_zero(d, licence)).result == SOLVE_NONE;
}

// The two versions must be the same in exact arithmetic, and the new one no more often poison.
static void judge_rounding(Trier *trier, Claim *claim, Model *match) {
  if (!path_agrees_exactly(&trier->path, claim, match)) {
    tell_counterexample(trier, claim, match, "wrong value, even where nothing rounds");
    return;
  }
  vec_each (pair, &claim->pairs)
    pair->after.bits = pair->before.bits;
  if (accept(trier, claim, refute(&trier->path, claim)))
    conclude(trier, TRIAL_LICENSED);
}

// An undef lane that only the old code reads may be taken for the constant, which is another way.
static bool is_covered_elsewhere(const Path *path) {
  vec_each (built, &path->instance.built)
    if (built->instead_of.width &&
        !path->after.values[reg_virtual_index(instr_reg(built->instr, 0))].lanes)
      return true;
  return false;
}

// Editing a line in place takes its old value away from all who read it.
static bool reads_edited_value(const Path *path) {
  vec_each (step, &path->plan.steps)
    if (step->edited && path->after.values[reg_virtual_index(instr_reg(step->edited, 0))].lanes)
      return true;
  return false;
}

// Proofs take such a flag to change nothing, so it has to come from the matched code.
static Term loosens_rounding(Path *path) {
  Domain *d = &path->domain;
  Term added = flags_term(0);
  vec_each (step, &path->plan.steps)
    if (step->flags.width)
      added = term_or(d, added, term_and(d, step->flags, flags_term(MEANING_LOOSE_FLAGS)));
  vec_each (built, &path->instance.built)
    added = term_and(d, added, term_not(d, built->flags));
  return term_is_nonzero(d, added);
}

static void judge_plan(Trier *trier) {
  Path *path = &trier->path;
  Claim claim;
  Term ill_formed;
  if (!path_denote_plan(path, &claim, &ill_formed) || is_covered_elsewhere(path))
    return;
  Solution matched = path_find(path, term_bool(true));
  if (matched.result == SOLVE_UNKNOWN)
    give_up(trier, matched.reason);
  if (matched.result != SOLVE_FOUND)
    return;
  size_t arm = (size_t)(path->plan.arm - path->pattern->form->arms.items);
  trier->trial.arms |= UINT64_C(1) << arm % INT_WORD_BITS;
  if (!rule_out(trier, term_bool(reads_edited_value(path)),
                "it reads the old value of a line that it edits") ||
      !rule_out(trier, loosens_rounding(path),
                "it sets a flag that loosens rounding, which no matched line has") ||
      !rule_out(trier, ill_formed,
                "an immediate, predicate, mask, index or offset would be ill-formed"))
    return;
  if (!may_round_freely(path))
    judge_values(trier, &claim);
  else if (!path->undef_input)
    judge_rounding(trier, &claim, matched.model);
}

static void follow(Trier *trier) {
  Path *path = &trier->path;
  Evaluation *evaluation = &path->evaluation;
  if (!instance_build(&path->instance, path->pattern, trier->typing, path->sweep.function->first,
                      &path->picker, evaluation) ||
      !path_denote_pattern(path) || evaluate_clauses(evaluation, &path->pattern->form->clauses))
    return;
  const Clause *failed;
  const Arm *arm = choose_arm(evaluation, &failed);
  if (!arm || term_is_false(path->assumed))
    return;
  path->matched =
      arena_copy(path->domain.arena, path->bindings.variables, sizeof path->bindings.variables);
  PlanOutcome outcome = plan_arm(evaluation, arm, &path->plan);
  if (outcome == PLAN_FAULTY)
    rule_out(trier, term_bool(true), path->plan.fault);
  if (outcome == PLAN_READY)
    judge_plan(trier);
}

Trial try_typing(const Pattern *pattern, const Type *typing, TrialOptions options, Arena *arena) {
  Trier trier = {.typing = typing, .arena = arena};
  Tape tape = {0};
  Arena terms = {0};
  uint32_t count = 0;
  for (uint32_t i = 0; i < pattern->class_count; i++)
    if (typing[i].scalable || type_bits(typing[i]) > MAX_TYPE_BITS)
      return (Trial){TRIAL_UNDECIDED, .reason = "a type is scalable, or has more than 4096 bits"};
  do {
    path_begin(&trier.path, pattern, &tape, &terms, options);
    follow(&trier);
    if (trier.path.obstacle)
      give_up(&trier, trier.path.obstacle);
    if (++count == MAX_PATHS)
      give_up(&trier, "there are too many cases");
    trier.trial.solver_calls += trier.path.solver_calls;
    path_end(&trier.path);
    arena_clear(&terms);
  } while (trier.trial.outcome < TRIAL_UNDECIDED && tape_advance(&tape));
  arena_free(&terms);
  arena_free(&tape.arena);
  return trier.trial;
}
