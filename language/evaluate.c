#include "language/evaluate.h"

#include "base/limits.h"
#include "language/builtin.h"
#include "language/compile.h"
#include "language/operators.h"
#include "language/words.h"

enum { LANE_NUMBER_BITS = 12 };

Datum evaluation_fail(Evaluation *evaluation, const Expr *expr) {
  if (!evaluation->failed)
    evaluation->failed = expr;
  return (Datum){.term = term_bool(false)};
}

Int evaluation_settle(Evaluation *evaluation, Term term) {
  if (term_is_constant(term))
    return term_int(term);
  return evaluation->speculation->choose(evaluation->speculation, term);
}

uint32_t evaluation_settle_number(Evaluation *evaluation, const Expr *expr, Term number,
                                  uint32_t least, uint32_t most) {
  if (number.kind == TERM_WORD && !evaluation->failed && term_signed_word(number) >= least &&
      term_signed_word(number) <= most)
    return (uint32_t)number.word;
  Domain *domain = evaluation->domain;
  Term is_outside = term_or(domain, numbers_less(domain, number, datum_number(least).term),
                            numbers_less(domain, datum_number(most).term, number));
  if (!evaluation->failed && !decide(evaluation, is_outside)) {
    // On a path of a proof that turns out to be infeasible, the choice may be anything.
    int64_t chosen = int_to_i64(evaluation_settle(evaluation, number));
    if (chosen >= least && chosen <= most)
      return (uint32_t)chosen;
  }
  evaluation_fail(evaluation, expr);
  return least;
}

uint32_t evaluate_count(Evaluation *evaluation, const Expr *count) {
  Term number = evaluate(evaluation, count).term;
  return evaluation_settle_number(evaluation, count, number, 0, LIMIT_VECTOR_LANES);
}

static bool is_term(Kind kind) { return kind <= KIND_BITS || kind >= KIND_PREDICATE; }

typedef Datum Evaluator(Evaluation *evaluation, const Expr *expr);

static Evaluator *const METHODS[METHOD_COUNT];

// Most nodes are plain names and numbers, which take no call.
static ALWAYS_INLINE Datum value_of(Evaluation *evaluation, const Expr *expr) {
  if (expr->method == METHOD_NAME)
    return evaluation->bindings->variables[expr->variable];
  if (expr->method == METHOD_WORD)
    return (Datum){.term = {.width = expr->integer.width, .word = expr->integer.word}};
  return METHODS[expr->method](evaluation, expr);
}

static ALWAYS_INLINE Datum argument(Evaluation *evaluation, const Expr *expr, uint32_t index) {
  return value_of(evaluation, expr->arguments[index]);
}

static NOINLINE Datum apply_binary(Evaluation *evaluation, const Expr *expr, Datum a, Datum b) {
  Domain *domain = evaluation->domain;
  Kind kind_a = expr->arguments[0]->kind, kind_b = expr->arguments[1]->kind;
  switch (expr->op) {
  case EXPR_EQUAL: return (Datum){.term = data_equal(evaluation, kind_a, a, kind_b, b)};
  case EXPR_LESS: return (Datum){.term = numbers_less(domain, a.term, b.term)};
  case EXPR_SHIFT_LEFT:
  case EXPR_SHIFT_RIGHT: return (Datum){.term = apply_shift(domain, expr, a.term, b.term)};
  default:
    if (expr->kind == KIND_NUMBER)
      return (Datum){.term = apply_to_numbers(evaluation, expr, a.term, b.term)};
    align_as_bits(domain, kind_a, &a.term, kind_b, &b.term);
    return (Datum){.term = apply_operator(domain, expr->op, a.term, b.term)};
  }
}

