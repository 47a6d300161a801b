// Parses and type-checks operators.
#include "base/limits.h"
#include "language/builtin.h"
#include "language/parser.h"

typedef enum Level {
  LEVEL_NONE,
  LEVEL_OR,
  LEVEL_AND,
  LEVEL_NOT,
  LEVEL_COMPARISON,
  LEVEL_BIT_OR,
  LEVEL_BIT_XOR,
  LEVEL_BIT_AND,
  LEVEL_SHIFT,
  LEVEL_SUM,
  LEVEL_PRODUCT,
  LEVEL_UNARY,
} Level;

typedef struct Operator {
  char spelling[4];
  Level level;
  ExprOp op;
  bool swapped, negated;
} Operator;

static const Operator OPERATORS[] = {
    {"and", LEVEL_AND, .op = EXPR_AND},
    {"or", LEVEL_OR, .op = EXPR_OR},
    {"==", LEVEL_COMPARISON, .op = EXPR_EQUAL},
    {"!=", LEVEL_COMPARISON, .op = EXPR_EQUAL, .negated = true},
    {"in", LEVEL_COMPARISON, .op = EXPR_EQUAL},
    {"<", LEVEL_COMPARISON, .op = EXPR_LESS},
    {">", LEVEL_COMPARISON, .op = EXPR_LESS, .swapped = true},
    {"<=", LEVEL_COMPARISON, .op = EXPR_LESS, .swapped = true, .negated = true},
    {">=", LEVEL_COMPARISON, .op = EXPR_LESS, .negated = true},
    {"|", LEVEL_BIT_OR, .op = EXPR_BIT_OR},
    {"^", LEVEL_BIT_XOR, .op = EXPR_BIT_XOR},
    {"&", LEVEL_BIT_AND, .op = EXPR_BIT_AND},
    {"<<", LEVEL_SHIFT, .op = EXPR_SHIFT_LEFT},
    {">>", LEVEL_SHIFT, .op = EXPR_SHIFT_RIGHT},
    {"+", LEVEL_SUM, .op = EXPR_ADD},
    {"-", LEVEL_SUM, .op = EXPR_SUBTRACT},
    {"*", LEVEL_PRODUCT, .op = EXPR_MULTIPLY},
    {"/", LEVEL_PRODUCT, .op = EXPR_DIVIDE},
    {"mod", LEVEL_PRODUCT, .op = EXPR_MODULO},
};

Expr *expr_new(Parser *parser, ExprOp op, Kind kind, Str text, const Expr *const *arguments,
               uint32_t count) {
  Expr *expr = arena_alloc_uninitialized(parser->arena, sizeof *expr + count * sizeof(Expr *));
  *expr = (Expr){.op = op, .kind = kind, .argument_count = count, .size = 1, .text = text};
  for (uint32_t i = 0; i < count; i++) {
    expr->arguments[i] = arguments[i];
    expr->size += arguments[i]->size;
  }
  if (expr->size > RULE_MAX_EXPRESSION_SIZE)
    parser_fail(parser, text.data, "an expression may have at most %d parts",
                RULE_MAX_EXPRESSION_SIZE);
  return expr;
}

static _Noreturn void fail_kind(Parser *parser, const Expr *expr, const char *wanted) {
  parser_fail(parser, expr->text.data, "'%.*s' is %s, but %s is needed here", STR_ARG(expr->text),
              kind_description(expr->kind), wanted);
}

const Expr *expr_as(Parser *parser, const Expr *expr, Kind kind) {
  if (expr->kind == KIND_VALUE && kind == KIND_TYPE)
    return expr_new(parser, EXPR_TYPE_OF, KIND_TYPE, expr->text, &expr, 1);
  if (expr->kind == KIND_BITS && kind == KIND_NUMBER)
    parser_fail(parser, expr->text.data,
                "a constant has no sign: write uint(%.*s) or sint(%.*s) for its number",
                STR_ARG(expr->text), STR_ARG(expr->text));
  if (expr->kind != kind)
    fail_kind(parser, expr, kind_description(kind));
  return expr;
}

static bool is_integer(const Expr *expr) {
  return expr->kind == KIND_NUMBER || expr->kind == KIND_BITS;
}

