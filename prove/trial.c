#include "prove/trial.h"

#include "prove/fast_math.h"
#include "prove/undef.h"
#include "prove/witness.h"

enum { MAX_PATHS = 400, SAMPLED_PATHS = 2, MAX_TYPE_BITS = 4096 };

typedef struct Trier {
  Trial trial;
  const Type *typing;
  Arena *arena;
  Path path;
  UndefInputs undef;
  UndefInputs matters; // where the new code reads what may be less defined than it seems
  Rereads rereads;     // the most on any way so far
} Trier;

static void conclude(Trier *trier, TrialOutcome outcome, const char *reason) {
  if (outcome <= trier->trial.outcome)
    return;
  trier->trial.outcome = outcome;
  trier->trial.reason = text_copy(trier->arena, reason);
}

static void give_up(Trier *trier, Solution unknown) {
  trier->trial.is_doubtful |= unknown.is_doubtful;
  conclude(trier, solution_ran_out(unknown) ? TRIAL_TESTED : TRIAL_UNDECIDED, unknown.reason);
}

// Prefers a counterexample in which the condition is false, if there is one.
static void prefer_false(Path *path, Claim *claim, Solution *found, Term truth) {
  Domain *d = &path->domain;
  Claim narrower = *claim;
  narrower.assumed = term_and_not(d, claim->assumed, truth);
  Solution other = model_value(d, found->model, truth).word ? path_refute(path, &narrower) : *found;
  if (other.result == SOLVE_FOUND) {
    *claim = narrower;
    *found = other;
  }
}

// A counterexample with such an address could not be run.
static Term is_null_or_high(Path *path, Reg address) {
  Domain *d = &path->domain;
  Term bits = path_value(path, address).lanes->bits;
  return term_or(d, term_is_zero(d, bits), term_sign(d, term_or(d, bits, term_add(d, bits, bits))));
}

// Leaves only the poison and the flags that the counterexample needs. A run has its fence at 0.
static void simplify(Path *path, Claim *claim, Solution *found) {
  prefer_false(path, claim, found, path->domain.null_step);
  vec_each (input, &path->inputs)
    for (uint32_t i = 0; i < value_lane_count(path_value(path, *input)); i++)
      prefer_false(path, claim, found, path_value(path, *input).lanes[i].poison);
  prefer_false(path, claim, found,
               term_not(&path->domain, term_is_zero(&path->domain, path->domain.fence)));
  if (path->instance.access)
    prefer_false(path, claim, found, is_null_or_high(path, instr_reg(path->instance.access, 1)));
  vec_each (built, &path->instance.built)
    for (uint32_t bit = 0; bit < FLAG_BIT_COUNT; bit++)
      prefer_false(path, claim, found, term_bit(&path->domain, built->flags, bit));
}

static void tell_counterexample(Trier *trier, const Claim *claim, Model *model, const char *fault) {
  if (trier->path.kept_lane.width) { // the code that would be shown has no insertion
    conclude(trier, TRIAL_UNDECIDED, "it may depend on a lane that lane_source does not keep");
    return;
  }
  Domain *d = &trier->path.domain;
  if (claim && model_value(d, model, d->null_step).word) {
    conclude(trier, TRIAL_UNDECIDED,
             "it holds unless an inbounds G_PTR_ADD may start or end at null");
    return;
  }
  conclude(trier, TRIAL_REFUTED, fault);
  trier->trial.witness = witness_make(&trier->path, model, claim, fault, trier->arena);
}

// Whether there is surely no case in which the rule builds something ill-formed.
static bool rule_out(Trier *trier, Term is_faulty, const char *fault) {
  Path *path = &trier->path;
  Solution found = path_find(path, is_faulty);
  if (found.result == SOLVE_UNKNOWN)
    give_up(trier, found);
  if (found.result == SOLVE_FOUND)
    tell_counterexample(trier, NULL, found.model, fault);
  return found.result == SOLVE_NONE;
}