// `first` is the Method of EXPR_EQUAL for the operands' kinds, or METHOD_GENERAL.
static ALWAYS_INLINE Datum binary(Evaluation *evaluation, const Expr *expr, Method first,
                                  ExprOp op) {
  Datum a = argument(evaluation, expr, 0);
  if (UNLIKELY(evaluation->failed))
    return datum_truth(false);
  Datum b = argument(evaluation, expr, 1), result;
  if (UNLIKELY(evaluation->failed))
    return datum_truth(false);
  bool is_done = first == METHOD_NUMBERS
                     ? apply_to_small_numbers(op, a.term, b.term, &result.term)
                     : first && apply_to_small_constant(op, a.term, b.term,
                                                        first != METHOD_CONSTANTS, &result.term);
  return LIKELY(is_done) ? result : apply_binary(evaluation, expr, a, b);
}

// Each operator has functions of its own, in which only its case of the above is left.
// clang-format off
#define EACH_OPERATOR(X, kinds)                                                                    \
  X(kinds, EQUAL) X(kinds, LESS) X(kinds, ADD) X(kinds, SUBTRACT) X(kinds, MULTIPLY)               \
  X(kinds, DIVIDE) X(kinds, MODULO) X(kinds, BIT_AND) X(kinds, BIT_OR) X(kinds, BIT_XOR)           \
  X(kinds, SHIFT_LEFT) X(kinds, SHIFT_RIGHT)
// clang-format on
#define EACH_BINARY_METHOD(X)                                                                      \
  EACH_OPERATOR(X, NUMBERS) EACH_OPERATOR(X, CONSTANTS) EACH_OPERATOR(X, CONSTANT_AND_NUMBER)
#define BINARY_EVALUATOR(kinds, op)                                                                \
  static Datum evaluate_##op##_of_##kinds(Evaluation *evaluation, const Expr *expr) {              \
    return binary(evaluation, expr, METHOD_##kinds, EXPR_##op);                                    \
  }
