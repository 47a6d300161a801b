// Tokens, errors and variables, for the rest of the rule parser.
#include "language/parser.h"

void parser_fail(Parser *parser, const char *at, const char *format, ...) {
  const Expansion *expansion = parser->expansion;
  const Source *source = parser->source;
  if (expansion && (at < source->text.data || at > str_end(source->text)))
    source = expansion->definition->source;
  bool is_within = at >= source->text.data && at <= str_end(source->text);
  Location location = is_within ? location_of(source, at) : (Location){source, NO_OFFSET};
  va_list arguments;
  va_start(arguments, format);
  diag_vadd(parser->diags, SEVERITY_ERROR, location, format, arguments);
  va_end(arguments);
  if (expansion)
    diag_note(parser->diags, expansion->use, "the definition is used here");
  longjmp(parser->on_error, 1);
}

void parser_fail_expecting(Parser *parser, const char *what) {
  Token token = parser->lexer.token;
  if (parser_at_line_end(parser))
    parser_fail(parser, parser->lexer.previous_end, "expected %s", what);
  const char *advice = parser_advice(parser);
  if (advice)
    parser_fail(parser, token.text.data, "expected %s; %s", what, advice);
  if (token.kind == TOKEN_INVALID)
    parser_fail(parser, token.text.data, "expected %s; this character has no meaning here", what);
  parser_fail(parser, token.text.data, "expected %s, not '%.*s'", what, STR_ARG(token.text));
}

void parser_expect(Parser *parser, const char *text) {
  if (!parser_accept(parser, text))
    parser_fail_expecting(parser, str_format(parser->arena, "'%s'", text).data);
}

Str parser_expect_kind(Parser *parser, TokenKind kind, const char *what) {
  if (!parser_at_kind(parser, kind))
    parser_fail_expecting(parser, what);
  return parser_take(parser);
}

void parser_expect_line_end(Parser *parser) {
  if (!parser_at_kind(parser, TOKEN_END))
    parser_expect_kind(parser, TOKEN_NEWLINE, "the end of the line");
}

void parser_check_line_end(Parser *parser, const char *otherwise) {
  if (!parser_at_line_end(parser))
    parser_fail_expecting(parser,
                          str_format(parser->arena, "%s or the end of the line", otherwise).data);
}

Str parser_take_until(Parser *parser, const char *end, const char *what) {
  const char *start = parser_position(parser);
  while (!parser_at(parser, end) && !parser_at_line_end(parser))
    parser_take(parser);
  if (parser_position(parser) == start)
    parser_fail_expecting(parser, what);
  return parser_text_since(parser, start);
}

bool parser_at_capital_name(const Parser *parser) {
  Str text = parser->lexer.token.text;
  return parser_at_kind(parser, TOKEN_WORD) && char_is_upper(text.data[0]) &&
         !str_starts_with(text, "G_") && !str_is(text, "COPY");
}

// Names are short, and most often differ at the end.
static bool is_same_name(Str a, Str b) {
  return a.size == b.size && (!a.size || a.data[a.size - 1] == b.data[b.size - 1]) &&
         str_equal(a, b);
}

uint8_t parser_find_variable(const Parser *parser, Str name) {
  for (uint32_t i = parser->form->variables.count; i-- > 0;)
    if (is_same_name(parser->variables[i].name, name) && !(parser->out_of_scope >> i & 1))
      return (uint8_t)i;
  for (uint32_t i = 0; i < parser->reading.optional_count; i++)
    if (name.size && str_equal(parser->reading.aliases[i].name, name))
      return parser->reading.aliases[i].variable;
  return NO_VARIABLE;
}

uint8_t parser_add_variable(Parser *parser, Str name, Kind kind, bool is_list) {
  uint32_t number = parser->form->variables.count;
  if (name.size && parser_find_variable(parser, name) != NO_VARIABLE)
    parser_fail(parser, name.data, "'%.*s' is already defined", STR_ARG(name));
  if (number == RULE_MAX_VARIABLES)
    parser_fail(parser, name.size ? name.data : parser_position(parser),
                "a rule may have at most %d names and constant operands", RULE_MAX_VARIABLES);
  parser->variables[number] = (Variable){
      .name = name, .kind = kind, .is_list = is_list, .loop = NO_VARIABLE, .line = NO_VARIABLE};
  parser->form->variables.count++;
  return (uint8_t)number;
}

const char *kind_description(Kind kind) {
  static const char *const DESCRIPTIONS[] = {
      [KIND_TRUTH] = "a condition",    [KIND_NUMBER] = "a number",
      [KIND_BITS] = "a constant",      [KIND_FLOAT] = "a float constant",
      [KIND_TYPE] = "a type",          [KIND_VALUE] = "a register",
      [KIND_OPCODE] = "an opcode",     [KIND_PREDICATE] = "a predicate",
      [KIND_BANK] = "a register bank", [KIND_INTRINSIC] = "an intrinsic",
  };
  return DESCRIPTIONS[kind];
}