// Whether the solver proved the claim. If not, the trial is concluded.
static bool accept(Trier *trier, Claim *claim, Solution found) {
  if (found.result == SOLVE_UNKNOWN)
    give_up(trier, found);
  if (found.result == SOLVE_FOUND) {
    simplify(&trier->path, claim, &found);
    tell_counterexample(trier, claim, found.model, failure_name(found.failure));
  }
  return found.result == SOLVE_NONE;
}

// The two versions must be the same in exact arithmetic, and the new one no more often poison.
static void judge_reassociation(Trier *trier, Claim *claim) {
  Path *path = &trier->path;
  Solution found = path_find(path, term_bool(true));
  if (found.result != SOLVE_FOUND) {
    give_up(trier, found);
    return;
  }
  Model *match = found.model;
  Agreement agreement = path_compare_exactly(path, claim, match);
  if (agreement == DIFFERS && model_value(&path->domain, match, path->assumed).word) {
    tell_counterexample(trier, claim, match, "wrong value, even where nothing rounds");
  } else if (agreement != AGREES) {
    conclude(trier, TRIAL_UNDECIDED,
             "it is not the same sum of products, down to the sign of zero");
  } else if (path_check(path, path_gains_nsz(path)).result != SOLVE_NONE) {
    conclude(trier, TRIAL_UNDECIDED, "a new instruction has nsz, which the root lacks");
  } else {
    vec_each (pair, &claim->pairs)
      pair->after.bits = pair->before.bits;
    if (accept(trier, claim, path_refute(path, claim)))
      conclude(trier, TRIAL_LICENSED, NULL);
  }
}

// The claim does not hold if every line rounds as it is written.
static void judge_rounding(Trier *trier, Claim *claim) {
  Path *path = &trier->path;
  if (path_reassociates(path)) {
    if (inputs_are_defined(&path->undef))
      judge_reassociation(trier, claim);
    else
      conclude(trier, TRIAL_UNDECIDED, "it reads an input more often, which may be undef");
    return;
  }
  path_denote_alternatives(path, claim);
  Solution found = path_refute(path, claim);
  if (found.result == SOLVE_FOUND) {
    claim->assumed = term_and_not(&path->domain, claim->assumed, path_has_open_latitude(path));
    found = path_refute(path, claim);
    if (found.result == SOLVE_NONE)
      found = (Solution){SOLVE_UNKNOWN, .reason = "it rounds differently, in a way that its "
                                                  "fast-math flags are not known to allow"};
  }
  if (accept(trier, claim, found))
    conclude(trier, TRIAL_LICENSED, NULL);
}

static void judge_values(Trier *trier, Claim *claim) {
  Path *path = &trier->path;
  Solution found = path_refute(path, claim);
  Term has_latitude = path_has_latitude(path);
  if (found.result == SOLVE_FOUND
          ? !term_is_false(has_latitude)
          : solution_ran_out(found) &&
                path_check(path, term_not(&path->domain, has_latitude)).result == SOLVE_NONE) {
    judge_rounding(trier, claim);
    return;
  }
  if (found.result == SOLVE_UNKNOWN && !solution_ran_out(found) &&
      !rule_out(trier, term_and_not(&path->domain, path->wide_conditions, path->before.undefined),
                "it makes a wide condition that is neither 0 nor the target's true"))
    return;
  if (accept(trier, claim, found))
    conclude(trier, TRIAL_PROVED, NULL);
}

static bool is_read_after(const Path *path, const Instr *instr) {
  return instr_def_count(instr) && path->after.values[reg_virtual_index(instr_reg(instr, 0))].lanes;
}

// An undef lane or an assertion that only the old code reads just allows it more.
static void note_reads(Trier *trier) {
  const Path *path = &trier->path;
  vec_each (built, &path->instance.built) {
    if (!is_read_after(path, built->instr))
      continue;
    trier->matters.in_splats |= built->is_loose;
    if (built->line && built->line->via_copies && !opcode_computes_floats(built->instr->opcode))
      trier->matters.asserted_lines |= path_line_bit(path, built->line);
  }
}