#define BINARY_METHOD(kinds, op)                                                                   \
  [METHOD_##kinds + EXPR_##op - EXPR_EQUAL] = evaluate_##op##_of_##kinds,
EACH_BINARY_METHOD(BINARY_EVALUATOR)

static Datum evaluate_binary(Evaluation *evaluation, const Expr *expr) {
  return binary(evaluation, expr, METHOD_GENERAL, expr->op);
}

static Datum evaluate_same_opcode(Evaluation *evaluation, const Expr *expr) {
  uint32_t opcode = argument(evaluation, expr, 0).opcode;
  return datum_truth(!evaluation->failed && opcode == argument(evaluation, expr, 1).opcode &&
                     !evaluation->failed);
}

static Datum evaluate_not(Evaluation *evaluation, const Expr *expr) {
  Term a = argument(evaluation, expr, 0).term;
  return UNLIKELY(evaluation->failed) ? datum_truth(false)
                                      : (Datum){.term = term_not(evaluation->domain, a)};
}

// A pair of doubles has two signs.
static Datum negate_float(Evaluation *evaluation, const Expr *expr, Datum value) {
  Domain *domain = evaluation->domain;
  if (datum_format(value) == FLOAT_PPC)
    return evaluation_fail(evaluation, expr);
  return datum_float(datum_format(value),
                     term_xor(domain, value.term, term_signed_min(domain, value.term.width)));
}

static Datum evaluate_negate(Evaluation *evaluation, const Expr *expr) {
  Term a = argument(evaluation, expr, 0).term;
  if (evaluation->failed)
    return datum_truth(false);
  if (expr->kind == KIND_FLOAT)
    return negate_float(evaluation, expr, (Datum){.term = a});
  if (expr->kind == KIND_NUMBER)
    a = term_sext(evaluation->domain, a, needed_width(a) + 1);
  return (Datum){.term = term_neg(evaluation->domain, a)};
}

// Evaluates what the combiner would reach only if `condition` held, for a symbolic condition. False
// if it has no value, in which case the caller has to settle the condition.
static bool evaluate_conditionally(Evaluation *evaluation, const Expr *expr, Datum *result) {
  *result = evaluate(evaluation, expr);
  bool has_value = !evaluation->failed;
  evaluation->failed = NULL;
  return has_value;
}

static NOINLINE Term connect_symbolic(Evaluation *evaluation, Term left, const Expr *right,
                                      bool is_and) {
  Datum other;
  if (evaluate_conditionally(evaluation, right, &other))
    return is_and ? term_and(evaluation->domain, left, other.term)
                  : term_or(evaluation->domain, left, other.term);
  return decide(evaluation, left) == is_and ? evaluate(evaluation, right).term : term_bool(!is_and);
}

static ALWAYS_INLINE Term connect(Evaluation *evaluation, Term left, const Expr *right,
                                  bool is_and) {
  if (UNLIKELY(evaluation->failed))
    return term_bool(false);
  if (UNLIKELY(!term_is_constant(left)))
    return connect_symbolic(evaluation, left, right, is_and);
  return left.word == is_and ? value_of(evaluation, right).term : term_bool(!is_and);
}

static Datum evaluate_and(Evaluation *evaluation, const Expr *expr) {
  Term left = argument(evaluation, expr, 0).term;
  return (Datum){.term = connect(evaluation, left, expr->arguments[1], true)};
}

static Datum evaluate_or(Evaluation *evaluation, const Expr *expr) {
  Term left = argument(evaluation, expr, 0).term;
  return (Datum){.term = connect(evaluation, left, expr->arguments[1], false)};
}

static Datum evaluate_choice(Evaluation *evaluation, const Expr *expr) {
  Term condition = argument(evaluation, expr, 0).term;
  if (evaluation->failed)
    return evaluation_fail(evaluation, expr);
  Datum a, b;
  if (!term_is_constant(condition) && is_term(expr->kind) &&
      evaluate_conditionally(evaluation, expr->arguments[1], &a) &&
      evaluate_conditionally(evaluation, expr->arguments[2], &b)) {
    if (expr->kind == KIND_NUMBER)
      numbers_align(evaluation->domain, &a.term, &b.term, 0);
    if (a.term.width == b.term.width)
      return (Datum){.term = term_ite(evaluation->domain, condition, a.term, b.term)};
  }
  return argument(evaluation, expr, decide(evaluation, condition) ? 1 : 2);
}

static Datum evaluate_all(Evaluation *evaluation, const Expr *expr) {
  uint32_t count = evaluate_count(evaluation, expr->arguments[1]);
  uint32_t outermost = evaluation_begin_repetition(evaluation);
  Term all = term_bool(true);
  for (uint32_t i = 0; i < count && !term_is_false(all); i++) {
    evaluation->index = i;
    all = connect(evaluation, all, expr->arguments[0], true);
  }
  evaluation_end_repetition(evaluation, outermost);
  return (Datum){.term = all};
}

static Datum evaluate_greatest(Evaluation *evaluation, const Expr *expr) {
  uint32_t count = evaluate_count(evaluation, expr->arguments[1]);
  uint32_t outermost = evaluation_begin_repetition(evaluation);
  Term greatest = count ? term_bool(false) : evaluation_fail(evaluation, expr).term;
  for (uint32_t i = 0; i < count && !evaluation->failed; i++) {
    evaluation->index = i;
    Term number = argument(evaluation, expr, 0).term, is_greater;
    greatest = i ? greatest : number;
    if (LIKELY(apply_to_small_numbers(EXPR_LESS, greatest, number, &is_greater))) {
      greatest = is_greater.word ? number : greatest;
      continue;
    }
    numbers_align(evaluation->domain, &greatest, &number, 0);
    greatest = term_ite(evaluation->domain, term_slt(evaluation->domain, greatest, number), number,
                        greatest);
  }
  evaluation_end_repetition(evaluation, outermost);
  return (Datum){.term = greatest};
}

// Nothing is known of a register that is not built yet.
static inline bool is_planned(const Expr *expr, const Datum *datum) {
  return expr->kind == KIND_VALUE && datum->value.planned;
}

static inline Datum apply(Evaluation *evaluation, const Expr *expr, const Datum *arguments) {
  if (UNLIKELY(evaluation->failed))
    return evaluation_fail(evaluation, expr);
  Call call = {evaluation, expr, arguments};
  if (UNLIKELY(evaluation->speculation) && expr->builtin->contract != CONTRACT_PURE)
    return evaluation->speculation->answer(evaluation->speculation, &call);
  return expr->builtin->apply(&call);
}

static Datum evaluate_call(Evaluation *evaluation, const Expr *expr) {
  Datum arguments[RULE_MAX_ARGUMENTS];
  for (uint32_t i = 0, count = expr->argument_count; i < count; i++) {
    arguments[i] = argument(evaluation, expr, i);
    if (is_planned(expr->arguments[i], &arguments[i]))
      evaluation_fail(evaluation, expr);
  }
  return apply(evaluation, expr, arguments);
}

// Most calls are on one name, which is passed where it is.
static Datum evaluate_call_on_name(Evaluation *evaluation, const Expr *expr) {
  const Datum *datum = &evaluation->bindings->variables[expr->arguments[0]->variable];
  return is_planned(expr->arguments[0], datum) ? evaluation_fail(evaluation, expr)
                                               : apply(evaluation, expr, datum);
}

static Datum element_at(Evaluation *evaluation, const Expr *expr, uint32_t index) {
  const Datum *datum = &evaluation->bindings->variables[expr->variable];
  return index < datum->list.count ? datum->list.items[index] : evaluation_fail(evaluation, expr);
}

static Datum evaluate_list(Evaluation *evaluation, const Expr *expr) {
  return element_at(evaluation, expr, evaluation->index);
}

static Datum evaluate_variable(Evaluation *evaluation, const Expr *expr) {
  return expr->names_list ? evaluate_list(evaluation, expr)
                          : evaluation->bindings->variables[expr->variable];
}

static Datum evaluate_element(Evaluation *evaluation, const Expr *expr) {
  uint32_t count = evaluation->bindings->variables[expr->variable].list.count;
  if (!count)
    return evaluation_fail(evaluation, expr);
  Term index = argument(evaluation, expr, 0).term;
  if (LIKELY(index.kind == TERM_WORD && (uint64_t)term_signed_word(index) < count))
    return element_at(evaluation, expr, (uint32_t)index.word);
  return element_at(evaluation, expr,
                    evaluation_settle_number(evaluation, expr, index, 0, count - 1));
}

static Datum evaluate_literal(Evaluation *evaluation, const Expr *expr) {
  (void)evaluation;
  switch (expr->kind) {
  case KIND_TYPE: return (Datum){.type = expr->type};
  case KIND_OPCODE: return (Datum){.opcode = expr->opcode};
  case KIND_PREDICATE: return datum_predicate(expr->predicate);
  default: return datum_bits(expr->integer);
  }
}

static Datum evaluate_type_of(Evaluation *evaluation, const Expr *expr) {
  return (Datum){.type = argument(evaluation, expr, 0).value.type};
}

static Datum evaluate_index(Evaluation *evaluation, const Expr *expr) {
  return datum_number(expr->op == EXPR_INDEX ? evaluation->index : evaluation->outer_index);
}

static Datum evaluate_state(Evaluation *evaluation, const Expr *expr) {
  switch (expr->op) {
  case EXPR_COUNT: return datum_number(evaluation->bindings->variables[expr->variable].list.count);
  case EXPR_FLAGS: return (Datum){.term = evaluation->bindings->flags[expr->line]};
  case EXPR_LINE_INDEX: return datum_number(evaluation->line_index);
  default: return evaluate_index(evaluation, expr);
  }
}

static Evaluator *const EVALUATORS[EXPR_OP_COUNT] = {
    [EXPR_LITERAL] = evaluate_literal,
    [EXPR_VARIABLE] = evaluate_variable,
    [EXPR_ELEMENT] = evaluate_element,
    [EXPR_COUNT... EXPR_LINE_INDEX] = evaluate_state,
    [EXPR_ALL] = evaluate_all,
    [EXPR_GREATEST] = evaluate_greatest,
    [EXPR_TYPE_OF] = evaluate_type_of,
    [EXPR_CALL] = evaluate_call,
    [EXPR_CHOICE] = evaluate_choice,
    [EXPR_NOT] = evaluate_not,
    [EXPR_NEGATE] = evaluate_negate,
    [EXPR_COMPLEMENT] = evaluate_not,
    [EXPR_AND] = evaluate_and,
    [EXPR_OR] = evaluate_or,
    [EXPR_EQUAL... EXPR_SHIFT_RIGHT] = evaluate_binary,
};

static Datum evaluate_by_operator(Evaluation *evaluation, const Expr *expr) {
  return EVALUATORS[expr->op](evaluation, expr);
}

static Evaluator *const METHODS[METHOD_COUNT] = {[METHOD_GENERAL] = evaluate_by_operator,
                                                 [METHOD_INDEX] = evaluate_index,
                                                 [METHOD_LANE] = evaluate_list,
                                                 [METHOD_ELEMENT] = evaluate_element,
                                                 [METHOD_TYPE_OF] = evaluate_type_of,
                                                 [METHOD_CALL_ON_NAME] = evaluate_call_on_name,
                                                 [METHOD_CALL] = evaluate_call,
                                                 [METHOD_NOT] = evaluate_not,
                                                 [METHOD_AND] = evaluate_and,
                                                 [METHOD_OR] = evaluate_or,
                                                 [METHOD_CHOICE] = evaluate_choice,
                                                 [METHOD_SAME_OPCODE] = evaluate_same_opcode,
                                                 EACH_BINARY_METHOD(BINARY_METHOD)};

Datum evaluate(Evaluation *evaluation, const Expr *expr) { return value_of(evaluation, expr); }

static bool admits(Evaluation *evaluation, Term truth) {
  if (term_is_constant(truth))
    return term_is_true(truth);
  return evaluation->speculation->assume(evaluation->speculation, truth);
}

static bool picks_from_list(const Expr *expr) {
  bool picks = expr->kind == KIND_NUMBER && (expr->op == EXPR_GREATEST || expr->op == EXPR_ELEMENT);
  for (uint32_t i = 0; i < expr->argument_count; i++)
    picks |= picks_from_list(expr->arguments[i]);
  return picks;
}

static bool names_lane_number(const Clause *clause) {
  return clause->variable != NO_VARIABLE && clause->expr->kind == KIND_NUMBER &&
         picks_from_list(clause->expr);
}

// A number that is picked from a shuffle's mask ties all its lanes together. A proof takes each
// value of the first such number in turn, so that the solver can take the lanes one by one.
static NOINLINE void settle_lane_number(Evaluation *evaluation, const Clauses *clauses,
                                        const Clause *clause) {
  Term *number = &evaluation->bindings->variables[clause->variable].term;
  if (names_lane_number(clause) && number->width <= LANE_NUMBER_BITS &&
      form_has_root(evaluation->bindings->form, G_SHUFFLE_VECTOR) &&
      !vec_any(earlier, clauses, earlier < clause && names_lane_number(earlier)))
    *number = datum_number(int_to_i64(evaluation_settle(evaluation, *number))).term;
}

const Clause *evaluate_clauses(Evaluation *evaluation, const Clauses *clauses) {
  vec_each (clause, clauses) {
    Datum datum = value_of(evaluation, clause->expr);
    if (evaluation->failed)
      return clause;
    if (clause->variable != NO_VARIABLE) {
      bindings_set(evaluation->bindings, clause->variable, datum);
      if (UNLIKELY(evaluation->speculation))
        settle_lane_number(evaluation, clauses, clause);
    } else if (!admits(evaluation, datum.term)) {
      return clause;
    }
  }
  return NULL;
}