static void require_integer(Parser *parser, const Expr *expr) {
  if (!is_integer(expr))
    fail_kind(parser, expr, "a number or a constant");
}

// Makes the two comparable, and gives their common kind.
static Kind unify(Parser *parser, const Expr *pair[2]) {
  if (is_integer(pair[0]) && is_integer(pair[1]))
    return pair[0]->kind == KIND_BITS ? KIND_BITS : pair[1]->kind;
  if (pair[1]->kind == KIND_TYPE)
    pair[0] = expr_as(parser, pair[0], KIND_TYPE);
  pair[1] = expr_as(parser, pair[1], pair[0]->kind);
  return pair[0]->kind;
}

static Kind require_both(Parser *parser, const Expr *pair[2], Kind kind) {
  pair[0] = expr_as(parser, pair[0], kind);
  pair[1] = expr_as(parser, pair[1], kind);
  return kind;
}

static Kind check_operands(Parser *parser, ExprOp op, const Expr *pair[2]) {
  switch (op) {
  case EXPR_AND:
  case EXPR_OR: return require_both(parser, pair, KIND_TRUTH);
  case EXPR_EQUAL: unify(parser, pair); return KIND_TRUTH;
  case EXPR_LESS: require_both(parser, pair, KIND_NUMBER); return KIND_TRUTH;
  case EXPR_DIVIDE:
  case EXPR_MODULO: return require_both(parser, pair, KIND_NUMBER);
  case EXPR_SHIFT_LEFT:
  case EXPR_SHIFT_RIGHT:
    if (pair[0]->kind == KIND_NUMBER)
      parser_fail(parser, pair[0]->text.data,
                  "a number has no width to shift in: write constant(TYPE, %.*s)",
                  STR_ARG(pair[0]->text));
    require_integer(parser, pair[1]);
    return expr_as(parser, pair[0], KIND_BITS)->kind;
  default:
    require_integer(parser, pair[0]);
    require_integer(parser, pair[1]);
    return unify(parser, pair);
  }
}

static const Expr *combine(Parser *parser, ExprOp op, const Expr *left, const Expr *right,
                           const char *start) {
  const Expr *pair[] = {left, right};
  Kind kind = check_operands(parser, op, pair);
  Expr *expr = expr_new(parser, op, kind, parser_text_since(parser, start), pair, 2);
  if (op == EXPR_EQUAL && pair[0]->kind == KIND_VALUE) {
    expr->op = EXPR_CALL;
    expr->builtin = &SAME_REGISTER;
  }
  return expr;
}

void parser_require_equal(Parser *parser, const Expr *a, const Expr *b, Str text) {
  Expr *equal = (Expr *)combine(parser, EXPR_EQUAL, a, b, text.data);
  equal->text = text;
  vec_push(parser->arena, &parser->form->clauses, (Clause){NO_VARIABLE, equal});
}

static const Operator *operator_at(const Parser *parser) {
  Token token = parser->lexer.token;
  if ((token.kind != TOKEN_SYMBOL && token.kind != TOKEN_WORD) || token.text.size > 3)
    return NULL;
  for (const Operator *entry = OPERATORS; entry < OPERATORS + COUNT_OF(OPERATORS); entry++)
    if (entry->spelling[0] == token.text.data[0] && str_is(token.text, entry->spelling))
      return entry;
  return NULL;
}

// choices = "(" expression { "," expression } ")"
static const Expr *parse_membership(Parser *parser, const Expr *member, const char *start) {
  const Expr *any = NULL;
  parser_expect(parser, "(");
  do {
    const Expr *equal = combine(parser, EXPR_EQUAL, member, parse_expression(parser), start);
    any = any ? combine(parser, EXPR_OR, any, equal, start) : equal;
  } while (parser_accept(parser, ","));
  parser_expect(parser, ")");
  ((Expr *)any)->text = parser_text_since(parser, start);
  return any;
}

static const Expr *parse_level(Parser *parser, Level least);

