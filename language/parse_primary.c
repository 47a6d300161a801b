// Parses primary expressions: literals, variables, calls and repetitions.
#include "base/limits.h"
#include "base/suggest.h"
#include "language/builtin.h"
#include "language/parser.h"

enum { LONGEST_LITERAL = 256 };

static Expr *literal(Parser *parser, Kind kind, const char *start) {
  return expr_new(parser, EXPR_LITERAL, kind, parser_text_since(parser, start), NULL, 0);
}

const Expr *integer_literal(Parser *parser, Kind kind, const char *start, Int value) {
  Expr *expr = literal(parser, kind, start);
  expr->integer = value;
  return expr;
}

static Int read_integer(Parser *parser, Str text, bool is_negative) {
  Str digits = text;
  unsigned base = str_consume(&digits, "0x") ? 16 : 10;
  uint64_t small;
  if (base == 10 && str_to_u64(digits, &small) && small <= INT64_MAX)
    return int_small(INT_WORD_BITS, is_negative ? -small : small);
  Int value;
  if (!int_parse(parser->arena, digits.data, digits.size, base, 0, &value, NULL))
    parser_fail(parser, text.data, "'%.*s' is not a number", STR_ARG(text));
  value = int_zext(parser->arena, value, MAX(value.width + 1, (uint32_t)INT_WORD_BITS));
  return is_negative ? int_neg(parser->arena, value) : value;
}

// number = ["-"] (DIGITS | "0x" HEX_DIGITS | DIGITS "." DIGITS [EXPONENT])
const Expr *parse_number_literal(Parser *parser) {
  const char *start = parser_position(parser);
  bool is_negative = *start == '-' && char_is_digit(start[1]) && parser_accept(parser, "-");
  bool is_float = parser_at_kind(parser, TOKEN_FLOAT);
  if (!is_float && !parser_at_kind(parser, TOKEN_NUMBER))
    return NULL;
  Str text = parser_take(parser);
  if (text.size > LONGEST_LITERAL)
    parser_fail(parser, start, "a number may have at most %d digits", LONGEST_LITERAL);
  if (!is_float)
    return integer_literal(parser, KIND_NUMBER, start, read_integer(parser, text, is_negative));
  Int bits;
  text = parser_text_since(parser, start);
  if (float_parse(parser->arena, FLOAT_DOUBLE, text.data, text.size, &bits) != FLOAT_LITERAL_OK)
    parser_fail(parser, start, "'%.*s' is not a number", STR_ARG(text));
  return integer_literal(parser, KIND_FLOAT, start, bits);
}

static Type accept_scalar_type(Parser *parser) {
  Str text = parser->lexer.token.text, digits = text;
  TypeKind kind = str_consume(&digits, "s")    ? TYPE_SCALAR
                  : str_consume(&digits, "i")  ? TYPE_INTEGER
                  : str_consume(&digits, "f")  ? TYPE_FLOAT
                  : str_consume(&digits, "bf") ? TYPE_BFLOAT
                                               : TYPE_NONE;
  uint64_t bits;
  if (kind == TYPE_NONE || !str_to_u64(digits, &bits))
    return NO_TYPE;
  if (bits == 0 || bits > LIMIT_INTEGER_BITS)
    parser_fail(parser, text.data, "a type has from 1 to %d bits", LIMIT_INTEGER_BITS);
  parser_take(parser);
  return type_make(kind, (uint32_t)bits);
}

// type = sN | iN | fN | "bf16" | "<" NUMBER "x" type ">"
const Expr *parse_type_literal(Parser *parser) {
  const char *start = parser_position(parser);
  uint64_t lanes = 0;
  if (parser_accept(parser, "<")) {
    Str count = parser_expect_kind(parser, TOKEN_NUMBER, "a number of lanes");
    if (!str_to_u64(count, &lanes) || lanes < 2 || lanes > LIMIT_VECTOR_LANES)
      parser_fail(parser, count.data, "a vector has from 2 to %d lanes", LIMIT_VECTOR_LANES);
    parser_expect(parser, "x");
  }
  Type element = accept_scalar_type(parser);
  if (!type_is_valid(element)) {
    if (lanes)
      parser_fail_expecting(parser, "a type such as s32");
    return NULL;
  }
  if (lanes)
    parser_expect(parser, ">");
  Expr *expr = literal(parser, KIND_TYPE, start);
  expr->type = type_vector((uint32_t)lanes, element);
  return expr;
}

