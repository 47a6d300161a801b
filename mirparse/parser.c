// What every part of the parser uses: moving through tokens, errors, numbers and number tables.
#include "mirparse/parser.h"

void parser_resume(Parser *parser, const char *at) { lex(at, parser->end, &parser->token); }

void parser_start(Parser *parser, const char *start, const char *end) {
  parser->base = parser->module->source->text.data;
  parser->base_offset = 0;
  parser->end = end;
  parser_resume(parser, start);
}

void parser_start_on_field(Parser *parser, const Field *field) {
  Str text = str_copy(parser->arena, field->text);
  parser->base = text.data;
  parser->base_offset = field->offset + field->is_quoted;
  parser->end = str_end(text);
  parser_resume(parser, text.data);
}

#define RECORD_ERROR(offset)                                                                       \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  parser->error = str_vformat(parser->scratch, format, arguments);                                 \
  parser->error_offset = (offset);                                                                 \
  parser->note = (Str){0};                                                                         \
  va_end(arguments)

bool fail(Parser *parser, const char *format, ...) {
  RECORD_ERROR(token_offset(parser));
  return false;
}

bool fail_at(Parser *parser, uint32_t offset, const char *format, ...) {
  RECORD_ERROR(offset);
  return false;
}

uint32_t function_offset(const Parser *parser) {
  return parser->options->as_llc ? NO_OFFSET : parser->function->offset_in_source;
}

bool fail_expecting(Parser *parser, int punctuation) {
  return fail(parser, "expected '%c'", punctuation);
}

bool fail_on_u32(Parser *parser) {
  bool is_large = parser->token.overflows || parser->token.number > UINT32_MAX;
  return fail(parser,
              is_large ? "expected 32-bit integer (too large)" : "expected unsigned integer");
}

bool token_u64(Parser *parser, uint64_t *value) {
  *value = parser->token.number;
  return !parser->token.overflows || fail(parser, "expected 64-bit integer (too large)");
}

bool token_i64(const Parser *parser, int64_t *value) {
  const Token *token = &parser->token;
  bool is_negative = token->text.data[0] == '-';
  *value = (int64_t)(is_negative ? -token->number : token->number);
  return !token->overflows && token->number <= (uint64_t)INT64_MAX + is_negative;
}

Str token_name(Parser *parser) { return ir_unquote(parser->arena, parser->token.name); }

bool parse_offset(Parser *parser, int64_t *offset) {
  int sign = parser->token.kind;
  if (!accept(parser, '+') && !accept(parser, '-'))
    return true;
  if (!at_token(parser, TOKEN_INTEGER))
    return fail(parser, "expected an integer literal after '%c'", sign);
  bool is_lowest =
      sign == '-' && !parser->token.overflows && parser->token.number == (uint64_t)INT64_MAX + 1;
  if (!token_i64(parser, offset) && !is_lowest)
    return fail(parser, "expected 64-bit integer (too large)");
  if (sign == '-')
    *offset = (int64_t)(0 - (uint64_t)*offset);
  advance(parser);
  return true;
}

bool parse_alignment(Parser *parser, uint64_t *alignment) {
  if (!at_unsigned(parser))
    return fail(parser, "expected an integer literal after 'align'");
  if (!token_u64(parser, alignment))
    return false;
  advance(parser);
  return (*alignment && !(*alignment & (*alignment - 1))) ||
         fail(parser, "expected a power-of-2 literal after 'align'");
}

uint32_t *new_number_slot(Parser *parser, NumberTable *table, uint32_t number) {
  if (number < parser->dense_limit) {
    vec_resize(parser->scratch, &table->dense, MIN(number * 2 + 16, (uint32_t)parser->dense_limit));
    return &table->dense.items[number];
  }
  MapValue *slot = map_slot_number(parser->scratch, &table->sparse, number);
  if (!slot->pointer)
    slot->pointer = arena_new(parser->scratch, uint32_t);
  return slot->pointer;
}
