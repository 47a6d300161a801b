// Typed integer and floating-point operands.
#include "mirparse/parser.h"

#include "base/limits.h"

static FloatFormat format_at(const Parser *parser) {
  if (parser->token.text.size < strlen("half")) // most are integer types
    return FLOAT_NONE;
  return float_format_named(parser->token.text.data, parser->token.text.size);
}

static bool parse_integer(Parser *parser, Operand *operand) {
  Str type = parser->token.text;
  uint32_t start = token_offset(parser);
  uint64_t width;
  if (!strchr("isp", type.data[0]))
    return fail(parser, "a typed immediate operand should start with one of 'i', 's', or 'p'");
  if (!str_to_u64(str_drop(type, 1), &width))
    return fail(parser, "expected integers after 'i'/'s'/'p' type character");
  advance(parser);
  bool is_boolean = at_word(parser, "true") || at_word(parser, "false"), fits = true;
  if (!is_boolean && !at_token(parser, TOKEN_INTEGER))
    return fail(parser, "expected an integer literal");
  if (type.data[0] != 'i')
    return fail_at(parser, start, "expected type");
  if (!width || width > LIMIT_INTEGER_BITS)
    return fail_at(parser, start, "bitwidth for integer type out of range");
  if (is_boolean && width != 1)
    return fail(parser, "constant expression type mismatch: got type 'i1' but expected '%.*s'",
                STR_ARG(type));
  Str digits = parser->token.text;
  int64_t small;
  if (is_boolean) {
    operand->value = int_small(1, at_word(parser, "true"));
  } else if (width <= INT_WORD_BITS && token_i64(parser, &small)) {
    operand->value = int_small((uint32_t)width, (uint64_t)small);
    fits = small < 0 ? int_to_i64(operand->value) == small : operand->value.word == (uint64_t)small;
  } else if (digits.size > LIMIT_INTEGER_BITS ||
             !int_parse(parser->arena, digits.data, digits.size, 10, (uint32_t)width,
                        &operand->value, &fits)) {
    return fail(parser, "the integer literal is too long");
  }
  operand->kind = OPERAND_INT;
  operand->state = fits ? 0 : INT_TRUNCATED;
  advance(parser);
  return true;
}

// +inf, -qnan, and with a payload +nan(0x1) or -snan(0x1).
static bool read_special_float(Arena *arena, FloatFormat format, Str text, Int *bits) {
  uint32_t width = float_width(format);
  bool is_negative = str_consume(&text, "-"), fits = true;
  if ((!is_negative && !str_consume(&text, "+")) || format == FLOAT_PPC)
    return false;
  Str kind = str_cut(&text, '(');
  Int infinity = float_infinity(arena, format), quiet = float_default_nan(arena, format), payload;
  *bits = str_is_among(kind, "inf snan") ? infinity : quiet;
  if (str_is_among(kind, "nan snan")) {
    if (!str_consume(&text, "0x") || !str_ends_with(text, ")") ||
        !int_parse(arena, text.data, text.size - 1, 16, width, &payload, &fits) || !fits ||
        !int_ult(payload, int_xor(arena, quiet, infinity)))
      return false;
    *bits = int_or(arena, *bits, payload);
    fits = float_is_nan(format, *bits);
  } else if (!str_is_among(kind, "inf qnan") || text.size) {
    return false;
  }
  if (is_negative)
    *bits = int_or(arena, *bits, int_signed_min(arena, width));
  return fits;
}

// As llc prints one: 1.000000e-01.
static bool is_printed_decimal(Str text) {
  str_consume(&text, "-");
  return text.size >= strlen("1.000000e-01") && text.data[strlen("1.000000")] == 'e';
}

// The notations that came after LLVM 22: f0x7F800000, +inf, and a decimal number of any format,
// which is rounded.
static bool read_later_float(Parser *parser, FloatFormat format, Str text, Int *bits) {
  Arena *arena = parser->arena;
  bool fits = false;
  if (str_consume(&text, "f0x"))
    return int_parse(arena, text.data, text.size, 16, float_width(format), bits, &fits) && fits;
  if (!at_token(parser, TOKEN_FLOAT))
    return read_special_float(arena, format, text, bits);
  return (parser->has_typed_spelling || (!parser->options->as_llc && is_printed_decimal(text))) &&
         float_from_decimal(arena, format, str_copy(parser->scratch, text).data, bits);
}

// LLVM 22 reads a half or a bfloat in decimal but prints it in hexadecimal; later versions do not.
static bool keeps_decimal(const Parser *parser, FloatFormat format, Str text) {
  return (format == FLOAT_HALF || format == FLOAT_BFLOAT) && !str_starts_with(text, "0x") &&
         (parser->has_typed_spelling || !parser->options->as_llc);
}

static bool parse_float(Parser *parser, FloatFormat format, Operand *operand) {
  advance(parser);
  operand->kind = OPERAND_FLOAT;
  operand->float_format = format;
  Str text = parser->token.text;
  bool is_number = at_token(parser, TOKEN_FLOAT) || at_token(parser, TOKEN_HEX);
  FloatLiteral result = FLOAT_LITERAL_MALFORMED;
  if (is_number)
    result = float_parse(parser->arena, format, text.data, text.size, &operand->value);
  if (at_token(parser, '+') || at_token(parser, '-'))
    text.size = strcspn(text.data, ", \t;\n");
  if (result == FLOAT_LITERAL_OK ? keeps_decimal(parser, format, text)
                                 : read_later_float(parser, format, text, &operand->value))
    operand->literal = arena_copy(parser->arena, &text, sizeof text);
  else if (!is_number)
    return fail(parser, "expected a floating point literal");
  else if (result == FLOAT_LITERAL_WRONG_TYPE)
    return fail(parser, "floating point constant does not have type '%s'", float_name(format));
  else if (result != FLOAT_LITERAL_OK)
    return fail(parser, "floating point constant invalid for type");
  parser_resume(parser, str_end(text));
  return true;
}

bool at_literal(const Parser *parser) {
  const char *word = parser->token.text.data;
  return at_token(parser, TOKEN_WORD) &&
         ((word[0] == 'i' && char_is_digit(word[1])) || format_at(parser) != FLOAT_NONE);
}

bool parse_literal(Parser *parser, Operand *operand) {
  FloatFormat format = parser->token.text.data[0] == 'i' ? FLOAT_NONE : format_at(parser);
  return format == FLOAT_NONE ? parse_integer(parser, operand)
                              : parse_float(parser, format, operand);
}