static const Expr *parse_float_type_name(Parser *parser) {
  const char *start = parser_position(parser);
  uint32_t bits = parser_accept(parser, "half")     ? 16
                  : parser_accept(parser, "float")  ? 32
                  : parser_accept(parser, "double") ? 64
                                                    : 0;
  if (!bits)
    return NULL;
  Expr *expr = literal(parser, KIND_TYPE, start);
  expr->type = type_make(TYPE_SCALAR, bits);
  return expr;
}

// Whatever its type, such a float is held as the double of the same value.
static const Expr *parse_hex_float(Parser *parser, Type type) {
  Str text = parser_take(parser);
  FloatFormat format = type_float_format(type);
  Int bits;
  if (float_parse(parser->arena, format, text.data, text.size, &bits) != FLOAT_LITERAL_OK)
    parser_fail(parser, text.data, "'%.*s' is not a float of %u bits", STR_ARG(text), type.bits);
  return integer_literal(
      parser, KIND_FLOAT, text.data,
      float_convert(parser->arena, format, FLOAT_DOUBLE, bits, ROUND_NEAREST_EVEN));
}

// typed_constant = type ["true" | "false"] | ("half" | "float" | "double") ["0x" HEX_DIGITS]
const Expr *parse_typed_constant(Parser *parser, const Expr **value) {
  const Expr *float_type = parse_float_type_name(parser);
  const Expr *type = float_type ? float_type : parse_type_literal(parser);
  const char *start = parser_position(parser);
  *value = NULL;
  if (float_type && str_starts_with(parser->lexer.token.text, "0x"))
    *value = parse_hex_float(parser, type->type);
  else if (type && (parser_accept(parser, "true") || parser_accept(parser, "false")))
    *value = integer_literal(parser, KIND_NUMBER, start,
                             int_small(INT_WORD_BITS, *start == 't' ? UINT64_MAX : 0));
  return type;
}

static _Noreturn void fail_opcode(Parser *parser, Str name) {
  uint32_t opcode;
  for (size_t i = 0; target_built_in(i); i++)
    if (target_find_opcode(target_built_in(i), name, &opcode))
      parser_fail(parser, name.data, "'%.*s' needs the line 'target %s' at the top of the file",
                  STR_ARG(name), target_name(target_built_in(i)).data);
  Suggestion suggestion = {.typed = name};
  uint32_t end = parser->target ? target_opcode_count(parser->target) : OPCODE_TARGET_FIRST;
  for (opcode = OPCODE_GENERIC_FIRST; opcode < end; opcode++)
    suggestion_offer(&suggestion, str_from(target_opcode_info(parser->target, opcode)->name));
  parser_fail(parser, name.data, "unknown opcode '%.*s'%s", STR_ARG(name),
              suggestion_hint(&suggestion, parser->arena));
}

const Expr *parse_opcode_literal(Parser *parser) {
  Str name = parser->lexer.token.text;
  if (!str_starts_with(name, "G_") && !str_is(name, "COPY"))
    return NULL;
  Opcode opcode;
  if (!(parser->target ? target_find_opcode(parser->target, name, &opcode)
                       : opcode_find(name.data, name.size, &opcode)))
    fail_opcode(parser, name);
  if (opcode_is_target(opcode) && parser->form)
    parser->form->target_opcode = opcode;
  parser_take(parser);
  Expr *expr = literal(parser, KIND_OPCODE, name.data);
  expr->opcode = opcode;
  return expr;
}

const Expr *parse_predicate_name(Parser *parser, bool is_float) {
  Str name = parser->lexer.token.text;
  Predicate predicate;
  if (!predicate_find(name.data, name.size, is_float, &predicate))
    parser_fail_expecting(parser, is_float ? "a predicate such as oeq" : "a predicate such as ult");
  parser_take(parser);
  Expr *expr = literal(parser, KIND_PREDICATE, name.data);
  expr->predicate = predicate;
  return expr;
}