// Editing a line in place takes its old value away from all its users.
static bool reads_edited_value(const Path *path) {
  return vec_any(step, &path->plan.steps, step->edited && is_read_after(path, step->edited));
}

static bool edits_shared_value(const Path *path) {
  return vec_any(step, &path->plan.steps,
                 step->edited && !instance_owns(&path->instance, step->edited));
}

static void judge_plan(Trier *trier) {
  Path *path = &trier->path;
  Claim claim;
  Term ill_formed;
  if (!path_denote_plan(path, &claim, &ill_formed))
    return;
  note_reads(trier);
  Solution matched = path_check(path, term_bool(true));
  if (matched.result == SOLVE_UNKNOWN)
    give_up(trier, matched);
  if (matched.result != SOLVE_FOUND)
    return;
  size_t arm = (size_t)(path->plan.arm - path->pattern->form->arms.items);
  trier->trial.arms |= UINT64_C(1) << arm % INT_WORD_BITS;
  if (!rule_out(trier, term_bool(reads_edited_value(path)),
                "it reads the old value of a line that it edits") ||
      !rule_out(trier, term_bool(edits_shared_value(path)),
                "it edits a line that feeds one without one_use") ||
      !rule_out(trier, path_gains_flags(path, true),
                "it sets a flag that loosens rounding, which no matched line has") ||
      !rule_out(trier, ill_formed,
                "an immediate, predicate, mask, index or offset would be ill-formed"))
    return;
  judge_values(trier, &claim);
  if (trier->trial.outcome < TRIAL_UNDECIDED &&
      path_check(path, path_gains_flags(path, false)).result != SOLVE_NONE)
    conclude(
        trier, TRIAL_UNDECIDED,
        "a new instruction has a flag that loosens rounding, which a line that it replaces lacks");
  for (uint32_t i = 0; i < MOST_INPUTS; i++)
    trier->rereads.counts[i] = MAX(trier->rereads.counts[i], path->rereads.counts[i]);
}

static void follow(Trier *trier) {
  Path *path = &trier->path;
  Evaluation *evaluation = &path->evaluation;
  if (!instance_build(&path->instance, path->pattern, trier->typing, path->worklist.function->first,
                      &path->picker, evaluation) ||
      !path_denote_pattern(path) || evaluate_clauses(evaluation, &path->pattern->form->clauses))
    return;
  const Clause *failed;
  const Arm *arm = choose_arm(evaluation, &failed);
  if (!arm || path->obstacle || term_is_false(path->assumed))
    return;
  if (path->is_open) {
    if (path_check(path, term_bool(true)).result != SOLVE_NONE)
      path->obstacle = "no guard keeps a constant operand from 0 to the size in bits, and your "
                       "meaning may accept others";
    return;
  }
  path->matched =
      arena_copy(path->domain.arena, path->bindings.variables, sizeof path->bindings.variables);
  PlanOutcome outcome = plan_arm(evaluation, arm, &path->plan);
  if (outcome == PLAN_FAULTY)
    rule_out(trier, term_bool(true), path->plan.fault);
  if (outcome == PLAN_READY)
    judge_plan(trier);
}

static void follow_tape(Trier *trier, const Pattern *pattern, TrialOptions options, Tape *tape,
                        Arena *terms) {
  Path *path = &trier->path;
  path_begin(path, pattern, tape, terms, options);
  path->undef = trier->undef;
  follow(trier);
  if (path->obstacle)
    conclude(trier, path->ran_out ? TRIAL_TESTED : TRIAL_UNDECIDED, path->obstacle);
  trier->trial.solver_calls += path->solver_calls;
  path_end(path);
  arena_clear(terms);
}

// When the solver runs out, quick questions go on to other cases, which may show a fault.
static bool goes_on(const Trier *trier, TrialOptions options) {
  return trier->trial.outcome <
         (options.milliseconds == SOLVER_QUICK ? TRIAL_UNDECIDED : TRIAL_TESTED);
}

// An estimate of the number of paths, from the forks on one.
static double ways_like(const Tape *tape) {
  double ways = 1;
  vec_each (fork, &tape->forks)
    ways *= fork->values ? fork->count : 1;
  return ways;
}

