// Parses literals: numbers, types, opcodes, banks, intrinsics, predicates and flags.
#include "base/limits.h"
#include "base/suggest.h"
#include "language/evaluate.h"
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
  if ((opcode_is_target(opcode) || opcode == G_INTRINSIC) && parser->form)
    parser->form->target_opcode = opcode;
  parser_take(parser);
  Expr *expr = literal(parser, KIND_OPCODE, name.data);
  expr->opcode = opcode;
  return expr;
}

static const Expr *identifier_literal(Parser *parser, Kind kind, Str name, uint32_t number) {
  return integer_literal(parser, kind, name.data, term_int(datum_identifier(number).term));
}

const Expr *bank_named(Parser *parser, Str name) {
  RegBank bank = parser->target ? target_find_bank(parser->target, name) : REG_BANK_NONE;
  return bank == REG_BANK_NONE ? NULL : identifier_literal(parser, KIND_BANK, name, bank);
}

const Expr *parse_intrinsic_name(Parser *parser) {
  if (!parser_at(parser, "@"))
    parser_fail_expecting(parser, "a name such as @llvm.sin");
  Str name = parser_take_until(parser, ")", "a name");
  if (!parser->target)
    parser_fail(parser, name.data,
                "an intrinsic needs a line 'target NAME' at the top of the file");
  Intrinsic intrinsic = target_find_intrinsic(parser->target, str_drop(name, 1));
  if (!intrinsic)
    parser_fail(parser, name.data, "%s has no intrinsic '%.*s'", target_name(parser->target).data,
                STR_ARG(name));
  if (target_intrinsic_properties(parser->target, intrinsic) &
      (INTRINSIC_READS | INTRINSIC_WRITES | INTRINSIC_CONVERGENT))
    parser_fail(parser, name.data, "a rule cannot use '%.*s', which is convergent or has effects",
                STR_ARG(name));
  return identifier_literal(parser, KIND_INTRINSIC, name, intrinsic);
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
