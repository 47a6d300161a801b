// Looks for counterexamples by running both versions: on boundary and random inputs, and on inputs
// that are steered to where the proof failed.
#include "equiv/inquiry.h"
#include "equiv/site.h"
#include "equiv/steer/steer.h"

enum {
  SUSPECT_SHARE = 8,
  // For each test that is asked for, these bound the instructions that are executed in all.
  TESTED_STEPS = 400,
  STEERED_STEPS = 3000,
  MOST_STEERED = 4, // places with one cause
};

static void note_constant(Inquiry *r, const Instr *instr, Random *random) {
  if (instr->opcode != G_CONSTANT && instr->opcode != G_FCONSTANT)
    return;
  uint32_t slot = r->constant_count < MOST_CONSTANTS ? r->constant_count++
                                                     : random_below(random, MOST_CONSTANTS);
  r->constants[slot] = instr->operands[1].value;
}

static void gather_constants(Inquiry *r) {
  Random random = {r->effort.seed};
  const Fragment *fragment = r->versions.fragments[BEFORE];
  for (uint32_t i = 0; fragment && i < fragment->instr_count; i++)
    note_constant(r, fragment->instrs[i], &random);
  if (!fragment)
    each_function_instr (instr, r->versions.functions[BEFORE])
      note_constant(r, instr, &random);
}

void inquiry_start_experiment(const Inquiry *r, Experiment *e, uint64_t steps) {
  experiment_init(e, r->arena, &r->versions, steps);
  e->counts_packing = e->environment.counts_packing = r->effort.counts_packing;
}

static void start_test(const Inquiry *r, Experiment *e, uint32_t number) {
  enum { FILL_KINDS = 3, POISON_ODDS = 3 };
  inquiry_start_experiment(r, e, r->effort.steps);
  Random random = {hash_pair(r->effort.seed, number + 1)};
  uint64_t seed = random_next(&random);
  e->environment.kind = ENVIRONMENT_SAMPLED;
  e->environment.has_poison = number && random_one_in(&random, POISON_ODDS);
  e->environment.calls_write_memory = number % 2;
  e->environment.sampler =
      (Sampler){random, seed, number, r->constants, .constant_count = r->constant_count};
  e->fill = number % FILL_KINDS == 0 ? 0 : number % FILL_KINDS == 1 ? UINT64_MAX : seed;
}

// How hard a counterexample is to read. One that needs a choice, such as a NaN's bits, is hardest.
static size_t obscurity(const Experiment *e, const Refinement *found) {
  enum { CHOICE_COST = 1000 };
  size_t size = (e->has_chosen[AFTER] + found->counterexample.choices.count + found->needs_poison) *
                (size_t)CHOICE_COST;
  vec_each (input, &found->counterexample.inputs)
    size += strlen(input->value);
  return size;
}

// Leaves the new code's choices at zero, if it fails all the same.
static void drop_needless_choices(Experiment *e) {
  uint64_t fill = e->fill;
  if (!fill || !e->has_chosen[AFTER])
    return;
  e->fill = 0;
  if (experiment_judge(e) != OUTCOME_FAILED)
    e->fill = fill;
}

// The result is in the experiment's arena.
static bool report(const Inquiry *r, Experiment *e, Refinement *result) {
  if (!experiment_report(e, result))
    return false;
  const Mismatch *mismatch = site_of_failure(e, &r->mismatches, result->counterexample.failure);
  if (mismatch)
    result->counterexample.site = site_of(e->d.arena, mismatch);
  return true;
}

