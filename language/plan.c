#include "language/planner.h"

bool planner_fault(Planner *planner, const char *format, ...) {
  if (planner->evaluation->failed)
    return false;
  va_list arguments;
  va_start(arguments, format);
  planner->plan->fault = str_vformat(planner->arena, format, arguments).data;
  planner->plan->fault_in = planner->action;
  va_end(arguments);
  return false;
}

bool planner_is_root_result(const Planner *planner, Register value) {
  return !value.planned && function_def(planner->root->block->function, value.reg) == planner->root;
}

Datum *planner_place_of(Planner *planner, const Expr *name, uint32_t list_size) {
  Evaluation *evaluation = planner->evaluation;
  Bindings *bindings = evaluation->bindings;
  Datum *place = &bindings->variables[name->variable];
  bool is_first = !bindings_have(bindings, name->variable);
  bindings->bound |= UINT64_C(1) << name->variable;
  if (!name->names_list)
    return place;
  if (is_first)
    *place = (Datum){.list = {arena_array(planner->arena, Datum, list_size), list_size}};
  uint32_t index = evaluation->index;
  if (name->op == EXPR_ELEMENT)
    index = evaluate_count(evaluation, name->arguments[0]);
  if (index < place->list.count)
    return &place->list.items[index];
  evaluation_fail(evaluation, name);
  return arena_new(planner->arena, Datum);
}

uint32_t planner_repetitions(Planner *planner, const Expr *count) {
  return count ? evaluate_count(planner->evaluation, count) : 1;
}

static bool plan_replacement(Planner *planner) {
  const ResultOperand *operands = planner->action->operands.items;
  Register *old = &planner_place_of(planner, operands[0].expr, 0)->value;
  Register new = evaluate(planner->evaluation, operands[1].expr).value;
  if (!planner->evaluation->failed && !type_equal(old->type, new.type))
    evaluation_fail(planner->evaluation, operands[1].expr);
  if (!planner_is_root_result(planner, *old) || planner_is_root_result(planner, new))
    return planner_fault(planner, "a result is replaced twice, or by a result of the root");
  vec_push(planner->arena, &planner->plan->replacements, (Replacement){*old, new});
  *old = new;
  return true;
}

static bool plan_action(Planner *planner, uint32_t count) {
  const ResultOperand *operands = planner->action->operands.items;
  if (planner->action->kind == ACTION_BUILD)
    return plan_build(planner, planner->action->count ? count : 0);
  if (planner->action->kind == ACTION_REPLACE)
    return plan_replacement(planner);
  if (planner->action->kind == ACTION_ERASE)
    return true;
  Datum datum = evaluate(planner->evaluation, operands[1].expr);
  *planner_place_of(planner, operands[0].expr, count) = datum;
  return true;
}

// The root's results get lists of their own, since planning overwrites their elements.
static void unshare_results(Planner *planner) {
  Bindings *bindings = planner->evaluation->bindings;
  const PatternLine *root = form_root(bindings->form);
  const PatternOperand *last = &root->operands.items[root->def_count - 1];
  Datum *results = &bindings->variables[last->value];
  if (last->is_spread)
    results->list.items =
        arena_copy(planner->arena, results->list.items, results->list.count * sizeof(Datum));
}

static void find_abandoned(Planner *planner) {
  const Bindings *bindings = planner->evaluation->bindings;
  const PatternLine *root = form_root(bindings->form);
  for (const PatternOperand *def = root->operands.items;
       def < root->operands.items + root->def_count; def++) {
    const Datum *datum = &bindings->variables[def->value];
    for (uint32_t i = 0; i < (def->is_spread ? datum->list.count : 1); i++) {
      Register result = def->is_spread ? datum->list.items[i].value : datum->value;
      if (planner_is_root_result(planner, result))
        vec_push(planner->arena, &planner->plan->abandoned, result.reg);
    }
  }
}

PlanOutcome plan_arm(Evaluation *evaluation, const Arm *arm, Plan *plan) {
  Bindings *bindings = evaluation->bindings;
  *plan = (Plan){.arm = arm};
  Planner planner = {evaluation, &evaluation->worklist->scratch, plan,
                     .root = bindings->instrs[bindings->form->lines.count - 1]};
  if (bindings->form->access_line == bindings->form->lines.count - 1)
    plan->access = planner.root;
  if (form_root(bindings->form)->def_count)
    unshare_results(&planner);
  for (uint32_t i = 0; i < bindings->form->variables.count; i++)
    if (bindings->form->variables.items[i].is_new)
      bindings->variables[i] = (Datum){0};
  vec_each (action, &arm->actions) {
    planner.action = action;
    uint32_t count = planner_repetitions(&planner, action->count);
    for (uint32_t i = 0; i < count && !evaluation->failed; i++) {
      evaluation->index = evaluation->line_index = i;
      if (!plan_action(&planner, count) && !evaluation->failed)
        return PLAN_FAULTY;
    }
    if (evaluation->failed)
      return PLAN_DECLINED;
  }
  find_abandoned(&planner);
  return PLAN_READY;
}

const Arm *choose_arm(Evaluation *evaluation, const Clause **failed) {
  vec_each (arm, &evaluation->bindings->form->arms) {
    *failed = NULL;
    vec_each (clause, &arm->condition) {
      Term holds = evaluate(evaluation, clause->expr).term;
      if (evaluation->failed || int_is_zero(evaluation_settle(evaluation, holds))) {
        *failed = clause;
        break;
      }
    }
    if (!*failed)
      return arm;
    evaluation->failed = NULL;
  }
  return NULL;
}
