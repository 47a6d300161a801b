// Decides refinement by one formula for all the paths of both versions. It suits small code, where
// it is exact about memory and undef. An input that the solver finds is run as one more test, so
// every counterexample can be replayed.
#include "equiv/inquiry.h"
#include "equiv/safety.h"
#include "equiv/unmodelled.h"
#include "semantics/interpreter/access.h"
#include "semantics/interpreter/objects.h"
#include "semantics/interpreter/registers.h"
#include "semantics/term/graph.h"

enum { MOST_STEPS = 200000, STEPS_A_MILLISECOND = 40 };

static bool replay(Inquiry *r, Experiment *symbolic, Model *model, bool with_choices) {
  Experiment e;
  inquiry_start_experiment(r, &e, REPLAY_STEPS);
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
  return inquiry_refutes(r, &e, r->effort.milliseconds);
}

static const char *why_no_replay(const Experiment *e) {
  const char *gap = gap_in_library_calls(e->d.arena, e->environment.function, e->environment.other);
  if (gap)
    return gap;
  for (unsigned version = BEFORE; version <= AFTER; version++) {
    const Interpreter *m = &e->runs[version];
    InterpreterCall unknown = {.instr = m->saw_opaque ? m->saw_opaque : m->opaque_effect,
                               .sees_memory = true};
    if (unknown.instr)
      return str_format(e->d.arena, "it depends on what %s does",
                        interpreter_call_name(m, &unknown))
          .data;
  }
  if (e->environment.saw_rest)
    return REST_OF_REGISTER;
  if (e->runs[BEFORE].approximate || e->runs[AFTER].approximate)
    return "it depends on what atomic accesses or callees do";
  if (compare_callees(&e->runs[BEFORE], &e->runs[AFTER]) == CALLEES_RESPELT)
    return "a call has other operands, or a volatile access is split";
  return "the solver's counterexample does not show in a run";
}

static void take_unknown(Inquiry *r, Solution solution) {
  r->result.reason = solution.reason;
  r->result.solver_missing = solution.solver_missing;
}

// What follows a call excuses nothing, as the call may not return.
static Term is_undefined_at_once(Domain *d, const Interpreter *m) {
  Term undefined = m->calls.count ? term_bool(false) : m->undefined;
  vec_each (hazard, &m->hazards)
    undefined = term_or(d, undefined,
                        term_and(d, hazard->condition, term_is_zero(d, hazard->calls_before)));
  return undefined;
}

// The claim holds on all paths that were followed. It is a proof if there are no others, and AFTER
// is as safe as BEFORE.
static void conclude(Inquiry *r, Experiment *e) {
  Domain *d = &e->d;
  Interpreter *before = &e->runs[BEFORE], *after = &e->runs[AFTER];
  uint32_t milliseconds = r->effort.milliseconds;
  Term unfinished = term_or(d, before->unfinished, after->unfinished);
  Solution longer =
      solver_satisfy(d, term_and_not(d, unfinished, is_undefined_at_once(d, before)), milliseconds);
  if (longer.result != SOLVE_NONE)
    r->result.reason = str_format(r->arena, "it holds while loops go round at most %u times in all",
                                  r->effort.unroll)
                           .data;
  else if (!(r->result.reason = safety_doubt(before, after, milliseconds)))
    r->result.verdict = VERDICT_PROVED;
}

// Gives NULL, or why it could not.
static const char *run_symbolically(Inquiry *r, Experiment *e, bool is_wary, bool counts_packing) {
  inquiry_start_experiment(r, e,
                           MIN((uint64_t)r->effort.milliseconds * STEPS_A_MILLISECOND, MOST_STEPS));
  e->unroll = r->effort.unroll;
  e->counts_packing = counts_packing;
  if (is_wary)
    e->d.fence = term_variable(&e->d, INT_WORD_BITS);
  e->environment.kind = ENVIRONMENT_SYMBOLIC;
  e->environment.calls_write_memory = true;
  e->environment.is_wary = is_wary;
  e->environment.drops_flags_on_undef = r->drops_flags_on_undef;
  for (unsigned version = BEFORE; version <= AFTER; version++)
    if (!experiment_run(e, version, CHOOSE_SYMBOLIC))
      return e->runs[version].stop == STOP_STEPS ? FORMULA_TOO_LARGE
                                                 : interpreter_stop_reason(&e->runs[version]);
  return NULL;
}

// Asks for an input on which the new code fails.
static Solution search(Inquiry *r, Experiment *e, bool is_wary, bool counts_packing) {
  const char *failure = run_symbolically(r, e, is_wary, counts_packing);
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

// A legalizer leaves nuw and nsw on operations whose high bits are undef. Strictly, those can
// always give poison, which would then excuse whatever a later pass does.
static const char *reliance_on_kept_flags(Inquiry *r, const Experiment *proof) {
  if (!proof->environment.saw_flags_on_undef || !r->versions.functions[BEFORE]->legalized ||
      r->versions.fragments[BEFORE])
    return NULL;
  Experiment e;
  r->drops_flags_on_undef = true;
  bool holds = search(r, &e, true, proof->counts_packing).result == SOLVE_NONE;
  r->drops_flags_on_undef = false;
  return holds ? NULL : "it holds only because a flag in BEFORE can turn undef into poison";
}

// A proof uses a wary environment (see is_wary), whose runs cannot be replayed. It first tries
// strict poison, without packing.h, as the formulas of both versions are then more alike.
void inquiry_solve_whole(Inquiry *r) {
  Experiment e;
  Solution found = {0};
  bool lets_packing_pass = !r->effort.counts_packing && inquiry_shows_packing(r);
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
    gap = gap ? gap : reliance_on_kept_flags(r, &e);
    if (gap)
      r->result.reason = gap;
    else
      conclude(r, &e);
    r->result.needs_poison = lets_packing_pass && r->result.verdict == VERDICT_PROVED;
    return;
  }
  const char *wariness = e.environment.wariness;
  if (!wariness && e.environment.saw_stack_move)
    wariness = "it depends on when the stack pointer moves";
  if (!wariness && (e.environment.saw_inbounds || e.environment.placements.count))
    wariness = "it depends on where objects lie"; // a run has regions, and its fence at 0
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