// If there are too many paths, it takes a few at random, and the rule is at best tested.
static void follow_all(Trier *trier, const Pattern *pattern, TrialOptions options) {
  Tape tape = {0};
  Arena terms = {0};
  bool has_more = true;
  for (uint32_t i = 0;
       has_more && !options.only_samples && i < MAX_PATHS && ways_like(&tape) < MAX_PATHS; i++) {
    follow_tape(trier, pattern, options, &tape, &terms);
    has_more = goes_on(trier, options) && tape_advance(&tape);
  }
  if (has_more) {
    trier->trial.has_too_many_cases = true;
    conclude(trier, TRIAL_TESTED, "there are too many cases");
  }
  Random random = {0};
  tape.random = &random;
  for (uint32_t i = 0; has_more && i < SAMPLED_PATHS && goes_on(trier, options); i++) {
    tape.forks.count = 0;
    follow_tape(trier, pattern, options, &tape, &terms);
  }
  arena_free(&terms);
  arena_free(&tape.arena);
}

static Trial try_with(const Trier *defined, const Pattern *pattern, TrialOptions options,
                      UndefInputs undef) {
  Trier trier = {.typing = defined->typing, defined->arena, .undef = undef};
  follow_all(&trier, pattern, options);
  return trier.trial;
}

static void try_undef_inputs(Trier *trier, const Pattern *pattern, TrialOptions options) {
  Trial partly = try_with(trier, pattern, options, (UndefInputs){.rereads = trier->rereads});
  if (partly.outcome != TRIAL_REFUTED) {
    conclude(trier, partly.outcome, partly.reason);
    trier->trial.has_too_many_cases |= partly.has_too_many_cases;
    return;
  }
  options.milliseconds = SOLVER_QUICK; // no proof is left to gain
  for (uint32_t i = 0; i < MOST_INPUTS; i++) {
    Trial wholly = trier->rereads.counts[i]
                       ? try_with(trier, pattern, options, (UndefInputs){.wholly = i + 1})
                       : (Trial){0};
    if (wholly.outcome == TRIAL_REFUTED) {
      trier->trial = wholly;
      return;
    }
  }
  conclude(trier, TRIAL_PARTLY_UNDEF,
           "it reads an input more often, which is wrong if only some of its bits are undef");
  trier->trial.witness = partly.witness;
}

static Trial try_all(const Pattern *pattern, const Type *typing, TrialOptions options,
                     Arena *arena) {
  Trier trier = {.typing = typing, .arena = arena};
  follow_all(&trier, pattern, options);
  if (goes_on(&trier, options) && (trier.matters.in_splats || trier.matters.asserted_lines)) {
    trier.undef = trier.matters;
    follow_all(&trier, pattern, options);
  }
  if (goes_on(&trier, options) && has_rereads(&trier.rereads))
    try_undef_inputs(&trier, pattern, options);
  return trier.trial;
}

Trial try_typing(const Pattern *pattern, const Type *typing, TrialOptions options, Arena *arena) {
  for (uint32_t i = 0; i < pattern->class_count; i++)
    if (typing[i].scalable || type_bits(typing[i]) > MAX_TYPE_BITS)
      return (Trial){TRIAL_UNDECIDED, .reason = "a type is scalable, or has more than 4096 bits"};
  Trial trial = try_all(pattern, typing, options, arena);
  Opcode root = pattern->opcodes[pattern->form->lines.count - 1];
  if (!trial.is_doubtful || (root != G_SHUFFLE_VECTOR && root != G_STORE))
    return trial;
  options.undef_is_poison = true;
  trial = try_all(pattern, typing, options, arena);
  if (trial.outcome <= TRIAL_LICENSED) {
    trial.outcome = TRIAL_PARTLY_UNDEF;
    trial.reason = root == G_STORE ? "it holds only if a stored undef counts as poison"
                                   : "it holds only if a shuffle's undef lane counts as poison";
  }
  return trial;
}
