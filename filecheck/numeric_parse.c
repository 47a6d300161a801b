#include "filecheck/numeric_parse.h"

#include "base/limits.h"

#define FAIL(parser, at, ...)                                                                      \
  message_spaced_error(&(parser)->session->printer, (parser)->source, at, __VA_ARGS__)
#define MISSING_OPERAND "missing operand in expression"
#define BAD_SPECIFICATION "invalid matching format specification in expression"

typedef struct Subexpression {
  Str text; // as LLVM quotes it in a conflict of formats
  NumberFormat format;
  bool conflicting;
} Subexpression;

typedef struct Conflict {
  const char *at;
  Subexpression left, right;
} Conflict;

typedef struct Parser {
  Session *session;
  Text *source;
  Str rest;
  uint32_t line, depth;
  bool legacy;
  bool may_be_constraint;  // nothing has been read that could not be a misspelt "=="
  VEC(Conflict) conflicts; // errors only if no format is given
} Parser;

static bool same_format(NumberFormat a, NumberFormat b) {
  return a.conversion == b.conversion && a.precision == b.precision && a.hex_prefix == b.hex_prefix;
}

static void skip(Parser *parser) { parser->rest = skip_blanks(parser->rest); }

static bool sees(const Parser *parser, const char *text) {
  return str_starts_with(parser->rest, text);
}

static void emit(Parser *parser, Term term) {
  vec_push(&parser->session->arena, &parser->session->terms, term);
}

// Replaces *left by the result of the operation.
static void combine(Parser *parser, TermKind kind, Str text, Subexpression *left,
                    Subexpression right) {
  emit(parser, (Term){.kind = kind});
  bool conflicting = left->conflicting || right.conflicting;
  if (!conflicting && left->format.conversion && right.format.conversion &&
      !same_format(left->format, right.format)) {
    vec_push(&parser->session->arena, &parser->conflicts, (Conflict){text.data, *left, right});
    conflicting = true;
  }
  *left = (Subexpression){text, left->format.conversion ? left->format : right.format, conflicting};
}

static bool parse_literal(Parser *parser, bool may_be_constraint, Subexpression *result) {
  const char *start = parser->rest.data;
  Term literal = {TERM_LITERAL, .negative = str_consume(&parser->rest, "-")};
  literal.radix = parser->legacy ? 10 : number_take_radix(&parser->rest);
  bool has_more = parser->rest.size > 0;
  literal.text = number_take_digits(&parser->rest, literal.radix);
  // LLVM reads a radix prefix that no digit follows as zero, except at the very end.
  if (!literal.text.size && (literal.radix == 10 || !has_more))
    return FAIL(parser, start, "invalid %soperand format",
                may_be_constraint ? "matching constraint or " : "");
  emit(parser, literal);
  *result = (Subexpression){.text = str_between(start, parser->rest.data)};
  return true;
}

static bool use_variable(Parser *parser, Str name, Subexpression *result) {
  *result = (Subexpression){name, .format.conversion = 'u'};
  if (str_is(name, "@LINE")) {
    emit(parser, (Term){TERM_LINE, .text = name});
    return true;
  }
  if (name.data[0] == '@')
    return FAIL(parser, name.data, "invalid pseudo numeric variable '%.*s'", STR_ARG(name));
  Variable *variable = variable_named(&parser->session->variables, name);
  if (!variable->declared_as_number)
    variable->format = result->format;
  else if (parser->line && variable->number_line == parser->line)
    return FAIL(parser, name.data,
                "numeric variable '%.*s' defined earlier in the same CHECK directive",
                STR_ARG(name));
  variable->declared_as_number = true;
  variable->used_by = parser->session->pattern_count;
  result->format = variable->format;
  emit(parser, (Term){TERM_VARIABLE, .text = name, .variable = variable});
  return true;
}

static bool parse_operand(Parser *parser, Subexpression *result);

// operation = ("+" | "-") operand
static bool parse_operation(Parser *parser, const char *start, Subexpression *left) {
  TermKind kind = sees(parser, "+") ? TERM_ADD : TERM_SUBTRACT;
  if (!str_consume(&parser->rest, kind == TERM_ADD ? "+" : "-"))
    return FAIL(parser, parser->rest.data, "unsupported operation '%c'", parser->rest.data[0]);
  skip(parser);
  if (!parser->rest.size)
    return FAIL(parser, parser->rest.data, MISSING_OPERAND);
  Subexpression right;
  if (!(parser->legacy ? parse_literal(parser, false, &right) : parse_operand(parser, &right)))
    return false;
  combine(parser, kind, str_between(start, parser->rest.data), left, right);
  return true;
}