static Flags flag_at(const Parser *parser) {
  Str name = parser->lexer.token.text;
  return char_is_lower(name.data[0]) ? flag_find(name.data, name.size) : 0;
}

Flags parse_flag_names(Parser *parser) {
  Flags flags = 0;
  for (Flags flag; (flag = flag_at(parser)); parser_take(parser))
    flags |= flag;
  return flags;
}

const Expr *expr_of_variable(Parser *parser, ExprOp op, uint8_t variable, Str text) {
  Kind kind = op == EXPR_COUNT ? KIND_NUMBER : parser->variables[variable].kind;
  Expr *expr = expr_new(parser, op, kind, text, NULL, 0);
  expr->variable = variable;
  expr->names_list = parser->variables[variable].is_list;
  return expr;
}

static uint8_t take_variable(Parser *parser) {
  Str name = parser->lexer.token.text;
  uint8_t variable = parser->expansion ? NO_VARIABLE : parser_find_variable(parser, name);
  if (!parser_at_kind(parser, TOKEN_VALUE) && !parser_at_capital_name(parser))
    parser_fail_expecting(parser, "a name");
  if (variable == NO_VARIABLE)
    parser_fail(parser, name.data, "'%.*s' is not defined above this point", STR_ARG(name));
  parser_take(parser);
  return variable;
}

// variable = (NAME | %name) [ "[" expression "]" ]
static const Expr *parse_variable(Parser *parser) {
  Str name = parser->lexer.token.text;
  uint8_t variable = take_variable(parser);
  if (!parser->variables[variable].is_list)
    return expr_of_variable(parser, EXPR_VARIABLE, variable, name);
  if (parser_accept(parser, "[")) {
    const Expr *index = expr_as(parser, parse_expression(parser), KIND_NUMBER);
    parser_expect(parser, "]");
    Expr *element = expr_new(parser, EXPR_ELEMENT, parser->variables[variable].kind,
                             parser_text_since(parser, name.data), &index, 1);
    element->variable = variable;
    element->names_list = true;
    return element;
  }
  if (!parser->repetition)
    parser_fail(parser, name.data, "'%.*s' is a list: index it, or use it in each, all or any",
                STR_ARG(name));
  if (!parser->repetition->count)
    parser->repetition->count = expr_of_variable(parser, EXPR_COUNT, variable, name);
  return expr_of_variable(parser, EXPR_VARIABLE, variable, name);
}

// repetition = [ "[" expression "]" ]
Repetition *parser_begin_repetition(Parser *parser, Repetition *repetition) {
  *repetition = (Repetition){0};
  if (parser_accept(parser, "[")) {
    repetition->count = expr_as(parser, parse_expression(parser), KIND_NUMBER);
    parser_expect(parser, "]");
  }
  Repetition *outer = parser->repetition;
  parser->repetition = repetition;
  return outer;
}

const Expr *parser_end_repetition(Parser *parser, Repetition *outer, const char *start) {
  const Expr *count = parser->repetition->count;
  if (!count)
    parser_fail(parser, start, "this names no list, so it needs a count in [...]");
  parser->repetition = outer;
  return count;
}

static const Expr *negation(Parser *parser, const Expr *expr) {
  return expr_new(parser, EXPR_NOT, KIND_TRUTH, expr->text, &expr, 1);
}

// quantifier = ("all" | "any") repetition "(" expression ")"
static const Expr *parse_quantifier(Parser *parser, Str word) {
  bool is_any = str_is(word, "any");
  Repetition repetition, *outer = parser_begin_repetition(parser, &repetition);
  parser_expect(parser, "(");
  const Expr *body = expr_as(parser, parse_expression(parser), KIND_TRUTH);
  parser_expect(parser, ")");
  const Expr *parts[] = {is_any ? negation(parser, body) : body,
                         parser_end_repetition(parser, outer, word.data)};
  const Expr *all =
      expr_new(parser, EXPR_ALL, KIND_TRUTH, parser_text_since(parser, word.data), parts, 2);
  return is_any ? negation(parser, all) : all;
}

