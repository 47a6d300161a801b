// The operators of guards on constants of at most 64 bits, in machine arithmetic. Each gives false
// if it cannot tell the result, which language/operators.h then computes.
#pragma once

#include "language/evaluate.h"

static ALWAYS_INLINE bool apply_to_small_numbers(ExprOp op, Term left, Term right, Term *result) {
  if (left.kind | right.kind)
    return false;
  int64_t a = term_signed_word(left), b = term_signed_word(right), value = 0;
  bool fits = true;
  switch (op) {
  case EXPR_EQUAL: *result = term_bool(a == b); return true;
  case EXPR_LESS: *result = term_bool(a < b); return true;
  case EXPR_ADD: fits = !__builtin_add_overflow(a, b, &value); break;
  case EXPR_SUBTRACT: fits = !__builtin_sub_overflow(a, b, &value); break;
  case EXPR_MULTIPLY: fits = !__builtin_mul_overflow(a, b, &value); break;
  case EXPR_DIVIDE: value = (fits = b > 0) ? a / b : 0; break;
  case EXPR_MODULO: value = (fits = b > 0) ? a % b : 0; break;
  default: return false;
  }
  *result = datum_number(value).term;
  return fits;
}

// The right operand is a number, or else a constant.
static ALWAYS_INLINE bool apply_to_small_constant(ExprOp op, Term left, Term right, bool is_number,
                                                  Term *result) {
  if (left.kind | right.kind || (!is_number && left.width != right.width))
    return false;
  uint64_t a = left.word, b = is_number ? (uint64_t)term_signed_word(right) : right.word, value;
  switch (op) {
  case EXPR_EQUAL:
    *result =
        term_bool(is_number && (int64_t)b < 0 ? term_signed_word(left) == (int64_t)b : a == b);
    return true;
  case EXPR_ADD: value = a + b; break;
  case EXPR_SUBTRACT: value = a - b; break;
  case EXPR_MULTIPLY: value = a * b; break;
  case EXPR_BIT_AND: value = a & b; break;
  case EXPR_BIT_OR: value = a | b; break;
  case EXPR_BIT_XOR: value = a ^ b; break;
  case EXPR_SHIFT_LEFT: value = b < left.width ? a << b : 0; break;
  case EXPR_SHIFT_RIGHT: value = b < left.width ? a >> b : 0; break;
  default: return false;
  }
  *result = term_word(left.width, value);
  return true;
}
