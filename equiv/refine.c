// Concrete tests come first, as they are cheap and give simple counterexamples. An input that the
// solver finds is then run as one more test, so every counterexample can be replayed.
#include "equiv/experiment.h"
#include "equiv/pairing.h"
#include "equiv/safety.h"
#include "equiv/unmodelled.h"
#include "meanings/expand.h"
#include "semantics/interpreter/access.h"
#include "semantics/interpreter/objects.h"
#include "semantics/term/graph.h"

enum {
  MOST_CONSTANTS = 64,
  SYMBOLIC_STEPS = 200000,
  REPLAY_STEPS = 1000000,
  MOST_SUSPECTS = 4, // tests that are put to the solver if it cannot decide the whole
  SUSPECT_SHARE = 8,
  CROWDED_POINTER_BITS = 32, // with more, no system lays an object across the middle of memory
};

typedef struct Refiner {
  Arena *arena;
  Versions versions;
  Effort effort;
  Refinement result;
  Int constants[MOST_CONSTANTS];
  uint32_t constant_count;
  uint32_t suspects[MOST_SUSPECTS];
  bool has_free_layout;
} Refiner;

// ---- Tests ----

static void note_constant(Refiner *r, const Instr *instr, Random *random) {
  if (instr->opcode != G_CONSTANT && instr->opcode != G_FCONSTANT)
    return;
  uint32_t slot = r->constant_count < MOST_CONSTANTS ? r->constant_count++
                                                     : random_below(random, MOST_CONSTANTS);
  r->constants[slot] = instr->operands[1].value;
}

static void gather_constants(Refiner *r) {
  Random random = {r->effort.seed};
  const Fragment *fragment = r->versions.fragments[BEFORE];
  for (uint32_t i = 0; fragment && i < fragment->instr_count; i++)
    note_constant(r, fragment->instrs[i], &random);
  if (!fragment)
    each_function_instr (instr, r->versions.functions[BEFORE])
      note_constant(r, instr, &random);
}

static void start_experiment(const Refiner *r, Experiment *e, uint64_t steps) {
  experiment_init(e, r->arena, &r->versions, steps);
  e->counts_packing = e->environment.counts_packing = r->effort.counts_packing;
}

