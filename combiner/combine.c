#include "combiner/combine.h"

#include "combiner/candidates.h"
#include "combiner/commit.h"
#include "combiner/native.h"
#include "verifier/verifier.h"

// Real code needs under one rewrite per instruction, but each of N instructions may have to pass N
// others. So rewrites are counted since the last that made progress: one whose root is only a few
// rewrites away from the input. There are finitely many of those, so a loop soon makes none. Past
// the allowance the rules are watched a little longer, to see which of them take part.
enum { ALLOWED_REWRITES = 5000, ALLOWED_PER_INSTRUCTION = 20, WATCHED_REWRITES = 2000 };
enum { HEADWAY_GENERATIONS = 12 };

typedef struct Run {
  const Pass *pass;
  Observer observer;
  Diags *diags;
  uint64_t rewrites, allowance; // since the last progress
  Rules looping;
  bool failed;
  Domain domain;
  Match *match;
} Run;

static void report_loop(Run *run, const Function *function) {
  Buf names = {0};
  vec_each (rule, &run->looping)
    buf_format(&names, "%s%.*s", names.size ? ", " : "", STR_ARG((*rule)->name));
  diag_error(
      run->diags, function_location(function, 0),
      "the rules have not finished with function '%.*s' after %llu rewrites; these keep firing: %s",
      STR_ARG(function->name), (unsigned long long)run->allowance, buf_view(&names).data);
  buf_free(&names);
  vec_each (rule, &run->looping)
    diag_note(run->diags, location_of((*rule)->source, (*rule)->name.data), "in the loop");
}

static COLD void watch_for_loop(Run *run, Worklist *worklist, const Rule *fired) {
  if (!vec_any(rule, &run->looping, *rule == fired))
    vec_push(&worklist->function->arena, &run->looping, fired);
  if (run->rewrites > run->allowance + WATCHED_REWRITES) {
    report_loop(run, worklist->function);
    run->failed = worklist->stopped = true;
  }
}

static COLD void report_fault(Run *run, Worklist *worklist, const Rule *rule, const Instr *root) {
  const Plan *plan = &run->match->plan;
  diag_error(run->diags, location_of(rule->source, plan->fault_in->text.data), "in rule %.*s: %s",
             STR_ARG(rule->name), plan->fault);
  if (worklist->function->module)
    diag_note(run->diags, function_location(worklist->function, root->offset_in_source),
              "the rule matched here");
  if (run->observer.faulted)
    run->observer.faulted(run->observer.context, run->match);
  run->failed = worklist->stopped = true;
}

static ALWAYS_INLINE bool try_native(Run *run, Worklist *worklist, const Rule *rule, Instr *root) {
  if (rule_is_for(rule, worklist->function->target) && rule->native->apply(worklist, root))
    return true;
  if (run->observer.declined)
    run->observer.declined(run->observer.context, worklist, rule, root);
  return false;
}

static inline bool try_form(Run *run, Worklist *worklist, const Candidate *candidate, Instr *root) {
  if (!run->domain.arena) {
    run->domain.arena = &worklist->scratch;
    match_begin(run->match, worklist, &run->domain);
    run->match->missed = run->observer.missed;
    run->match->context = run->observer.context;
  }
  PlanOutcome outcome = match_form(run->match, candidate->form, root);
  if (outcome == PLAN_FAULTY)
    report_fault(run, worklist, candidate->rule, root);
  if (outcome != PLAN_READY)
    return false;
  if (run->observer.matched)
    run->observer.matched(run->observer.context, run->match);
  plan_commit(worklist, &run->match->plan, root);
  return true;
}

static ALWAYS_INLINE bool fire(Run *run, Worklist *worklist, const Candidate *candidate,
                               Instr *root) {
  if (run->failed || !(candidate->form ? try_form(run, worklist, candidate, root)
                                       : try_native(run, worklist, candidate->rule, root)))
    return false;
  if (run->observer.fired)
    run->observer.fired(run->observer.context, worklist, candidate->rule, root);
  if (root->generation < HEADWAY_GENERATIONS)
    run->rewrites = run->looping.count = 0;
  else if (++run->rewrites > run->allowance)
    watch_for_loop(run, worklist, candidate->rule);
  return true;
}

static inline bool try_candidates(Run *run, Worklist *worklist, const Candidates *candidates,
                                  Instr *root) {
  // An observer of failed matches must see them all.
  if (!candidates->tree.root.forks.count || run->observer.missed)
    return vec_any(candidate, &candidates->in_order, fire(run, worklist, candidate, root));
  size_t words = (candidates->in_order.count - 1) / CANDIDATES_IN_WORD + 1;
  uint64_t few = 0,
           *admitted = words == 1 ? &few : arena_array(&worklist->scratch, uint64_t, words);
  decision_tree_walk(&candidates->tree, worklist, root, admitted);
  for (size_t i = 0; i < words; i++) {
    const Candidate *first = &candidates->in_order.items[i * CANDIDATES_IN_WORD];
    for (uint64_t left = admitted[i]; left; left &= left - 1)
      if (fire(run, worklist, first + __builtin_ctzll(left), root))
        return true;
  }
  return false;
}