// nested = "(" operand operation* ")"
static bool parse_nested(Parser *parser, Subexpression *result) {
  parser->rest = skip_blanks(str_drop(parser->rest, 1));
  if (!parser->rest.size)
    return FAIL(parser, parser->rest.data, MISSING_OPERAND);
  if (!parse_operand(parser, result))
    return false;
  for (skip(parser); parser->rest.size && !sees(parser, ")"); skip(parser))
    if (!parse_operation(parser, parser->rest.data, result))
      return false;
  return str_consume(&parser->rest, ")") ||
         FAIL(parser, parser->rest.data, "missing ')' at end of nested expression");
}

// argument = operand operation*
static bool parse_argument(Parser *parser, Subexpression *result) {
  const char *start = parser->rest.data;
  if (sees(parser, ","))
    return FAIL(parser, start, "missing argument");
  if (!parse_operand(parser, result))
    return false;
  for (skip(parser); parser->rest.size && !sees(parser, ",") && !sees(parser, ")"); skip(parser))
    if (!parse_operation(parser, start, result))
      return false;
  return true;
}

static bool find_function(Str name, TermKind *kind) {
  static const char NAMES[][4] = {
      [TERM_ADD] = "add",    [TERM_SUBTRACT] = "sub", [TERM_MULTIPLY] = "mul",
      [TERM_DIVIDE] = "div", [TERM_MAXIMUM] = "max",  [TERM_MINIMUM] = "min"};
  for (*kind = TERM_ADD; *kind < COUNT_OF(NAMES); ++*kind)
    if (str_is(name, NAMES[*kind]))
      return true;
  return false;
}

// call = name "(" argument "," argument ")"
static bool parse_call(Parser *parser, Str name, Subexpression *result) {
  TermKind kind;
  if (!find_function(name, &kind))
    return FAIL(parser, name.data, "call to undefined function '%.*s'", STR_ARG(name));
  parser->rest = skip_blanks(str_drop(skip_blanks(parser->rest), 1));
  Subexpression second = {0};
  unsigned count = 0;
  while (parser->rest.size && !sees(parser, ")")) {
    if (!parse_argument(parser, count++ ? &second : result))
      return false;
    if (!str_consume(&parser->rest, ","))
      break;
    skip(parser);
    if (sees(parser, ")"))
      return FAIL(parser, parser->rest.data, "missing argument");
  }
  if (!str_consume(&parser->rest, ")"))
    return FAIL(parser, parser->rest.data, "missing ')' at end of call expression");
  if (count != 2)
    return FAIL(parser, name.data, "function '%.*s' takes 2 arguments but %u given", STR_ARG(name),
                count);
  combine(parser, kind, parser->rest, result, second);
  return true;
}

// operand = nested | call | name | literal
static bool parse_operand(Parser *parser, Subexpression *result) {
  bool may_be_constraint = parser->may_be_constraint;
  parser->may_be_constraint = false;
  if (parser->depth > LIMIT_NESTING) {
    parser->session->stopped = FILECHECK_ERROR;
    return FAIL(parser, parser->rest.data, "expression nested too deeply");
  }
  NameResult parsed = {0};
  if (!sees(parser, "(")) {
    parsed = variable_parse_name(&parser->rest);
    if (parsed.error)
      return parse_literal(parser, may_be_constraint, result);
    if (!str_starts_with(skip_blanks(parser->rest), "("))
      return use_variable(parser, parsed.name, result);
    if (parser->legacy)
      return FAIL(parser, parsed.name.data, "unexpected function call");
  }
  parser->depth++;
  bool valid =
      parsed.name.size ? parse_call(parser, parsed.name, result) : parse_nested(parser, result);
  parser->depth--;
  return valid;
}