// With time to spare, it goes on after a counterexample, to find a plainer one.
void inquiry_run_tests(Inquiry *r) {
  Refinement *result = &r->result;
  size_t least = SIZE_MAX;
  gather_constants(r);
  // Long runs are better spent on steering, if there is a place to steer to.
  uint64_t steps = 0,
           most_steps = r->mismatches.count ? (uint64_t)r->effort.tests * TESTED_STEPS : UINT64_MAX;
  for (uint32_t number = 0; number < r->effort.tests && steps < most_steps; number++) {
    ArenaMark mark = arena_mark(r->arena);
    Experiment e;
    start_test(r, &e, number);
    Outcome outcome = experiment_judge(&e);
    steps += r->effort.steps - e.runs[BEFORE].steps;
    if (outcome == OUTCOME_UNSURE && result->unsure < MOST_SUSPECTS)
      r->suspects[result->unsure] = number;
    result->passed += outcome == OUTCOME_PASSED;
    result->unsure += outcome == OUTCOME_UNSURE;
    Refinement found;
    if (outcome == OUTCOME_FAILED)
      drop_needless_choices(&e);
    if (outcome == OUTCOME_FAILED && report(r, &e, &found) && obscurity(&e, &found) < least) {
      least = obscurity(&e, &found);
      found.passed = result->passed;
      *result = found;
      if (!r->effort.milliseconds)
        return;
    } else {
      arena_rewind(r->arena, mark);
    }
  }
}

bool inquiry_refutes(Inquiry *r, Experiment *e, uint32_t milliseconds) {
  e->unroll = r->effort.unroll;
  Outcome outcome = experiment_judge(e);
  return (outcome == OUTCOME_FAILED ||
          (outcome == OUTCOME_UNSURE && experiment_confirm(e, milliseconds))) &&
         report(r, e, &r->result);
}

void inquiry_try_suspects(Inquiry *r) {
  for (uint32_t i = 0; i < MIN(r->result.unsure, MOST_SUSPECTS) && !r->result.verdict; i++) {
    Experiment e;
    start_test(r, &e, r->suspects[i]);
    inquiry_refutes(r, &e, r->effort.milliseconds / SUSPECT_SHARE);
  }
}

bool inquiry_shows_packing(Inquiry *r) {
  enum { FEW = 48 };
  bool fails = false;
  for (uint32_t number = 1; number < MIN(r->effort.tests, FEW) && !fails; number++) {
    ArenaMark mark = arena_mark(r->arena);
    Experiment e;
    start_test(r, &e, number);
    e.counts_packing = true;
    fails = e.environment.has_poison && experiment_judge(&e) == OUTCOME_FAILED;
    arena_rewind(r->arena, mark);
  }
  return fails;
}

// ---- Steering ----

// Gives true once the cause that is being looked for has a counterexample.
static bool take_steered(void *context, Experiment *e) {
  Inquiry *r = context;
  Refinement found;
  drop_needless_choices(e);
  if (!report(r, e, &found))
    return false;
  const char *cause = found.counterexample.site.cause;
  if (!r->result.verdict) {
    r->result.verdict = VERDICT_REFUTED;
    r->result.needs_poison = found.needs_poison;
    r->result.counterexample = counterexample_copy(r->arena, &found.counterexample);
  } else if (cause && !refinement_shows(&r->result, cause)) {
    vec_push(r->arena, &r->result.others, counterexample_copy(r->arena, &found.counterexample));
  }
  return refinement_shows(&r->result, r->sought);
}

// Wrong values come first, and get most of the steps.
void inquiry_steer(Inquiry *r) {
  uint64_t steps = (uint64_t)r->effort.tests * STEERED_STEPS;
  Map tried = {0};
  for (unsigned is_poison = 0; is_poison < 2; is_poison++) {
    vec_each (mismatch, &r->mismatches) {
      if ((mismatch->failure != FAILURE_VALUE) != is_poison)
        continue;
      r->sought = site_of(r->arena, mismatch).cause;
      if (refinement_shows(&r->result, r->sought) ||
          map_slot(r->arena, &tried, str_from(r->sought))->number++ >= MOST_STEERED)
        continue;
      uint64_t share = steps / (mismatch->ran_out ? 16 : is_poison ? 8 : 2);
      if (!steer_to(&r->versions, mismatch, r->effort, share, take_steered, r))
        steps -= share;
    }
  }
}