static void start_test(const Refiner *r, Experiment *e, uint32_t number) {
  enum { FILL_KINDS = 3, POISON_ODDS = 3 };
  start_experiment(r, e, r->effort.steps);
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

// With time to spare, it goes on after a counterexample, to find a plainer one.
static void run_tests(Refiner *r) {
  Refinement *result = &r->result;
  size_t least = SIZE_MAX;
  gather_constants(r);
  for (uint32_t number = 0; number < r->effort.tests; number++) {
    ArenaMark mark = arena_mark(r->arena);
    Experiment e;
    start_test(r, &e, number);
    Outcome outcome = experiment_judge(&e);
    if (outcome == OUTCOME_UNSURE && result->unsure < MOST_SUSPECTS)
      r->suspects[result->unsure] = number;
    result->passed += outcome == OUTCOME_PASSED;
    result->unsure += outcome == OUTCOME_UNSURE;
    Refinement found;
    if (outcome == OUTCOME_FAILED)
      drop_needless_choices(&e);
    if (outcome == OUTCOME_FAILED && experiment_report(&e, &found) &&
        obscurity(&e, &found) < least) {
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

static bool refutes(Refiner *r, Experiment *e, uint32_t milliseconds) {
  e->unroll = r->effort.unroll;
  Outcome outcome = experiment_judge(e);
  return (outcome == OUTCOME_FAILED ||
          (outcome == OUTCOME_UNSURE && experiment_confirm(e, milliseconds))) &&
         experiment_report(e, &r->result);
}

static void try_suspects(Refiner *r) {
  for (uint32_t i = 0; i < MIN(r->result.unsure, MOST_SUSPECTS) && !r->result.verdict; i++) {
    Experiment e;
    start_test(r, &e, r->suspects[i]);
    refutes(r, &e, r->effort.milliseconds / SUSPECT_SHARE);
  }
}

// ---- Proofs ----

static bool replay(Refiner *r, Experiment *symbolic, Model *model, bool with_choices) {
  Experiment e;
  start_experiment(r, &e, REPLAY_STEPS);
  e.environment.kind = ENVIRONMENT_SOLVED;
  e.environment.symbolic = &symbolic->environment;
  e.environment.model = model;
  e.environment.calls_write_memory = symbolic->environment.calls_write_memory;
  vec_each (choice, &symbolic->runs[AFTER].choices)
    if (with_choices && model_value(&symbolic->d, model, choice->guard).word)
      vec_push(
          r->arena, &e.pins,
          (Pin){choice->reg, term_bool(true), environment_solve(&e.environment, choice->value)});
  // The solver knows no initializers, so with them its choices need not be legal ones.
  if (with_choices && experiment_run(&e, AFTER, CHOOSE_FIXED) &&
      (e.environment.images.count || e.runs[AFTER].saw_opaque))
    return false;
  return refutes(r, &e, r->effort.milliseconds);
}

static const char *why_no_replay(const Experiment *e) {
  const char *gap = gap_in_library_calls(e->d.arena, e->environment.function, e->environment.other);
  if (gap)
    return gap;
  for (unsigned version = BEFORE; version <= AFTER; version++) {
    const Interpreter *m = &e->runs[version];
    if (m->saw_opaque)
      return str_format(e->d.arena, "it depends on what %s does",
                        interpreter_call_name(
                            m, &(InterpreterCall){.instr = m->saw_opaque, .sees_memory = true}))
          .data;
  }
  if (e->runs[BEFORE].approximate || e->runs[AFTER].approximate)
    return "it depends on what a target's instructions, atomic accesses or callees do";
  if (compare_callees(&e->runs[BEFORE], &e->runs[AFTER]) == CALLEES_RESPELT)
    return "a call has other operands, or a volatile access is split";
  return "the solver's counterexample does not show in a run";
}

static void take_unknown(Refiner *r, Solution solution) {
  r->result.reason = solution.reason;
  r->result.solver_missing = solution.solver_missing;
}

// The claim holds on all paths that were followed. It is a proof if there are no others, and AFTER
// is as safe as BEFORE.
static void conclude(Refiner *r, Experiment *e) {
  Domain *d = &e->d;
  Interpreter *before = &e->runs[BEFORE], *after = &e->runs[AFTER];
  uint32_t milliseconds = r->effort.milliseconds;
  Term unfinished = term_or(d, before->unfinished, after->unfinished);
  Solution longer = solver_satisfy(d, term_and_not(d, unfinished, before->undefined), milliseconds);
  if (longer.result != SOLVE_NONE)
    r->result.reason = str_format(r->arena, "it holds while loops go round at most %u times in all",
                                  r->effort.unroll)
                           .data;
  else if (!(r->result.reason = safety_doubt(before, after, milliseconds)))
    r->result.verdict = VERDICT_PROVED;
}

// Gives NULL, or why it could not.
static const char *run_symbolically(Refiner *r, Experiment *e, bool is_wary, bool counts_packing) {
  start_experiment(r, e, SYMBOLIC_STEPS);
  e->unroll = r->effort.unroll;
  e->counts_packing = counts_packing;
  e->d.fence = term_variable(&e->d, CROWDED_POINTER_BITS);
  e->environment.kind = ENVIRONMENT_SYMBOLIC;
  e->environment.calls_write_memory = true;
  e->environment.is_wary = is_wary;
  e->environment.has_free_layout = is_wary && r->has_free_layout;
  for (unsigned version = BEFORE; version <= AFTER; version++)
    if (!experiment_run(e, version, CHOOSE_SYMBOLIC))
      return e->runs[version].stop == STOP_STEPS ? FORMULA_TOO_LARGE
                                                 : interpreter_stop_reason(&e->runs[version]);
  if (e->environment.has_free_layout)
    environment_beware(&e->environment, "it depends on where objects lie");
  return NULL;
}

// Asks for an input on which the new code fails.
static Solution search(Refiner *r, Experiment *e, bool is_wary, bool counts_packing) {
  const char *failure = run_symbolically(r, e, is_wary, counts_packing);
  if (!failure && is_wary && e->environment.needs_free_layout && !r->has_free_layout) {
    r->has_free_layout = true;
    failure = run_symbolically(r, e, is_wary, counts_packing);
  }
  Comparison c = failure ? (Comparison){0} : experiment_compare(e, false);
  if (failure || c.is_too_large)
    return (Solution){.result = SOLVE_UNKNOWN, .reason = failure ? failure : FORMULA_TOO_LARGE};
  Domain *d = &e->d;
  Solution found = solver_refute(d, &c.claim, r->effort.milliseconds);
  if (found.result != SOLVE_FOUND)
    return found;
  vec_each (caution, &c.cautions)
    if (model_value(d, found.model,
                    compare_fails_in(&c, caution->first_pair, caution->end_pair, FAILURE_NONE))
            .word)
      e->environment.wariness = caution->reason;
  // Few proofs need to know what the old code's accesses rule out, so that is left until now.
  Interpreter *before = &e->runs[BEFORE];
  Term ruled_out =
      is_wary ? access_any_fault(before, access_is_misaligned) : experiment_rules_out_input(e);
  if (!model_value(d, found.model, ruled_out).word)
    return found;
  c.claim.before_undefined = before->undefined = term_or(d, before->undefined, ruled_out);
  return solver_refute(d, &c.claim, r->effort.milliseconds);
}

// Whether a few tests show that packing spreads poison.
static bool shows_packing(Refiner *r) {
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

// A proof uses a wary environment (see is_wary), whose runs cannot be replayed. It first tries
// strict poison, without packing.h, as the formulas of both versions are then more alike.
static void prove(Refiner *r) {
  Experiment e;
  Solution found = {0};
  bool lets_packing_pass = !r->effort.counts_packing && shows_packing(r);
  if (!lets_packing_pass) {
    found = search(r, &e, true, true);
    lets_packing_pass = found.result == SOLVE_FOUND
                            ? found.failure != FAILURE_VALUE || e.has_chosen[AFTER]
                            : found.is_doubtful;
  }
  lets_packing_pass &= !r->effort.counts_packing;
  if (lets_packing_pass)
    found = search(r, &e, true, false);
  if (found.result == SOLVE_NONE) {
    const char *gap = lets_packing_pass
                          ? gap_in_packing(r->arena, r->versions.functions, r->versions.fragments)
                          : NULL;
    if (gap)
      r->result.reason = gap;
    else
      conclude(r, &e);
    r->result.needs_poison = lets_packing_pass && r->result.verdict == VERDICT_PROVED;
    return;
  }
  const char *wariness = e.environment.wariness;
  if (found.result == SOLVE_FOUND && (wariness || !term_is_false(experiment_rules_out_input(&e))))
    found = search(r, &e, false, r->effort.counts_packing);
  if (found.result == SOLVE_NONE)
    r->result.reason = wariness ? wariness : "they differ only on inputs that BEFORE may rule out";
  else if (found.result == SOLVE_UNKNOWN)
    take_unknown(r, found);
  else if (!replay(r, &e, found.model, false) &&
           !(e.runs[AFTER].choices.count && replay(r, &e, found.model, true)))
    r->result.reason = why_no_replay(&e);
}

static Refinement refine(Arena *arena, Versions versions, Effort effort) {
  Refiner r;
  r.arena = arena;
  r.versions = versions;
  r.effort = effort;
  r.result = (Refinement){.reason = "only tests were tried"};
  r.constant_count = 0;
  r.has_free_layout = false;
  run_tests(&r);
  if (!r.result.verdict && effort.milliseconds) {
    prove(&r);
    try_suspects(&r);
  }
  if (r.result.verdict)
    r.result.reason = NULL;
  return r.result;
}

static Refinement unless_gap(Refinement proved, const char *gap) {
  return gap ? (Refinement){.reason = gap, .passed = proved.passed} : proved;
}

// ---- Whole functions ----

static Refinement refine_as_numbered(Arena *arena, const Function *before, const Function *after,
                                     Effort effort) {
  const char *gap = gap_in_surroundings(arena, before, after);
  if (gap)
    return (Refinement){.reason = gap};
  if (effort.milliseconds && compare_same_code(arena, before, after))
    return unless_gap((Refinement){.verdict = VERDICT_PROVED, .is_unchanged = true},
                      gap_in_banks(before, after));
  if ((gap = gap_in_globals(arena, before)) || (gap = gap_in_globals(arena, after)))
    return (Refinement){.reason = gap};
  Refinement result = refine(arena, (Versions){.functions = {before, after}}, effort);
  return result.verdict == VERDICT_PROVED
             ? unless_gap(result, gap_in_conventions(arena, before, after))
             : result;
}

static bool fails_on(Arena *arena, const Function *before, const Function *after,
                     const Settings *inputs) {
  ArenaMark mark = arena_mark(arena);
  Experiment e;
  Versions versions = {.functions = {before, after}};
  experiment_init(&e, arena, &versions, REPLAY_STEPS);
  e.counts_packing = true;
  vec_each (input, inputs)
    environment_set(&e.environment, *input);
  bool fails = experiment_judge(&e) == OUTCOME_FAILED;
  arena_rewind(arena, mark);
  return fails;
}

static bool fails_however_paired(Arena *arena, const Pairings *pairings, const Settings *inputs) {
  bool fails = pairings->first_keeps_numbers && pairings->is_complete;
  for (uint32_t i = 1; fails && i < pairings->count; i++) {
    Function *after = pairings_renumber(pairings, i);
    fails = fails_on(arena, pairings->before, after, inputs);
    function_free(after);
  }
  return fails;
}

// The first pairing that passes the tests goes to the solver. A counterexample is of no use, as it
// would not replay with AFTER's own numbers.
static Refinement refine_renumbered(Arena *arena, const Pairings *pairings, Effort effort) {
  Effort tests = effort;
  tests.milliseconds = 0;
  Refinement result = {.verdict = VERDICT_REFUTED};
  for (uint32_t i = pairings->first_keeps_numbers;
       i < pairings->count && result.verdict == VERDICT_REFUTED; i++) {
    Function *after = pairings_renumber(pairings, i);
    ArenaMark mark = arena_mark(arena);
    result = refine_as_numbered(arena, pairings->before, after, tests);
    if (result.verdict == VERDICT_REFUTED)
      arena_rewind(arena, mark);
    else if (effort.milliseconds)
      result = refine_as_numbered(arena, pairings->before, after, effort);
    function_free(after);
  }
  if (result.verdict != VERDICT_REFUTED)
    return result;
  return (Refinement){.reason = "they differ, but perhaps only in how the stack is laid out"};
}

static Refinement refine_generic(Arena *arena, const Function *before, const Function *after,
                                 Effort effort) {
  Refinement result = refine_as_numbered(arena, before, after, effort);
  bool is_edited_copy = before->module == after->module;
  if (result.verdict == VERDICT_PROVED || is_edited_copy || !after->stack.count)
    return result;
  Pairings pairings = pairings_of(arena, before, after);
  bool stands = result.verdict == VERDICT_REFUTED
                    ? fails_however_paired(arena, &pairings, &result.counterexample.inputs)
                    : pairings.first_keeps_numbers;
  return stands ? result : refine_renumbered(arena, &pairings, effort);
}

Refinement refine_function(Arena *arena, const Function *before, const Function *after,
                           Effort effort) {
  Function *expanded[] = {meanings_expand(before, NULL), NULL};
  expanded[1] = meanings_expand_beside(after, expanded[0] ? expanded[0] : before, NULL);
  Refinement result = refine_generic(arena, expanded[0] ? expanded[0] : before,
                                     expanded[1] ? expanded[1] : after, effort);
  if (result.is_unchanged && (expanded[0] || expanded[1]))
    result.is_unchanged = compare_same_code(arena, before, after);
  for (size_t i = 0; i < COUNT_OF(expanded); i++)
    if (expanded[i])
      function_free(expanded[i]);
  return result;
}

// ---- Fragments ----

static bool has_phi(const Fragment *fragment, Reg reg) {
  for (uint32_t i = 0; i < fragment->instr_count; i++)
    if (instr_is_phi(fragment->instrs[i]) && instr_reg(fragment->instrs[i], 0) == reg)
      return true;
  return false;
}

Refinement refine_fragment(Arena *arena, const Fragment *before, const Fragment *after,
                           Regs definite, Effort effort) {
  for (uint32_t i = 0; i < after->instr_count; i++)
    if (instr_is_phi(after->instrs[i]) && !has_phi(before, instr_reg(after->instrs[i], 0)))
      return (Refinement){.reason = "it makes a new phi"};
  return refine(arena, (Versions){{before->function, after->function}, {before, after}, definite},
                effort);
}
