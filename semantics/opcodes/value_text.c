#include "semantics/opcodes/value_text.h"

#include "semantics/term/graph.h"

enum { DIGIT_BITS = 4, DECIMAL = 10, HEXADECIMAL = 16 };

static void print_bits(Buf *out, Term bits) {
  Partial known = bits.kind == TERM_PARTIAL ? *bits.partial : (Partial){bits, term_bool(false)};
  Int ones = term_int(known.ones);
  Int unknown = term_int(known.unknown);
  uint32_t used = MAX(MAX(int_active_bits(ones), int_active_bits(unknown)), 1U);
  buf_text(out, "0x");
  for (uint32_t digit = (used + DIGIT_BITS - 1) / DIGIT_BITS; digit-- > 0;) {
    uint32_t limb = digit * DIGIT_BITS / INT_WORD_BITS;
    uint32_t shift = digit * DIGIT_BITS % INT_WORD_BITS;
    bool is_known = (int_limb(unknown, limb) >> shift) % HEXADECIMAL == 0;
    buf_char(out, "0123456789abcdef?"[is_known ? (int_limb(ones, limb) >> shift) % HEXADECIMAL
                                               : HEXADECIMAL]);
  }
}

void value_print(Buf *out, Value value) {
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    if (type_is_vector(value.type))
      buf_text(out, i ? ", " : "<");
    if (term_is_true(value.lanes[i].poison))
      buf_text(out, "poison");
    else
      print_bits(out, value.lanes[i].bits);
  }
  if (type_is_vector(value.type))
    buf_char(out, '>');
}

const char *value_text(Arena *arena, Value value) {
  Buf text = {0};
  value_print(&text, value);
  return buf_finish(&text, arena).data;
}

static const char *parse_lane(Domain *d, Str text, uint32_t bits, Lane *lane) {
  Arena *arena = d->arena;
  *lane = (Lane){term_u64(d, bits, 0), term_bool(str_is(text, "poison"))};
  if (term_is_true(lane->poison))
    return NULL;
  Str digits = text;
  bool negative = str_consume(&digits, "-");
  unsigned base = str_consume(&digits, "0x") ? HEXADECIMAL : DECIMAL;
  if (str_consume(&digits, base == DECIMAL ? "0b" : "0x"))
    base = base == DECIMAL ? 2 : 0;
  digits = str_format(arena, "%s%.*s", negative ? "-" : "", STR_ARG(digits));
  Int number;
  bool fits = true;
  FloatFormat format = float_format_of_width(bits);
  if (!(base && int_parse(arena, digits.data, digits.size, base, bits, &number, &fits)) &&
      !(base == DECIMAL && format &&
        float_from_decimal(arena, format, str_copy(arena, text).data, &number)))
    return str_format(arena, "'%.*s' is not a number of %u bits", STR_ARG(text), bits).data;
  lane->bits = term_from_int(number);
  return fits ? NULL : str_format(arena, "%.*s does not fit in %u bits", STR_ARG(text), bits).data;
}

const char *value_parse(Domain *d, Str text, uint32_t bits, Value *value) {
  text = str_trim(text);
  size_t count = 1;
  if (str_ends_with(text, ">") && str_consume(&text, "<")) {
    text.size--;
    for (size_t i = 0; i < text.size; i++)
      count += text.data[i] == ',';
  } else if (str_contains(text, ",")) {
    return "a list of lanes is written <1, 2>";
  }
  if (!bits || bits % count || count > UINT16_MAX || bits / count > TYPE_MAX_BITS)
    return str_format(d->arena, "%zu lanes cannot share %u bits", count, bits).data;
  *value = value_new(d, type_vector(count, type_scalar(bits / count)));
  const char *error = NULL;
  for (size_t i = 0; i < count && !error; i++)
    error = parse_lane(d, str_trim(str_cut(&text, ',')), value->type.bits, &value->lanes[i]);
  return error;
}
