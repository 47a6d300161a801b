// Adjusts the constants of a generated pattern until the rule's guards hold. Random values rarely
// meet a guard such as `LEAST == ~MOST`, but one of its subexpressions usually has the right value.
// Half of the time one guard is violated instead, since another combiner may lack just that one.
#include "fuzz/generate/guards.h"

#include "language/builtin.h"

enum { REPAIRS = 6, MOST_TERMS = 16 };

typedef struct Terms {
  const Expr *constants[MOST_TERMS], *values[MOST_TERMS];
  uint32_t constant_count, value_count;
} Terms;

// Whether it can be worked out from what is bound, without analysing the function.
static bool is_computable(const Bindings *bindings, const Expr *expr) {
  bool reads_variable =
      expr->op == EXPR_VARIABLE || expr->op == EXPR_ELEMENT || expr->op == EXPR_COUNT;
  if ((reads_variable && !bindings_have(bindings, expr->variable)) ||
      (expr->op == EXPR_CALL && expr->builtin->contract != CONTRACT_PURE))
    return false;
  for (uint32_t i = 0; i < expr->argument_count; i++)
    if (!is_computable(bindings, expr->arguments[i]))
      return false;
  return true;
}

static const Expr *definition_of(const Form *form, uint8_t variable) {
  vec_each (clause, &form->clauses)
    if (clause->variable == variable)
      return clause->expr;
  return NULL;
}

static void gather(const Form *form, const Expr *expr, Terms *terms) {
  if (expr->op == EXPR_ALL || expr->op == EXPR_GREATEST)
    return;
  if ((expr->kind == KIND_BITS || expr->kind == KIND_NUMBER) && terms->value_count < MOST_TERMS)
    terms->values[terms->value_count++] = expr;
  if (expr->op == EXPR_VARIABLE && definition_of(form, expr->variable)) {
    if (terms->value_count < MOST_TERMS)
      gather(form, definition_of(form, expr->variable), terms);
  } else if (expr->op == EXPR_VARIABLE && expr->kind == KIND_BITS &&
             terms->constant_count < MOST_TERMS && !form->variables.items[expr->variable].is_list) {
    terms->constants[terms->constant_count++] = expr;
  }
  for (uint32_t i = 0; i < expr->argument_count; i++)
    gather(form, expr->arguments[i], terms);
}

// The first `if` that can be worked out and is not as wanted, or NULL. All are wanted to hold but
// `defied`.
static const Expr *broken_guard(Evaluation *evaluation, const Clauses *clauses,
                                const Expr *defied) {
  vec_each (clause, clauses) {
    if (!is_computable(evaluation->bindings, clause->expr))
      continue;
    evaluation->failed = NULL;
    Datum datum = evaluate(evaluation, clause->expr);
    if (evaluation->failed ||
        (clause->variable == NO_VARIABLE && term_is_true(datum.term) == (clause->expr == defied)))
      return clause->expr;
    if (clause->variable != NO_VARIABLE)
      bindings_set(evaluation->bindings, clause->variable, datum);
  }
  return NULL;
}

// One side of an equation, if the other is the constant; else any term, give or take the constant.
static Int propose(Draft *draft, Evaluation *evaluation, const Expr *guard, const Terms *terms,
                   const Expr *constant, Int old) {
  const Expr *source = terms->values[draft_below(draft, terms->value_count)];
  bool is_solved = guard->op == EXPR_EQUAL && guard->arguments[0] == constant;
  if (is_solved)
    source = guard->arguments[1];
  if (!is_computable(evaluation->bindings, source) || (!is_solved && draft_one_in(draft, 3)))
    return pick_integer(draft, old.width);
  evaluation->failed = NULL;
  Datum datum = evaluate(evaluation, source);
  if (evaluation->failed)
    return pick_integer(draft, old.width);
  Int value = term_int(datum_as_bits(evaluation, source->kind, datum, old.width));
  return !is_solved && draft_one_in(draft, 3) ? int_sub(draft->scratch, value, old) : value;
}

static void set_constant(Draft *draft, const Instance *instance, Datum *variable, Int value) {
  vec_each (built, &instance->built) {
    Operand *literal = &built->instr->operands[built->instr->operand_count - 1];
    // Of equal constants the first is taken, which at worst wastes this function.
    if (literal->kind == OPERAND_INT && int_eq(literal->value, term_int(variable->term))) {
      literal->value = int_copy(&draft->function->arena, value);
      break;
    }
  }
  variable->term = term_from_int(value);
}

// One of the form's and the arm's guards, or NULL.
static const Expr *pick_guard(Draft *draft, const Clauses *common, const Clauses *condition) {
  const Expr *found = NULL;
  for (uint32_t i = 0, seen = 0; i < common->count + condition->count; i++) {
    const Clause *clause =
        i < common->count ? &common->items[i] : &condition->items[i - common->count];
    if (clause->variable == NO_VARIABLE && draft_one_in(draft, ++seen))
      found = clause->expr;
  }
  return found;
}

void meet_guards(Draft *draft, const Instance *instance, Evaluation *evaluation) {
  const Form *form = evaluation->bindings->form;
  const Clauses *condition = &draft_item(draft, &form->arms).condition;
  const Expr *defied = draft_one_in(draft, 2) ? pick_guard(draft, &form->clauses, condition) : NULL;
  for (uint32_t repair = 0; repair < REPAIRS; repair++) {
    const Expr *guard = broken_guard(evaluation, &form->clauses, defied);
    guard = guard ? guard : broken_guard(evaluation, condition, defied);
    if (guard && guard == defied && guard->op == EXPR_NOT)
      guard = guard->arguments[0];
    Terms terms;
    terms.constant_count = terms.value_count = 0;
    if (guard)
      gather(form, guard, &terms);
    if (!terms.constant_count)
      return;
    const Expr *constant = terms.constants[draft_below(draft, terms.constant_count)];
    if (guard->op == EXPR_EQUAL && guard->arguments[0] == terms.constants[0])
      constant = terms.constants[0];
    if (!bindings_have(evaluation->bindings, constant->variable))
      return;
    Datum *variable = &evaluation->bindings->variables[constant->variable];
    set_constant(draft, instance, variable,
                 propose(draft, evaluation, guard, &terms, constant, term_int(variable->term)));
  }
}
