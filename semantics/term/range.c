// Bounds a term by how many of its bits it needs, as far as its top shows.
#include "semantics/term/graph.h"

enum { EXTENSION_DEPTH = 6, ARITHMETIC_DEPTH = 8 };

typedef struct Measure {
  bool is_signed, follows_arithmetic;
} Measure;

static uint32_t needed_bits(Term a, Measure how, unsigned depth);

static uint32_t needed_by_constant(Term a, bool is_signed) {
  Int value = term_int(a);
  uint32_t same =
      int_is_negative(value) ? is_signed * int_leading_ones(value) : int_leading_zeros(value);
  return MAX(a.width - same + is_signed, 1U);
}

// It may be more than the width, in which case the operation may overflow.
static uint32_t needed_by_arithmetic(TermOp op, const Term *x, Measure how, unsigned depth) {
  if (op == TERM_SUB && !how.is_signed)
    return x[0].width + 1;
  uint32_t left = needed_bits(x[0], how, depth);
  uint32_t right = left < x[0].width ? needed_bits(x[1], how, depth) : left;
  return op == TERM_MUL ? left + right : MAX(left, right) + 1;
}

static uint32_t needed_bits(Term a, Measure how, unsigned depth) {
  if (a.kind != TERM_SYMBOLIC)
    return term_is_constant(a) ? needed_by_constant(a, how.is_signed) : a.width;
  const Term *x = a.node->operands;
  switch (depth-- ? a.node->op : TERM_VARIABLE) {
  case TERM_SEXT: return how.is_signed ? needed_bits(x[0], how, depth) : a.width;
  case TERM_CONCAT:
    if (term_is_constant(x[0]) && int_is_zero(term_int(x[0])))
      return needed_bits(x[1], (Measure){false, how.follows_arithmetic}, depth) + how.is_signed;
    return how.follows_arithmetic ? needed_bits(x[0], how, depth) + x[1].width : a.width;
  case TERM_ITE: {
    uint32_t first = needed_bits(x[1], how, depth), second = needed_bits(x[2], how, depth);
    return MAX(first, second);
  }
  case TERM_AND:
  case TERM_OR:
  case TERM_XOR: {
    uint32_t left = needed_bits(x[0], how, depth), right = needed_bits(x[1], how, depth);
    return a.node->op == TERM_AND && !how.is_signed ? MIN(left, right) : MAX(left, right);
  }
  case TERM_ADD:
  case TERM_SUB:
  case TERM_MUL: {
    uint32_t needed =
        how.follows_arithmetic ? needed_by_arithmetic(a.node->op, x, how, depth) : a.width;
    return MIN(needed, a.width);
  }
  default: return a.width;
  }
}

uint32_t term_extended_bits(Term a, bool is_signed) {
  return needed_bits(a, (Measure){.is_signed = is_signed}, EXTENSION_DEPTH);
}

bool term_plainly_fits(TermOp op, bool is_signed, Term a, Term b) {
  return needed_by_arithmetic(op, (Term[]){a, b}, (Measure){is_signed, true}, ARITHMETIC_DEPTH) <=
         a.width;
}