// unary = "not" comparison | ("-" | "~") unary | primary
static const Expr *parse_unary(Parser *parser) {
  const char *start = parser_position(parser);
  const Expr *operand = parse_number_literal(parser);
  if (operand)
    return operand;
  if (parser_accept(parser, "not")) {
    operand = expr_as(parser, parse_level(parser, LEVEL_NOT), KIND_TRUTH);
    return expr_new(parser, EXPR_NOT, KIND_TRUTH, parser_text_since(parser, start), &operand, 1);
  }
  bool is_negation = parser_accept(parser, "-");
  if (!is_negation && !parser_accept(parser, "~"))
    return parse_primary(parser);
  operand = parse_level(parser, LEVEL_UNARY);
  if (!is_negation || operand->kind != KIND_FLOAT)
    require_integer(parser, operand);
  return expr_new(parser, is_negation ? EXPR_NEGATE : EXPR_COMPLEMENT, operand->kind,
                  parser_text_since(parser, start), &operand, 1);
}

static void descend(Parser *parser) {
  if (++parser->depth > LIMIT_NESTING)
    parser_fail(parser, parser_position(parser), "an expression may nest at most %d deep",
                LIMIT_NESTING);
}

// binary = unary { operator binary | "in" choices }
static const Expr *parse_level(Parser *parser, Level least) {
  descend(parser);
  const char *start = parser_position(parser);
  const Expr *left = parse_unary(parser);
  for (const Operator *entry; (entry = operator_at(parser)) && entry->level >= least;) {
    if (str_is(parser_take(parser), "in")) {
      left = parse_membership(parser, left, start);
      continue;
    }
    const Expr *right = parse_level(parser, entry->level + 1);
    if (entry->swapped)
      SWAP(left, right);
    left = combine(parser, entry->op, left, right, start);
    if (entry->negated)
      left = expr_new(parser, EXPR_NOT, KIND_TRUTH, left->text, &left, 1);
  }
  parser->depth--;
  return left;
}

// expression = binary [ "?" expression ":" expression ]
const Expr *parse_expression(Parser *parser) {
  const char *start = parser_position(parser);
  const Expr *parts[3] = {parse_level(parser, LEVEL_OR)};
  if (!parser_accept(parser, "?"))
    return parts[0];
  descend(parser);
  expr_as(parser, parts[0], KIND_TRUTH);
  parts[1] = parse_expression(parser);
  parser_expect(parser, ":");
  parts[2] = parse_expression(parser);
  parser->depth--;
  Kind kind = unify(parser, parts + 1);
  if (parts[1]->kind != parts[2]->kind)
    fail_kind(parser, parts[2], kind_description(parts[1]->kind));
  return expr_new(parser, EXPR_CHOICE, kind, parser_text_since(parser, start), parts, 3);
}

static void add_conjuncts(Parser *parser, const Expr *condition, Clauses *clauses) {
  // The conjuncts of a definition stay together, so that a guard is reported as the rule has it.
  if (condition->op == EXPR_AND && !condition->is_abbreviated) {
    add_conjuncts(parser, condition->arguments[0], clauses);
    add_conjuncts(parser, condition->arguments[1], clauses);
  } else {
    vec_push(parser->arena, clauses, (Clause){NO_VARIABLE, condition});
  }
}

void parse_condition(Parser *parser, Clauses *clauses) {
  const Expr *condition = parse_expression(parser);
  if (parser_at(parser, "="))
    parser_fail_expecting(parser, "'=='");
  parser_check_line_end(parser, "an operator");
  add_conjuncts(parser, expr_as(parser, condition, KIND_TRUTH), clauses);
}

// binding = (NAME | %name) "=" expression
Clause parse_binding(Parser *parser, bool is_list) {
  bool is_register = parser_at_kind(parser, TOKEN_VALUE);
  if (!is_register && !parser_at_capital_name(parser))
    parser_fail_expecting(parser, "a capital name or a register");
  Str name = parser_take(parser);
  parser_expect(parser, "=");
  const Expr *expr = parse_expression(parser);
  if (is_register || expr->kind == KIND_VALUE)
    expr = expr_as(parser, expr, is_register ? KIND_VALUE : KIND_TYPE);
  return (Clause){parser_add_variable(parser, name, expr->kind, is_list), expr};
}
