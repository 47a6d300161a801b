// Operations on constants with unknown bits. A bit of a result is known only if it is the same for
// all values of the operands' unknown bits; the converse holds only where that is cheap.
#include "semantics/term/graph.h"

Partial partial_of(Domain *d, Term a) {
  return a.kind == TERM_PARTIAL ? *a.partial : (Partial){a, term_like(d, a, 0)};
}

Term partial_term(Domain *d, Term ones, Term unknown) {
  if (int_is_zero(term_int(unknown)))
    return ones;
  Partial *partial = arena_alloc_uninitialized(d->arena, sizeof *partial);
  *partial = (Partial){term_and_not(d, ones, unknown), unknown};
  return (Term){.width = ones.width, .kind = TERM_PARTIAL, .partial = partial};
}

Term partial_unknown(Domain *d, uint32_t width) {
  return partial_term(d, term_u64(d, width, 0), term_i64(d, width, -1));
}

static Term greatest(Domain *d, Partial a) { return term_or(d, a.ones, a.unknown); }

static Term between(Domain *d, Term ones, Term possible) {
  return partial_term(d, ones, term_xor(d, ones, possible));
}

// For sums and differences: a carry is known where the two extreme results agree.
static Term from_extremes(Domain *d, Term least, Term most, Partial a, Partial b) {
  return partial_term(d, least,
                      term_or(d, term_xor(d, least, most), term_or(d, a.unknown, b.unknown)));
}

static Term multiply(Domain *d, Partial a, Partial b) {
  uint32_t from_a =
      int_trailing_zeros(term_int(a.unknown)) + int_trailing_zeros(term_int(greatest(d, b)));
  uint32_t from_b =
      int_trailing_zeros(term_int(b.unknown)) + int_trailing_zeros(term_int(greatest(d, a)));
  uint32_t width = a.ones.width;
  Int unknown = int_bit_range(d->arena, width, MIN(from_a, from_b), width);
  return partial_term(d, term_mul(d, a.ones, b.ones), term_from_int(unknown));
}

static Term less_than(Domain *d, Partial a, Partial b) {
  return between(d, term_ult(d, greatest(d, a), b.ones), term_ult(d, a.ones, greatest(d, b)));
}

static Partial flip_sign(Domain *d, Partial a) {
  a.ones = term_and_not(d, term_xor(d, a.ones, term_signed_min(d, a.ones.width)), a.unknown);
  return a;
}

// For an operation that only moves bits: the unknown ones move in the same way.
static Term move_bits(Domain *d, Node content, Partial a) {
  content.operands[0] = a.ones;
  Term ones = term_make(d, &content);
  content.operands[0] = a.unknown;
  return partial_term(d, ones, term_make(d, &content));
}

static Term either(Domain *d, Partial a, Partial b) {
  return between(d, term_and(d, a.ones, b.ones), term_or(d, greatest(d, a), greatest(d, b)));
}

Term partial_make(Domain *d, const Node *content) {
  Partial a = partial_of(d, content->operands[0]);
  Partial b = content->operand_count > 1 ? partial_of(d, content->operands[1]) : a;
  switch (content->op) {
  case TERM_AND:
    return between(d, term_and(d, a.ones, b.ones), term_and(d, greatest(d, a), greatest(d, b)));
  case TERM_OR:
    return between(d, term_or(d, a.ones, b.ones), term_or(d, greatest(d, a), greatest(d, b)));
  case TERM_XOR:
    return partial_term(d, term_xor(d, a.ones, b.ones), term_or(d, a.unknown, b.unknown));
  case TERM_ADD:
    return from_extremes(d, term_add(d, a.ones, b.ones),
                         term_add(d, greatest(d, a), greatest(d, b)), a, b);
  case TERM_SUB:
    return from_extremes(d, term_sub(d, a.ones, greatest(d, b)),
                         term_sub(d, greatest(d, a), b.ones), a, b);
  case TERM_MUL: return multiply(d, a, b);
  case TERM_EQ: {
    Term differ = term_and_not(d, term_xor(d, a.ones, b.ones), term_or(d, a.unknown, b.unknown));
    return between(d, term_bool(false), term_is_zero(d, differ));
  }
  case TERM_ULT: return less_than(d, a, b);
  case TERM_SLT: return less_than(d, flip_sign(d, a), flip_sign(d, b));
  case TERM_CONCAT:
    return partial_term(d, term_concat(d, a.ones, b.ones), term_concat(d, a.unknown, b.unknown));
  case TERM_SHL:
  case TERM_LSHR:
  case TERM_ASHR:
    return term_is_constant(content->operands[1]) ? move_bits(d, *content, a)
                                                  : partial_unknown(d, content->width);
  case TERM_BIT_REVERSE:
  case TERM_EXTRACT:
  case TERM_SEXT: return move_bits(d, *content, a);
  case TERM_ITE: return either(d, b, partial_of(d, content->operands[2]));
  default: return partial_unknown(d, content->width);
  }
}
