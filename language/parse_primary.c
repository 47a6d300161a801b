// Parses primary expressions: variables, calls and repetitions.
#include "base/suggest.h"
#include "language/builtin.h"
#include "language/parser.h"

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
  *repetition = (Repetition){.is_nested = parser->repetition};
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

// quantifier = ("all" | "any" | "greatest") repetition "(" expression ")"
static const Expr *parse_quantifier(Parser *parser, Str word) {
  bool is_any = str_is(word, "any");
  Kind kind = str_is(word, "greatest") ? KIND_NUMBER : KIND_TRUTH;
  Repetition repetition, *outer = parser_begin_repetition(parser, &repetition);
  parser_expect(parser, "(");
  const Expr *body = expr_as(parser, parse_expression(parser), kind);
  parser_expect(parser, ")");
  const Expr *parts[] = {is_any ? negation(parser, body) : body,
                         parser_end_repetition(parser, outer, word.data)};
  const Expr *whole = expr_new(parser, kind == KIND_NUMBER ? EXPR_GREATEST : EXPR_ALL, kind,
                               parser_text_since(parser, word.data), parts, 2);
  return is_any ? negation(parser, whole) : whole;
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

// intrinsic = "intrinsic" "(" (@name | expression) ")"
static const Expr *parse_intrinsic(Parser *parser) {
  parser_expect(parser, "(");
  const Expr *expr = parser_at(parser, "@")
                         ? parse_intrinsic_name(parser)
                         : expr_as(parser, parse_expression(parser), KIND_INTRINSIC);
  parser_expect(parser, ")");
  return expr;
}

// Its value tells one word from another, for a proof.
static uint32_t parse_word_argument(Parser *parser, const Expr **argument) {
  parser_expect(parser, "(");
  Str word = parser_take_until(parser, ")", "a name");
  *argument =
      integer_literal(parser, KIND_NUMBER, word.data, int_small(INT_WORD_BITS, str_hash(word)));
  parser_expect(parser, ")");
  return 1;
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
  if ((parameter == 'i' || parameter == 'w') && argument->kind == KIND_NUMBER)
    return argument;
  if (parameter == 'c' && (argument->kind == KIND_FLOAT || argument->kind == KIND_PREDICATE))
    return argument;
  const char *letter = strchr(KIND_LETTERS, parameter);
  return expr_as(parser, argument, letter ? (Kind)(letter - KIND_LETTERS) : KIND_BITS);
}

static const Expr *parse_call(Parser *parser, Str name, const Builtin *builtin) {
  const Expr *arguments[RULE_MAX_ARGUMENTS];
  uint32_t count = builtin->parameters[0] == 'w' ? parse_word_argument(parser, arguments)
                                                 : parse_arguments(parser, arguments);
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
  parser->lexer = lexer_start(str_between(definition->body, str_end(definition->source->text)));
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

static const Expr *parse_index(Parser *parser, Str word) {
  ExprOp op = str_is(word, "index")        ? EXPR_INDEX
              : str_is(word, "line_index") ? EXPR_LINE_INDEX
                                           : EXPR_OUTER_INDEX;
  if (!parser->repetition)
    parser_fail(parser, word.data, "'%.*s' has a meaning only in each, all or any", STR_ARG(word));
  if (op == EXPR_OUTER_INDEX && !parser->repetition->is_nested)
    parser_fail(parser, word.data, "'outer_index' needs one repetition inside another");
  return expr_new(parser, op, KIND_NUMBER, word, NULL, 0);
}

static const Builtin *find_target_function(const Parser *parser, Str name) {
  const Builtin *builtin = parser->target ? target_hooks(parser->target)->rule_functions : NULL;
  for (; builtin && builtin->usage; builtin++)
    if (str_equal(builtin_name(builtin), name))
      return builtin;
  return NULL;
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
  if (str_is(word, "intrinsic"))
    return parse_intrinsic(parser);
  if (str_is(word, "flags"))
    return parse_flags_of(parser, word);
  if (str_is_among(word, "all any greatest"))
    return parse_quantifier(parser, word);
  if (str_is(word, "count"))
    return parse_count(parser, word);
  if (str_is(word, "true") || str_is(word, "false"))
    return integer_literal(parser, KIND_TRUTH, word.data, int_small(1, str_is(word, "true")));
  if (str_is_among(word, "index outer_index line_index"))
    return parse_index(parser, word);
  if (find_target_function(parser, word))
    return parse_call(parser, word, find_target_function(parser, word));
  if (bank_named(parser, word))
    return bank_named(parser, word);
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
