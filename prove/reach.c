#include "prove/reach.h"

#include "language/builtin.h"

// Forms share arrows, and each choice of optional lines is a form, so a part goes by its text.
typedef struct Parts {
  Arena *arena;
  Unreacheds all;
  Map is_reached; // by the address of the text
} Parts;

static void note(Parts *parts, const char *what, Str text, bool is_reached) {
  if (!map_find_number(&parts->is_reached, (uintptr_t)text.data))
    vec_push(parts->arena, &parts->all, (Unreached){what, text});
  map_slot_number(parts->arena, &parts->is_reached, (uintptr_t)text.data)->number |= is_reached;
}

static bool needs_only_rows(const Form *form, const Expr *expr) {
  if (expr->op == EXPR_VARIABLE)
    return form->variables.items[expr->variable].loop != NO_VARIABLE;
  bool is_pure = expr->op == EXPR_LITERAL || expr->op >= EXPR_CHOICE;
  for (uint32_t i = 0; is_pure && i < expr->argument_count; i++)
    is_pure = needs_only_rows(form, expr->arguments[i]);
  return is_pure;
}

// Where one text defines several rules, the arrows that the rows alone give to the others.
static uint64_t arms_of_other_rules(const Pattern *pattern, Arena *arena) {
  const Form *form = pattern->form;
  Bindings bindings;
  Evaluation evaluation = {.domain = &(Domain){.arena = arena}, .bindings = &bindings};
  pattern_bind_rows(pattern, &evaluation);
  uint64_t arms = 0;
  bool is_taken = false;
  for (uint32_t i = 0; form->rule->has_siblings && i < form->arms.count; i++) {
    bool may_hold = !is_taken, must_hold = true;
    vec_each (clause, &form->arms.items[i].condition) {
      bool is_settled = needs_only_rows(form, clause->expr);
      may_hold &= !is_settled || term_is_true(evaluate(&evaluation, clause->expr).term);
      must_hold &= is_settled;
    }
    arms |= (uint64_t)!may_hold << i % INT_WORD_BITS;
    is_taken |= may_hold && must_hold;
  }
  return arms;
}

Unreacheds unreached_parts(const Reach *reaches, uint32_t count, const Target *target,
                           Arena *arena) {
  Parts parts = {.arena = arena};
  for (const Reach *reach = reaches; reach < reaches + count; reach++) {
    const Form *form = reach->form;
    Pattern pattern;
    pattern_init(&pattern, form, reach->expansion, target);
    note(&parts, "form", form_root(form)->text, reach->arms);
    for (uint32_t i = 0; i < form->loops.count; i++) {
      const Loop *loop = &form->loops.items[i];
      note(&parts, "row",
           str_between(loop_cell(loop, pattern.rows[i], 0)->text.data,
                       str_end(loop_cell(loop, pattern.rows[i], loop->width - 1)->text)),
           reach->arms);
    }
    uint64_t others = arms_of_other_rules(&pattern, arena);
    for (uint32_t i = 0; i < form->arms.count; i++) {
      Str text = form->arms.items[i].text;
      if (!(others >> i % INT_WORD_BITS & 1))
        note(&parts, "arrow", str_trim_right(str_cut(&text, '\n')),
             reach->arms >> i % INT_WORD_BITS & 1);
    }
  }
  Unreacheds unreached = {0};
  vec_each (part, &parts.all)
    if (!map_find_number(&parts.is_reached, (uintptr_t)part->text.data)->number)
      vec_push(arena, &unreached, *part);
  return unreached;
}
