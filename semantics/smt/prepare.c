// Lowers the operations that neither Z3 nor the decision diagrams support to those that they do.
#include "semantics/smt/z3.h"

static Term count_ones(Domain *d, Term a) {
  if (a.width == 1)
    return a;
  uint32_t half = a.width / 2;
  Term low = count_ones(d, term_extract(d, a, 0, half));
  Term high = count_ones(d, term_extract(d, a, half, a.width - half));
  return term_add(d, term_zext(d, low, high.width + 1), term_zext(d, high, high.width + 1));
}

static Term count_zeros(Domain *d, Term a, bool leading) {
  Term count = term_word(count_bits(a.width), a.width);
  for (uint32_t i = a.width; i-- > 0;)
    count =
        term_ite(d, term_bit(d, a, leading ? a.width - 1 - i : i), term_like(d, count, i), count);
  return term_zext(d, count, a.width);
}

static Term reverse_bits(Domain *d, Term a) {
  Term reversed = term_sign(d, a);
  for (uint32_t i = a.width - 1; i-- > 0;)
    reversed = term_concat(d, term_bit(d, a, i), reversed);
  return reversed;
}

static Term high_product(Domain *d, const Term *x, Term (*extend)(Domain *, Term, uint32_t)) {
  uint32_t width = x[0].width;
  return term_extract(d, term_mul(d, extend(d, x[0], 2 * width), extend(d, x[1], 2 * width)), width,
                      width);
}

// The format whose range holds every product of a float and a power of two that matters.
static FloatFormat roomier_format(FloatFormat format) {
  return format == FLOAT_HALF ? FLOAT_SINGLE : format == FLOAT_DOUBLE ? FLOAT_QUAD : FLOAT_DOUBLE;
}

static Term float_call(Domain *d, FloatCall call, uint32_t count, Term a, Term b) {
  return term_make(d, &(Node){.op = TERM_FLOAT,
                              .width = float_width(call.to),
                              .detail = call.packed,
                              .operand_count = count,
                              .operands = {a, b}});
}

// ldexp is an exact product in a roomier format, rounded once.
static Term scale_by_product(Domain *d, FloatFormat format, Term a, Term exponent) {
  FloatFormat roomy = roomier_format(format);
  const FloatLayout *layout = float_layout(roomy);
  exponent = term_sext(d, exponent, MAX(exponent.width, layout->exponent_bits + 1U));
  Term most = term_like(d, exponent, 2 << float_layout(format)->exponent_bits),
       least = term_neg(d, most);
  exponent = term_ite(d, term_slt(d, most, exponent), most,
                      term_ite(d, term_slt(d, exponent, least), least, exponent));
  Term biased =
      term_add(d, exponent, term_like(d, exponent, (1 << (layout->exponent_bits - 1)) - 1));
  Term power = term_concat(d, term_zext(d, biased, layout->exponent_bits + 1),
                           term_u64(d, layout->precision - 1, 0));
  Term wide =
      float_call(d, (FloatCall){{CALL_CONVERT, format, roomy, ROUND_NEAREST_EVEN}}, 1, a, a);
  wide = float_call(d, (FloatCall){{CALL_APPLY, roomy, roomy, FLOAT_MUL}}, 2, wide, power);
  return float_call(d, (FloatCall){{CALL_CONVERT, roomy, format, ROUND_NEAREST_EVEN}}, 1, wide,
                    wide);
}

