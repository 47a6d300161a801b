#include "tablegen/export/goals.h"

enum { MOST_LINES_IN_ALL_ORDERS = 4 };

typedef struct Lister {
  Arena *arena;
  Goals goals;
  Goal plain; // on which the form fires
} Lister;

static Goal *add_goal(Lister *lister, const char *name) {
  vec_push(lister->arena, &lister->goals, lister->plain);
  Goal *goal = &vec_last(&lister->goals);
  goal->name = str_format(lister->arena, "%s%s", lister->plain.name, name).data;
  return goal;
}

#define copy_items(arena, vec)                                                                     \
  ((vec)->items = arena_copy(arena, (vec)->items, (vec)->count * sizeof *(vec)->items))

// A copy that may be edited, in which the arrow's conditions are guards like the others.
static Form *form_with_arm(const Form *form, uint32_t index, Arena *arena) {
  Form *copy = arena_copy(arena, form, sizeof *form);
  Arm *arm = arena_copy(arena, &form->arms.items[index], sizeof *arm);
  copy_items(arena, &copy->lines);
  copy->clauses = (Clauses){0};
  vec_append(arena, &copy->clauses, &form->clauses);
  vec_append(arena, &copy->clauses, &arm->condition);
  arm->condition = (Clauses){0};
  copy->arms.items = arm;
  copy->arms.count = 1;
  return copy;
}

static Form *add_stopped(Lister *lister, const char *name, Str guard, uint32_t arm) {
  Goal *goal = add_goal(lister, name);
  Form *sought = form_with_arm(goal->form, arm, lister->arena);
  goal->sought = sought;
  goal->guard = guard;
  return sought;
}

static void defy_clause(Lister *lister, const Expr *guard, uint32_t arm, uint32_t place,
                        uint32_t number) {
  Form *sought =
      add_stopped(lister, str_format(lister->arena, "_not_guard%u", number).data, guard->text, arm);
  Expr *opposite = arena_alloc(lister->arena, sizeof *opposite + sizeof guard);
  *opposite = (Expr){EXPR_NOT, KIND_TRUTH, 1, .size = guard->size + 1, .text = guard->text};
  opposite->arguments[0] = guard;
  sought->clauses.items[place].expr = guard->op == EXPR_NOT ? guard->arguments[0] : opposite;
}

static void defy_guards(Lister *lister) {
  const Form *form = lister->plain.form;
  uint32_t last = form->arms.count - 1, number = 0;
  for (uint32_t i = 0; i < form->lines.count; i++) {
    const PatternLine *line = &form->lines.items[i];
    Str result = str_drop(form->variables.items[line->operands.items->value].name, 1);
    if (line->one_use) {
      const char *name = str_format(lister->arena, "_not_one_use_%.*s", STR_ARG(result)).data;
      add_stopped(lister, name, line->text, last)->one_use_lines &= ~(1U << i);
      vec_last(&lister->goals).shared_line = (uint8_t)i;
    }
    for (Flags rest = line->flags; rest; rest &= rest - 1) {
      const char *name =
          str_format(lister->arena, "_not_%s_%.*s", flag_name(rest & -rest), STR_ARG(result)).data;
      add_stopped(lister, name, line->text, last)->lines.items[i].flags &= ~(rest & -rest);
    }
  }
  for (uint32_t i = 0; i < form->clauses.count; i++)
    if (form->clauses.items[i].variable == NO_VARIABLE)
      defy_clause(lister, form->clauses.items[i].expr, last, i, ++number);
  for (uint32_t arm = 0; arm <= last; arm++) {
    const Clauses *condition = &form->arms.items[arm].condition;
    for (uint32_t i = 0; i < condition->count; i++) {
      defy_clause(lister, condition->items[i].expr, arm, form->clauses.count + i, ++number);
      vec_last(&lister->goals).is_optional = arm != last; // a later arrow may always apply
    }
  }
}

static void add_orders(Lister *lister) {
  const Form *form = lister->plain.form;
  uint32_t either = 0;
  for (uint32_t i = 0; i < form->lines.count; i++)
    either |= (uint32_t)form->lines.items[i].either << i;
  bool takes_all = __builtin_popcount(either) <= MOST_LINES_IN_ALL_ORDERS;
  for (uint32_t lines = -either & either; lines; lines = (lines - either) & either) {
    if (!takes_all && __builtin_popcount(lines) > 1 && lines != either)
      continue;
    Buf name = {0};
    buf_text(&name, "_commuted");
    for (uint32_t i = 0; i < form->lines.count; i++)
      if (lines >> i & 1)
        buf_format(&name, "_%.*s",
                   STR_ARG(str_drop(
                       form->variables.items[form->lines.items[i].operands.items->value].name, 1)));
    add_goal(lister, buf_finish(&name, lister->arena).data)->exchanged = lines;
  }
}

static void add_form(Lister *lister) {
  const Form *form = lister->plain.form;
  add_goal(lister, "");
  for (uint32_t arm = 1; arm < form->arms.count; arm++) {
    Goal *goal = add_goal(lister, str_format(lister->arena, "_arrow%u", arm + 1).data);
    goal->sought = form_with_arm(form, goal->arm = arm, lister->arena);
    goal->is_optional = true;
  }
  for (uint32_t row = 1; row < MIN(form_expansion_count(form), (uint32_t)RULE_MAX_ROWS); row++) {
    Goal *goal = add_goal(lister, str_format(lister->arena, "_row%u", row + 1).data);
    goal->expansion = row;
    goal->is_optional = true;
  }
  Goal *vectors = add_goal(lister, "_vector");
  vectors->wants_vectors = vectors->is_optional = true;
  Goal *flags = add_goal(lister, "_flags");
  flags->wants_flags = flags->is_optional = true;
  add_orders(lister);
  defy_guards(lister);
}

Goals list_goals(const Rule *rule, Arena *arena) {
  Lister lister = {.arena = arena};
  for (uint32_t i = 0; i < rule->forms.count; i++) {
    const Form *form = rule->forms.items[i];
    lister.plain = (Goal){i ? str_format(arena, "_form%u", i + 1).data : "", form,
                          form_with_arm(form, 0, arena), .shared_line = NO_VARIABLE};
    add_form(&lister);
  }
  return lister.goals;
}
