#include "language/operators.h"

#include "base/limits.h"

// Room for the product of two of the widest constants.
enum { WIDEST_NUMBER = 2 * (LIMIT_INTEGER_BITS + 1) };

Term number_from_unsigned(Domain *domain, Term bits) {
  if (bits.kind == TERM_WORD && bits.word <= INT64_MAX)
    return term_word(INT_WORD_BITS, bits.word);
  return term_zext(domain, bits, bits.width + 1);
}

void numbers_align(Domain *domain, Term *a, Term *b, uint32_t spare) {
  uint32_t width_a = needed_width(*a), width_b = needed_width(*b);
  *a = term_sext(domain, *a, MAX(width_a, width_b) + spare);
  *b = term_sext(domain, *b, a->width);
}

Term datum_as_bits(Evaluation *evaluation, Kind kind, Datum datum, uint32_t width) {
  return as_bits(evaluation->domain, kind, datum.term, width);
}

bool datum_as_float(Evaluation *evaluation, Datum datum, FloatFormat format, Term *bits) {
  *bits = datum.term;
  if (datum_format(datum) != FLOAT_NONE || format == FLOAT_NONE || format == FLOAT_PPC)
    return datum_format(datum) == format && format != FLOAT_NONE;
  Arena *arena = evaluation->domain->arena;
  Int literal = term_int(datum.term);
  Int converted = float_convert(arena, FLOAT_DOUBLE, format, literal, ROUND_NEAREST_EVEN);
  *bits = term_from_int(converted);
  return int_eq(literal, float_convert(arena, format, FLOAT_DOUBLE, converted, ROUND_NEAREST_EVEN));
}

static Term floats_equal(Evaluation *evaluation, Datum a, Datum b) {
  if (datum_format(a) == FLOAT_NONE)
    SWAP(a, b);
  if (datum_format(a) != datum_format(b) &&
      !datum_as_float(evaluation, b, datum_format(a), &b.term))
    return term_bool(false);
  return term_eq(evaluation->domain, a.term, b.term);
}

Term data_equal(Evaluation *evaluation, Kind kind_a, Datum a, Kind kind_b, Datum b) {
  switch (kind_a) {
  case KIND_FLOAT: return floats_equal(evaluation, a, b);
  case KIND_TYPE: return term_bool(type_equal(a.type, b.type));
  case KIND_VALUE: return term_bool(a.value.reg == b.value.reg);
  case KIND_OPCODE: return term_bool(a.opcode == b.opcode);
  default: return terms_equal(evaluation->domain, kind_a, a.term, kind_b, b.term);
  }
}

Term apply_to_numbers(Evaluation *evaluation, const Expr *expr, Term a, Term b) {
  Domain *domain = evaluation->domain;
  uint32_t width_a = needed_width(a), width_b = needed_width(b);
  bool divides = expr->op == EXPR_DIVIDE || expr->op == EXPR_MODULO;
  if (width_a + width_b > WIDEST_NUMBER || (divides && decide(evaluation, term_is_zero(domain, b))))
    return evaluation_fail(evaluation, expr).term;
  uint32_t width = MAX(width_a, width_b) + (expr->op == EXPR_MULTIPLY ? MIN(width_a, width_b) : 1);
  // A constant keeps a whole word, as literals do, so that the two compare without being aligned.
  if (term_is_constant(a) && term_is_constant(b))
    width = MAX(width, (uint32_t)INT_WORD_BITS);
  return apply_operator(domain, expr->op, term_sext(domain, a, width), term_sext(domain, b, width));
}

Term apply_shift(Domain *domain, const Expr *expr, Term value, Term amount) {
  Term in_range = term_below(domain, amount, value.width);
  if (expr->arguments[1]->kind == KIND_NUMBER)
    in_range = term_and_not(domain, in_range, term_sign(domain, amount));
  amount = term_zext(domain, amount, value.width);
  Term shifted = expr->op == EXPR_SHIFT_LEFT ? term_shl(domain, value, amount)
                                             : term_lshr(domain, value, amount);
  return term_ite(domain, in_range, shifted, term_like(domain, value, 0));
}