// Where the format has the power of two, it is a plain product, which others may be compared with.
static Term scale(Domain *d, const Node *node, FloatFormat format) {
  const FloatLayout *layout = float_layout(format);
  uint32_t fraction_bits = layout->precision - 1;
  int64_t bias = (1 << (layout->exponent_bits - 1)) - 1, least = 1 - bias - fraction_bits;
  Term a = node->operands[0], exponent = node->operands[1];
  exponent = term_sext(d, exponent, MAX(exponent.width, layout->exponent_bits + 2U));
  Term biased = term_add(d, exponent, term_like(d, exponent, bias));
  Term normal = term_concat(d, term_zext(d, biased, layout->exponent_bits + 1),
                            term_u64(d, fraction_bits, 0));
  Term place =
      term_zext(d, term_sub(d, exponent, term_like(d, exponent, least)), count_bits(fraction_bits));
  Term power = term_ite(d, term_slt(d, term_like(d, exponent, -bias), exponent), normal,
                        term_shl(d, term_like(d, a, 1), term_zext(d, place, a.width)));
  Term exists = term_and(d, term_sle(d, term_like(d, exponent, least), exponent),
                         term_sle(d, exponent, term_like(d, exponent, bias)));
  return term_ite(d, exists,
                  float_call(d, (FloatCall){{CALL_APPLY, format, format, FLOAT_MUL}}, 2, a, power),
                  scale_by_product(d, format, a, exponent));
}

// The significand, shifted by the exponent. It means nothing if the float is out of range.
static Term whole_part(Domain *d, FloatFormat format, Term a, uint32_t width) {
  const FloatLayout *layout = float_layout(format);
  uint32_t fraction_bits = layout->precision - 1, wide = width + fraction_bits;
  Term biased = term_extract(d, a, fraction_bits, layout->exponent_bits);
  Term bias = term_like(d, biased, (1 << (layout->exponent_bits - 1)) - 1);
  Term significand = term_concat(d, term_bool(true), term_extract(d, a, 0, fraction_bits));
  Term shifted =
      term_shl(d, term_zext(d, significand, wide), term_zext(d, term_sub(d, biased, bias), wide));
  Term size = term_ite(d, term_ult(d, biased, bias), term_u64(d, width, 0),
                       term_extract(d, shifted, fraction_bits, width));
  return term_ite(d, term_sign(d, a), term_neg(d, size), size);
}

static Term divide_signed(Domain *d, const Node *node) {
  Term a = node->operands[0], b = node->operands[1];
  bool is_quotient = node->op == TERM_SDIV;
  Term size = (is_quotient ? term_udiv : term_urem)(d, term_abs(d, a), term_abs(d, b));
  Term is_negative = term_sign(d, is_quotient ? term_xor(d, a, b) : a);
  return term_ite(d, is_negative, term_neg(d, size), size);
}

static Term expand(Rewriter *rewriter, Term original, const Node *node) {
  Domain *d = rewriter->d;
  const Term *x = node->operands;
  FloatCall call = {.packed = node->detail};
  if (node->op == TERM_FLOAT && call.kind == CALL_SCALE && float_width(call.from) <= INT_WORD_BITS)
    return scale(d, node, call.from);
  if (node->op == TERM_FLOAT && call.kind == CALL_TO_INT && call.from != FLOAT_X87 &&
      call.from != FLOAT_PPC)
    return whole_part(d, call.from, x[0], node->width);
  if ((node->op == TERM_SDIV || node->op == TERM_SREM) && term_is_constant(x[1]))
    return divide_signed(d, node);
  switch (node->op) {
  case TERM_POPCOUNT: return term_zext(d, count_ones(d, x[0]), node->width);
  case TERM_LEADING_ZEROS:
  case TERM_TRAILING_ZEROS: return count_zeros(d, x[0], node->op == TERM_LEADING_ZEROS);
  case TERM_BIT_REVERSE: return reverse_bits(d, x[0]);
  case TERM_UMULH: return high_product(d, x, term_zext);
  case TERM_SMULH: return high_product(d, x, term_sext);
  case TERM_FROZEN: return x[0];
  case TERM_ANY_NAN: return term_settle_nan(d, node);
  default: return graph_rebuild(d, original, node);
  }
}

Term encode_prepare(Domain *d, Term term) {
  return graph_rewrite(&(Rewriter){.d = d, .holding = HOLDS_VARIABLE, .replace = expand}, term);
}