// expression = ["=="] [operand operation*]
static bool parse_expression(Parser *parser, Subexpression *result) {
  skip(parser);
  parser->may_be_constraint = !str_consume(&parser->rest, "==");
  parser->rest = drop_trailing_blanks(skip_blanks(parser->rest));
  const char *start = parser->rest.data;
  if (!parser->rest.size)
    return parser->may_be_constraint ||
           FAIL(parser, start, "empty numeric expression should not have a constraint");
  if (!parse_operand(parser, result))
    return false;
  while (parser->rest.size) {
    skip(parser);
    if (!parse_operation(parser, start, result))
      return false;
    if (parser->legacy && parser->rest.size)
      return FAIL(parser, parser->rest.data, "unexpected characters at end of expression '%.*s'",
                  STR_ARG(parser->rest));
  }
  return true;
}

// format = "%" ["#"] ["." precision] ["u" | "d" | "x" | "X"]
static bool parse_format(Parser *parser, Str text, NumberFormat *format) {
  text = drop_trailing_blanks(skip_blanks(text));
  if (!str_consume(&text, "%"))
    return FAIL(parser, text.data, BAD_SPECIFICATION);
  const char *flag = text.data;
  format->hex_prefix = str_consume(&text, "#");
  if (str_consume(&text, ".")) {
    Str digits = number_take_digits(&text, 10);
    uint64_t precision = 0;
    if (!str_to_u64(digits, &precision) || precision > UINT16_MAX)
      return FAIL(parser, digits.data, "invalid precision in format specifier");
    format->precision = precision;
  }
  if (text.size) {
    format->conversion = text.data[0];
    if (!str_find(STR("udxX"), str_take(text, 1)))
      return FAIL(parser, text.data, "invalid format specifier in expression");
  }
  if (format->hex_prefix && fold_case(format->conversion) != 'x')
    return FAIL(parser, flag, "alternate form only supported for hex values");
  text = skip_blanks(str_drop(text, 1));
  return !text.size || FAIL(parser, text.data, BAD_SPECIFICATION);
}

static bool infer_format(Parser *parser, Subexpression whole, NumberFormat *format) {
  vec_each (conflict, &parser->conflicts) {
    FAIL(parser, conflict->at,
         "implicit format conflict between '%.*s' (%%%c) and '%.*s' (%%%c), need an explicit "
         "format specifier",
         STR_ARG(conflict->left.text), conflict->left.format.conversion,
         STR_ARG(conflict->right.text), conflict->right.format.conversion);
  }
  if (whole.format.conversion)
    *format = whole.format;
  else
    format->conversion = 'u';
  return !whole.conflicting;
}

static bool parse_definition(Parser *parser, Str text, NumericBlock *block) {
  text = skip_blanks(text);
  NameResult parsed = variable_parse_name(&text);
  Str name = parsed.name;
  if (parsed.error)
    return FAIL(parser, name.data, "%s", parsed.error);
  if (name.data[0] == '@')
    return FAIL(parser, name.data, "definition of pseudo numeric variable unsupported");
  Variable *variable = block->defined = variable_named(&parser->session->variables, name);
  if (variable->declared_as_string)
    return FAIL(parser, name.data, "string variable with name '%.*s' already exists",
                STR_ARG(name));
  text = skip_blanks(text);
  if (text.size)
    return FAIL(parser, text.data, "unexpected characters after numeric variable name");
  if (variable->declared_as_number)
    return same_format(variable->format, block->expression.format) ||
           FAIL(parser, text.data, "format different from previous variable definition");
  variable->format = block->expression.format;
  variable->number_line = parser->line;
  return true;
}

bool numeric_parse_block(Session *session, Text *source, Str text, uint32_t line, bool legacy,
                         NumericBlock *block) {
  Parser parser = {session, source, text, line, .legacy = legacy};
  *block = (NumericBlock){0};
  session->terms.count = 0;
  NumberFormat *format = &block->expression.format;
  const char *comma = str_find(text, STR(","));
  if (comma && !str_contains(str_between(text.data, comma), "(")) {
    if (!parse_format(&parser, str_between(text.data, comma), format))
      return false;
    parser.rest = str_between(comma + 1, str_end(text));
  }
  const char *definition = parser.rest.data, *colon = str_find(parser.rest, STR(":"));
  if (colon)
    parser.rest = str_between(colon + 1, str_end(text));
  Subexpression whole = {0};
  if (!parse_expression(&parser, &whole) ||
      (!format->conversion && !infer_format(&parser, whole, format)))
    return false;
  uint32_t count = session->terms.count;
  if (count)
    block->expression.terms = (Terms){
        arena_copy(&session->arena, session->terms.items, count * sizeof(Term)), count, count};
  return !colon || parse_definition(&parser, str_between(definition, colon), block);
}
