#include "harness/condition.h"

#include "base/buf.h"
#include "base/limits.h"
#include "harness/regex.h"

typedef struct Parser {
  Str rest;
  const Features *features;
  unsigned depth;
  bool malformed;
} Parser;

static bool accept(Parser *parser, const char *token) {
  parser->rest = str_trim_left(parser->rest);
  return !parser->malformed && str_consume(&parser->rest, token);
}

static bool matches_a_feature(Parser *parser, Str pattern) {
  Regex *regex = regex_new(pattern);
  if (!regex) {
    parser->malformed = true;
    return false;
  }
  bool found = vec_any(feature, parser->features, regex_finds(regex, *feature));
  regex_free(regex);
  return found;
}

static bool is_feature(const Parser *parser, Str name) {
  return str_is(name, "true") || vec_any(feature, parser->features, str_is(name, *feature));
}

// name := (letter | digit | one of "-+=._" | "{{" regex "}}")+
static bool parse_name(Parser *parser) {
  Str rest = parser->rest;
  Buf pattern = {0};
  buf_char(&pattern, '^');
  while (rest.size) {
    const char *close = str_starts_with(rest, "{{") ? str_find(rest, STR("}}")) : NULL;
    char next = rest.data[0];
    if (close) {
      buf_format(&pattern, "(?:%.*s)", STR_ARG(str_between(rest.data + 2, close)));
      rest = str_between(close + 2, str_end(rest));
    } else if (char_is_word(next) || (next && strchr("-+=.", next))) {
      buf_format(&pattern, char_is_word(next) ? "%c" : "\\%c", next);
      rest = str_drop(rest, 1);
    } else {
      break;
    }
  }
  buf_char(&pattern, '$');
  Str name = str_take(parser->rest, parser->rest.size - rest.size);
  parser->rest = rest;
  parser->malformed |= name.size == 0;
  bool found = str_contains(name, "{{") ? matches_a_feature(parser, buf_view(&pattern))
                                        : is_feature(parser, name);
  buf_free(&pattern);
  return found;
}

static bool parse_or(Parser *parser);

// operand := "!"* ("(" or ")" | name)
static bool parse_operand(Parser *parser) {
  bool negated = false;
  while (accept(parser, "!"))
    negated = !negated;
  if (!accept(parser, "("))
    return parse_name(parser) != negated;
  parser->malformed |= ++parser->depth > LIMIT_NESTING;
  bool value = parse_or(parser);
  parser->depth--;
  if (!accept(parser, ")"))
    parser->malformed = true;
  return value != negated;
}

// and := operand ("&&" operand)*
static bool parse_and(Parser *parser) {
  bool value = parse_operand(parser);
  while (accept(parser, "&&"))
    value &= parse_operand(parser);
  return value;
}

// or := and ("||" and)*
static bool parse_or(Parser *parser) {
  bool value = parse_and(parser);
  while (accept(parser, "||"))
    value |= parse_and(parser);
  return value;
}

bool condition_evaluate(Str text, const Features *features, bool *holds) {
  Parser parser = {.rest = text, .features = features};
  *holds = parse_or(&parser);
  return !parser.malformed && !str_trim(parser.rest).size;
}