// count = "count" "(" list "..." ")"
static const Expr *parse_count(Parser *parser, Str word) {
  parser_expect(parser, "(");
  const char *start = parser_position(parser);
  uint8_t list = take_variable(parser);
  if (!parser->variables[list].is_list)
    parser_fail(parser, start, "this is not a list");
  parser_expect(parser, "...");
  parser_expect(parser, ")");
  return expr_of_variable(parser, EXPR_COUNT, list, parser_text_since(parser, word.data));
}

// flags = "flags" "(" %name ")"
static const Expr *parse_flags_of(Parser *parser, Str word) {
  parser_expect(parser, "(");
  const Expr *reg = expr_as(parser, parse_expression(parser), KIND_VALUE);
  parser_expect(parser, ")");
  uint8_t line = reg->op == EXPR_VARIABLE ? parser->variables[reg->variable].line : NO_VARIABLE;
  if (line == NO_VARIABLE || parser->form->lines.items[line].each)
    parser_fail(parser, reg->text.data, "no single matched line defines this register");
  Expr *expr =
      expr_new(parser, EXPR_FLAGS, KIND_BITS, parser_text_since(parser, word.data), NULL, 0);
  expr->line = line;
  return expr;
}

// predicate = ("intpred" | "floatpred") "(" (name | expression) ")"
static const Expr *parse_predicate(Parser *parser, Str word) {
  bool is_float = str_is(word, "floatpred");
  parser_expect(parser, "(");
  Str name = parser->lexer.token.text;
  Predicate found;
  bool is_name = predicate_find(name.data, name.size, is_float, &found) ||
                 (char_is_lower(name.data[0]) && *str_end(name) == ')');
  const Expr *expr = is_name ? parse_predicate_name(parser, is_float)
                             : expr_as(parser, parse_expression(parser), KIND_PREDICATE);
  parser_expect(parser, ")");
  return expr;
}

// arguments = [ "(" [ expression { "," expression } ] ")" ]
static uint32_t parse_arguments(Parser *parser, const Expr *arguments[RULE_MAX_ARGUMENTS]) {
  uint32_t count = 0;
  if (!parser_accept(parser, "(") || parser_accept(parser, ")"))
    return 0;
  do {
    if (count == RULE_MAX_ARGUMENTS)
      parser_fail(parser, parser_position(parser), "too many arguments");
    arguments[count++] = parse_expression(parser);
  } while (parser_accept(parser, ","));
  parser_expect(parser, ")");
  return count;
}

static const Expr *as_parameter(Parser *parser, const Expr *argument, char parameter) {
  if (parameter == 'i' && argument->kind == KIND_NUMBER)
    return argument;
  if (parameter == 'c' && (argument->kind == KIND_FLOAT || argument->kind == KIND_PREDICATE))
    return argument;
  const char *letter = strchr(KIND_LETTERS, parameter);
  return expr_as(parser, argument, letter ? (Kind)(letter - KIND_LETTERS) : KIND_BITS);
}

static const Expr *parse_call(Parser *parser, Str name, const Builtin *builtin) {
  const Expr *arguments[RULE_MAX_ARGUMENTS];
  uint32_t count = parse_arguments(parser, arguments);
  size_t least = strcspn(builtin->parameters, "+");
  bool last_repeats = builtin->parameters[least] == '+';
  if (count < least || (count > least && !last_repeats))
    parser_fail(parser, name.data, "wrong number of arguments; it is %s", builtin->usage);
  for (uint32_t i = 0; i < count; i++)
    arguments[i] = as_parameter(parser, arguments[i], builtin->parameters[MIN(i, least - 1)]);
  Expr *call = expr_new(parser, EXPR_CALL, builtin->result, parser_text_since(parser, name.data),
                        arguments, count);
  call->builtin = builtin;
  return call;
}

