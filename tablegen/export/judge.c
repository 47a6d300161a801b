// Decides whether a function shows what its goal asks for.
#include "combiner/analysis/constants.h"
#include "tablegen/export/instances.h"
#include "verifier/verifier.h"

static PlanOutcome try_form(const Setting *setting, const Form *form, Instr *root) {
  Worklist worklist;
  worklist_begin(&worklist, root->block->function, &setting->alone->worklist);
  Domain domain = {.arena = &worklist.scratch};
  Match match;
  match_begin(&match, &worklist, &domain);
  PlanOutcome outcome =
      form_has_root(form, root->opcode) ? match_form(&match, form, root) : PLAN_DECLINED;
  worklist_end(&worklist);
  return outcome;
}

typedef struct Tally {
  uint32_t firings, arm;
  bool folds; // or reuses an instruction
} Tally;

static bool is_variable(const Match *match, const PlannedOperand *operand) {
  Register value = operand->datum.value;
  if (operand->slot != SLOT_REGISTER)
    return false;
  return value.planned
             ? vec_any(step, &match->plan.steps,
                       step->opcode != G_CONSTANT && step->defs.items->planned == value.planned)
             : !is_constant_like(match->evaluation.worklist, value.reg, CONSTANT_OR_FLOAT);
}

static void on_matched(void *context, Match *match) {
  Tally *tally = context;
  vec_each (step, &match->plan.steps)
    tally->folds |= match->plan.arm->style == STYLE_SHARED &&
                    vec_any(operand, &step->operands, operand->slot == SLOT_REGISTER) &&
                    !vec_any(operand, &step->operands, is_variable(match, operand));
  tally->firings++;
  tally->arm = (uint32_t)(match->plan.arm - match->bindings.form->arms.items);
}

static void on_swept(void *context, Worklist *worklist, WorklistEvent event, const Instr *instr) {
  (void)worklist;
  (void)instr;
  ((Tally *)context)->folds |= event == WORKLIST_REUSED;
}

static void on_fired(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  (void)rule, (void)root;
  worklist->stopped |= ((Tally *)context)->firings > 1;
}

static Tally run_pass(const Function *function, const Pass *pass) {
  Tally tally = {0};
  Observer observer = {
      .matched = on_matched, .fired = on_fired, .swept = on_swept, .context = &tally};
  Function *copy = function_clone(function);
  Diags ignored = {0};
  Arena scratch = {0};
  if (!combine_function(pass, copy, &(CombineOptions){.observer = &observer}, &ignored) ||
      !verify_function(copy, &scratch, NULL))
    tally.firings = UINT32_MAX;
  diags_free(&ignored);
  arena_free(&scratch);
  function_free(copy);
  return tally;
}

// TableGen orders patterns by their size, so no other form may apply.
bool meets_goal(const Goal *goal, const Setting *setting, Instr *root) {
  if (try_form(setting, goal->sought, root) == PLAN_DECLINED)
    return false;
  Tally tally = run_pass(root->block->function, setting->alone);
  if (goal->guard.size)
    return !tally.firings;
  const Rule *rule = goal->form->rule;
  for (uint32_t i = 0; i < rule->forms.count; i++) {
    const Form *other = rule->forms.items[i];
    if (other != goal->form && try_form(setting, other, root) != PLAN_DECLINED)
      return false;
  }
  return tally.firings == 1 && tally.arm == goal->arm &&
         !(tally.folds && setting->wants_no_folding);
}

bool is_undisturbed(const Goal *goal, const Setting *setting, const Function *function) {
  return !setting->all || (!run_pass(function, setting->others).firings &&
                           run_pass(function, setting->all).firings == !goal->guard.size);
}
