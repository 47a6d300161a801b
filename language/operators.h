// What the operators of guards do to numbers, constants and floats. Private to evaluate.c, and
// inline where the combiner's speed depends on it.
#pragma once

#include "language/evaluate.h"

static inline bool decide(Evaluation *evaluation, Term truth) {
  return term_is_constant(truth) ? truth.word : !int_is_zero(evaluation_settle(evaluation, truth));
}

// Narrow terms stay in machine words, and are easier for the solver.
static inline uint32_t needed_width(Term number) {
  return term_is_constant(number) ? int_signed_bits(term_int(number)) : number.width;
}

static inline Term numbers_less(Domain *domain, Term a, Term b) {
  if (a.width != b.width || a.kind != b.kind)
    numbers_align(domain, &a, &b, 0);
  return term_slt(domain, a, b);
}

static inline Term numbers_equal(Domain *domain, Term a, Term b) {
  if (a.width != b.width || a.kind != b.kind)
    numbers_align(domain, &a, &b, 0);
  return term_eq(domain, a, b);
}

static inline Term as_bits(Domain *domain, Kind kind, Term term, uint32_t width) {
  return kind == KIND_NUMBER ? term_sext(domain, term, width) : term_zext(domain, term, width);
}

// Gives both the width of the constant, or of the wider constant.
static inline void align_as_bits(Domain *domain, Kind kind_a, Term *a, Kind kind_b, Term *b) {
  if (a->width == b->width)
    return;
  uint32_t width = MAX(kind_a == KIND_BITS ? a->width : 0, kind_b == KIND_BITS ? b->width : 0);
  *a = as_bits(domain, kind_a, *a, width);
  *b = as_bits(domain, kind_b, *b, width);
}

static inline Term constant_is(Domain *domain, Term bits, Term number) {
  if (term_is_constant(number) && needed_width(number) <= bits.width)
    return term_eq(domain, bits, term_sext(domain, number, bits.width));
  return term_or(domain, numbers_equal(domain, bits, number),
                 numbers_equal(domain, number_from_unsigned(domain, bits), number));
}

static inline Term terms_equal(Domain *domain, Kind kind_a, Term a, Kind kind_b, Term b) {
  if (kind_a != kind_b)
    return kind_a == KIND_BITS ? constant_is(domain, a, b) : constant_is(domain, b, a);
  if (kind_a == KIND_NUMBER)
    return numbers_equal(domain, a, b);
  align_as_bits(domain, kind_a, &a, kind_b, &b);
  return term_eq(domain, a, b);
}

static ALWAYS_INLINE Term apply_operator(Domain *domain, ExprOp op, Term a, Term b) {
  switch (op) {
  case EXPR_ADD: return term_add(domain, a, b);
  case EXPR_SUBTRACT: return term_sub(domain, a, b);
  case EXPR_MULTIPLY: return term_mul(domain, a, b);
  case EXPR_DIVIDE: return term_sdiv(domain, a, b);
  case EXPR_MODULO: return term_srem(domain, a, b);
  case EXPR_BIT_AND: return term_and(domain, a, b);
  case EXPR_BIT_OR: return term_or(domain, a, b);
  default: return term_xor(domain, a, b);
  }
}

// The result is wide enough never to wrap.
Term apply_to_numbers(Evaluation *evaluation, const Expr *expr, Term a, Term b);
// An amount that is negative, or the width or more, shifts everything out.
Term apply_shift(Domain *domain, const Expr *expr, Term value, Term amount);
