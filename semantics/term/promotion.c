#include "semantics/term/promotion.h"

bool float_take_negation(Domain *d, Term *a) {
  Term sign = term_signed_min(d, a->width);
  const Node *flip = term_as(*a, TERM_XOR);
  bool is_negated = flip ? term_identical(flip->operands[1], sign)
                         : term_is_constant(*a) && int_is_negative(term_int(*a));
  if (is_negated)
    *a = term_xor(d, *a, sign);
  return is_negated;
}

static bool holds_all_of(FloatFormat wide, FloatFormat narrow) {
  return float_layout(wide)->precision >= float_layout(narrow)->precision &&
         float_layout(wide)->exponent_bits >= float_layout(narrow)->exponent_bits;
}

Term float_unextended(Domain *d, FloatFormat wide, FloatFormat narrow, Term a) {
  if (!narrow || !holds_all_of(wide, narrow))
    return (Term){0};
  if (term_is_constant(a)) {
    Int small = float_convert(d->arena, wide, narrow, term_int(a), ROUND_NEAREST_EVEN);
    Int back = float_convert(d->arena, narrow, wide, small, ROUND_NEAREST_EVEN);
    return int_eq(back, term_int(a)) ? term_from_int(small) : (Term){0};
  }
  bool is_negated = float_take_negation(d, &a);
  const Node *node = term_as(a, TERM_FLOAT);
  FloatCall call = {.packed = node ? node->detail : 0};
  if (call.kind != CALL_CONVERT || call.from != narrow || call.to != wide)
    return (Term){0};
  a = node->operands[0];
  return is_negated ? term_xor(d, a, term_signed_min(d, a.width)) : a;
}

FloatFormat float_source_format(Domain *d, Term a) {
  float_take_negation(d, &a);
  FloatCall call = {.packed = term_as(a, TERM_FLOAT) ? a.node->detail : 0};
  return call.kind == CALL_CONVERT ? call.from : FLOAT_NONE;
}

// Whether the call on extended operands, truncated, is the call in the narrow format. For the four
// basic operations and the square root, a second rounding does no harm if the first keeps twice the
// precision and two bits more, and does not underflow.
static bool may_be_done_narrowly(FloatCall call, FloatFormat narrow) {
  const FloatLayout *big = float_layout(call.from), *small = float_layout(narrow);
  if (call.kind != CALL_APPLY || call.how == FLOAT_REM)
    return call.kind == CALL_APPLY || call.kind == CALL_ROUND;
  return (call.how == FLOAT_ADD || call.how == FLOAT_MUL || call.how == FLOAT_DIV ||
          call.how == FLOAT_SQRT) &&
         big->precision >= 2 * small->precision + 2 &&
         big->exponent_bits > small->exponent_bits + 1;
}

Term float_unpromoted(Domain *d, FloatCall convert, Term a, unsigned depth) {
  const Node *choice = depth ? term_as(a, TERM_ITE) : NULL;
  if (choice) {
    Term first = float_unpromoted(d, convert, choice->operands[1], depth - 1);
    Term second =
        first.width ? float_unpromoted(d, convert, choice->operands[2], depth - 1) : first;
    return second.width ? term_ite(d, choice->operands[0], first, second) : second;
  }
  Term plain = float_unextended(d, convert.from, convert.to, a);
  if (plain.width || !term_as(a, TERM_FLOAT) || convert.how != ROUND_NEAREST_EVEN)
    return plain;
  Node node = *a.node;
  FloatCall call = {.packed = node.detail};
  if (call.from != convert.from || !may_be_done_narrowly(call, convert.to))
    return (Term){0};
  for (unsigned i = 0; i < node.operand_count; i++)
    if (!(node.operands[i] = float_unextended(d, convert.from, convert.to, node.operands[i])).width)
      return (Term){0};
  call.from = call.to = convert.to;
  node.detail = call.packed;
  node.width = float_width(convert.to);
  return term_make_float(d, node);
}