static bool visit(Worklist *worklist, Instr *root, void *context) {
  Run *run = context;
  if (run->observer.visiting)
    run->observer.visiting(run->observer.context, worklist, root);
  if (root->opcode > run->pass->last_root)
    return false;
  const Candidates *candidates = pass_candidates(run->pass, root->opcode);
  return candidates->in_order.count && try_candidates(run, worklist, candidates, root);
}

static bool review(Worklist *worklist, Instr *first, void *context) {
  Run *run = context;
  if (run->observer.visiting)
    run->observer.visiting(run->observer.context, worklist, first);
  if (!try_native(run, worklist, run->pass->afterwards, first))
    return false;
  if (run->observer.fired)
    run->observer.fired(run->observer.context, worklist, run->pass->afterwards, first);
  return true;
}

static void observe(Worklist *worklist, WorklistEvent event, const Instr *instr, void *context) {
  const Observer *observer = &((Run *)context)->observer;
  observer->swept(observer->context, worklist, event, instr);
}

static bool has_virtual(const Instr *instr, bool as_def) {
  return any_operand(operand, instr, operand_is_vreg(operand) && operand_is_def(operand) == as_def);
}

// Whether a rule could reach the operand's register, by rewriting its instruction or by looking
// through it. No rule does so for a COPY from or to a physical register.
static bool is_open_to_rules(const Operand *operand) {
  const Instr *instr = operand->parent;
  if (operand_is_def(operand) && opcode_is_target(instr->opcode) &&
      !instr_has_property(instr, DESC_GENERIC))
    return false;
  return opcode_is_generic(instr->opcode) || has_virtual(instr, !operand_is_def(operand));
}

static const Operand *first_open_to_rules(const Operand *list) {
  while (list && !is_open_to_rules(list))
    list = list->next;
  return list;
}

bool combine_accepts(const Function *function, Diags *diags) {
  if (function->is_ssa || function->failed_isel)
    return true;
  vec_each (vreg, &function->vregs) {
    if (!vreg->defs || !(vreg->defs->next || vreg->defs->subreg))
      continue;
    const Operand *open = first_open_to_rules(vreg->defs);
    if (!open && !(open = first_open_to_rules(vreg->uses)))
      continue;
    Arena arena = {0};
    diag_error(diags, function_location(function, open->parent->offset_in_source),
               "cannot combine '%.*s', which is not in SSA form: %s %s", STR_ARG(function->name),
               function_reg_name(function, &arena, open->reg),
               vreg->defs->next ? "has more than one def" : "is defined only in part");
    arena_free(&arena);
    return false;
  }
  return true;
}

bool combine_function(const Pass *pass, Function *function, const CombineOptions *options,
                      Diags *diags) {
  if (!combine_accepts(function, diags))
    return false;
  Match match;
  Run run = {.pass = pass, .diags = diags, .match = &match};
  run.allowance = ALLOWED_REWRITES + (uint64_t)ALLOWED_PER_INSTRUCTION * function->instr_id_count;
  if (options && options->observer)
    run.observer = *options->observer;
  WorklistOptions worklist = pass->worklist;
  worklist.visit = visit;
  worklist.review = pass->afterwards ? review : NULL;
  worklist.observe = run.observer.swept ? observe : NULL;
  worklist.context = &run;
  worklist.unoptimized |=
      (options && options->unoptimized) || function_has_attribute(function, "optnone", NULL);
  worklist_function(function, &worklist);
  if (run.observer.finished && !run.failed)
    run.observer.finished(run.observer.context);
  return !run.failed;
}

Status combine_and_verify(const Pass *pass, Function *function, const CombineOptions *options,
                          Arena *scratch, Diags *diags) {
  if (!verify_function_leniently(function, scratch, diags))
    return STATUS_FINDING;
  if (function->failed_isel)
    diag_warning(diags, function_location(function, 0),
                 "'%.*s' is marked failedISel, so it is not combined", STR_ARG(function->name));
  if (!combine_function(pass, function, options, diags))
    return STATUS_BAD_INPUT;
  if (verify_function_leniently(function, scratch, diags))
    return STATUS_OK;
  diag_note(diags, function_location(function, 0), "'%.*s' was valid before it was combined",
            STR_ARG(function->name));
  return STATUS_FINDING;
}