static const Expr *expand(Parser *parser, Str name, const Definition *definition) {
  const Expr *arguments[RULE_MAX_ARGUMENTS];
  const Expansion *outer = parser->expansion;
  if (outer && definition->number >= outer->definition->number)
    parser_fail(parser, name.data, "a definition may use only earlier ones");
  if (parse_arguments(parser, arguments) != definition->parameters.count)
    parser_fail(parser, name.data, "'%.*s' takes %u arguments", STR_ARG(name),
                definition->parameters.count);
  Lexer resume = parser->lexer;
  Expansion expansion = {definition, arguments,
                         outer ? outer->use : location_of(parser->source, name.data)};
  parser->expansion = &expansion;
  parser->lexer = definition->body;
  const Expr *body = parse_expression(parser);
  parser_expect_line_end(parser);
  parser->expansion = outer;
  parser->lexer = resume;
  Expr *use = arena_copy(parser->arena, body, sizeof *body + body->argument_count * sizeof body);
  use->text = parser_text_since(parser, name.data);
  use->is_abbreviated = true;
  use->size += 1;
  return use;
}

static _Noreturn void fail_unknown_word(Parser *parser, Str word) {
  Suggestion suggestion = {.typed = word};
  for (const Builtin *const *family = BUILTIN_FAMILIES; *family; family++)
    for (const Builtin *builtin = *family; builtin->usage; builtin++)
      suggestion_offer(&suggestion, builtin_name(builtin));
  vec_each (definition, &parser->set->definitions)
    suggestion_offer(&suggestion, (*definition)->name);
  parser_fail(parser, word.data, "unknown function '%.*s'%s", STR_ARG(word),
              suggestion.best.size ? suggestion_hint(&suggestion, parser->arena)
                                   : "; 'mirlab explain functions' lists them");
}

static const Expr *parse_word(Parser *parser) {
  Str word = parser_take(parser);
  bool is_built_in =
      parser->expansion ? parser->expansion->definition->is_built_in : parser->is_built_in;
  const MapValue *found = is_built_in ? NULL : map_find(&parser->set->users_definitions, word);
  if (found || (found = map_find(&parser->set->built_in_definitions, word)))
    return expand(parser, word, found->constant);
  if ((found = map_find(&parser->set->builtin_by_name, word)))
    return parse_call(parser, word, found->constant);
  if (str_is(word, "intpred") || str_is(word, "floatpred"))
    return parse_predicate(parser, word);
  if (str_is(word, "flags"))
    return parse_flags_of(parser, word);
  if (str_is(word, "all") || str_is(word, "any"))
    return parse_quantifier(parser, word);
  if (str_is(word, "count"))
    return parse_count(parser, word);
  if (str_is(word, "true") || str_is(word, "false"))
    return integer_literal(parser, KIND_TRUTH, word.data, int_small(1, str_is(word, "true")));
  if (str_is(word, "index") || str_is(word, "line_index")) {
    if (!parser->repetition)
      parser_fail(parser, word.data, "'%.*s' has a meaning only in each, all or any",
                  STR_ARG(word));
    return expr_new(parser, str_is(word, "index") ? EXPR_INDEX : EXPR_LINE_INDEX, KIND_NUMBER, word,
                    NULL, 0);
  }
  Flags flag = flag_find(word.data, word.size);
  if (!flag && !str_is(word, "no_flags"))
    fail_unknown_word(parser, word);
  return integer_literal(parser, KIND_BITS, word.data, int_small(FLAG_BIT_COUNT, flag));
}

static const Expr *accept_parameter(Parser *parser) {
  const Expansion *expansion = parser->expansion;
  for (uint32_t i = 0; expansion && i < expansion->definition->parameters.count; i++) {
    if (str_equal(parser->lexer.token.text, expansion->definition->parameters.items[i])) {
      parser_take(parser);
      return expansion->arguments[i];
    }
  }
  return NULL;
}

// primary = "(" expression ")" | variable | type | opcode | flag | name arguments | ...
const Expr *parse_primary(Parser *parser) {
  const Expr *expr = accept_parameter(parser);
  if (expr)
    return expr;
  if (parser_accept(parser, "(")) {
    expr = parse_expression(parser);
    parser_expect(parser, ")");
    return expr;
  }
  if (parser_at_kind(parser, TOKEN_VALUE) || parser_at_capital_name(parser))
    return parse_variable(parser);
  if ((expr = parse_opcode_literal(parser)) || (expr = parse_type_literal(parser)))
    return expr;
  if (!parser_at_kind(parser, TOKEN_WORD))
    parser_fail_expecting(parser, "an expression");
  return parse_word(parser);
}
