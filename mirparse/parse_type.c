// Low-level types.
#include "mirparse/parser.h"

#include "base/limits.h"

enum { LARGEST_ADDRESS_SPACE = (1 << 24) - 1 };

static bool is_later_spelling(Str word, TypeKind kind) {
  uint64_t bits;
  return str_to_u64(str_drop(word, 1), &bits) && bits &&
         (kind == TYPE_INTEGER || (bits <= UINT16_MAX && float_format_of_width((uint32_t)bits)));
}

// TYPE_NONE if the token is not even the start of a scalar or a pointer.
static TypeKind kind_at(const Parser *parser) {
  Str word = parser->token.text;
  switch (at_token(parser, TOKEN_WORD) ? word.data[0] : 0) {
  case 's': return TYPE_SCALAR;
  case 'p': return TYPE_POINTER;
  case 'i': return is_later_spelling(word, TYPE_INTEGER) ? TYPE_INTEGER : TYPE_NONE;
  case 'f': return is_later_spelling(word, TYPE_FLOAT) ? TYPE_FLOAT : TYPE_NONE;
  default: return at_word(parser, "bf16") ? TYPE_BFLOAT : TYPE_NONE;
  }
}

// element ::= sN | pA | iN | fN | bf16
static bool parse_element(Parser *parser, TypeKind kind, bool in_vector, Type *type) {
  Str digits = str_drop(parser->token.text, kind == TYPE_BFLOAT ? 2 : 1);
  uint32_t number = 0;
  size_t count = 0;
  for (; count < digits.size && char_is_digit(digits.data[count]); count++)
    number = MIN(number * 10 + (uint32_t)(digits.data[count] - '0'), LARGEST_ADDRESS_SPACE + 1U);
  if (!count || count < digits.size)
    return fail(parser, "expected integers after 's'/'p' type character");
  if (kind == TYPE_POINTER) {
    if (number > LARGEST_ADDRESS_SPACE)
      return fail(parser, "invalid address space number");
    *type = type_pointer(number, target_pointer_bits(parser->target, number));
  } else {
    if (number > LIMIT_INTEGER_BITS || (in_vector && !number))
      return fail(parser, "invalid size for scalar %s", in_vector ? "element in vector" : "type");
    *type = type_make(number ? kind : TYPE_TOKEN, number);
    parser->has_typed_spelling |= kind != TYPE_SCALAR;
  }
  advance(parser);
  return true;
}

static bool fail_on_vector(Parser *parser, uint32_t start, bool is_scalable) {
  return fail_at(parser, start, "expected %s for vector type",
                 is_scalable ? "<vscale x M x sN> or <vscale M x pA>" : "<M x sN> or <M x pA>");
}

// type ::= element | '<' ('vscale' 'x')? M 'x' element '>'
bool parse_type(Parser *parser, Type *type) {
  TypeKind kind = kind_at(parser);
  if (kind != TYPE_NONE)
    return parse_element(parser, kind, false, type);
  uint32_t start = token_offset(parser);
  if (!accept(parser, '<'))
    return fail(parser, "expected sN, pA, <M x sN>, <M x pA>, <vscale x M x sN>, or "
                        "<vscale x M x pA> for GlobalISel type");
  bool is_scalable = accept_word(parser, "vscale");
  if (is_scalable && !accept_word(parser, "x"))
    return fail(parser, "expected <vscale x M x sN> or <vscale x M x pA>");
  if (!at_token(parser, TOKEN_INTEGER))
    return fail_on_vector(parser, start, is_scalable);
  uint64_t lanes = parser->token.number;
  if (!at_unsigned(parser) || parser->token.overflows || !lanes || lanes > LIMIT_VECTOR_LANES)
    return fail(parser, "invalid number of vector elements");
  advance(parser);
  if (!accept_word(parser, "x") || (kind = kind_at(parser)) == TYPE_NONE)
    return fail_on_vector(parser, start, is_scalable);
  if (!parse_element(parser, kind, true, type))
    return false;
  type->lanes = lanes;
  type->scalable = is_scalable;
  return accept(parser, '>') || fail_on_vector(parser, start, is_scalable);
}
