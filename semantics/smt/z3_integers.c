// Terms as linear arithmetic over integers. There Z3 shows at once that x / 7 is the high part of a
// product, which over bit vectors it never finishes. What is not linear is uninterpreted, so a
// solution has to be checked.
#include "semantics/smt/z3_calls.h"

enum { MOST_RUNS = 4 }; // of ones in a constant that logic is done with

// In an Encoded, `number` is congruent to the term modulo 2 to its width, and `bits` is equal to
// it.

static Z3_ast numeral(Encoder *e, Int value, bool is_signed) {
  return Z3(mk_numeral, int_to_decimal(e->d->arena, value, is_signed), Z3(mk_int_sort));
}

static Z3_ast small(Encoder *e, int64_t value) {
  return numeral(e, int_small(INT_WORD_BITS, (uint64_t)value), true);
}

static Z3_ast power(Encoder *e, uint32_t exponent) {
  return numeral(e, int_one_bit(e->d->arena, exponent + 1, exponent), false);
}

static Z3_ast plus(Encoder *e, Z3_ast a, Z3_ast b) { return Z3(mk_add, 2, (Z3_ast[]){a, b}); }
static Z3_ast minus(Encoder *e, Z3_ast a, Z3_ast b) { return Z3(mk_sub, 2, (Z3_ast[]){a, b}); }
static Z3_ast times(Encoder *e, Z3_ast a, Z3_ast b) { return Z3(mk_mul, 2, (Z3_ast[]){a, b}); }

static Z3_ast congruent(Encoder *e, Term a) {
  if (term_is_constant(a))
    return numeral(e, term_int(a), a.width > 1);
  Encoded *known = encoded(e, a);
  if (!known->number)
    known->number = known->bits ? known->bits : Z3(mk_ite, known->truth, small(e, 1), small(e, 0));
  return known->number;
}

static Z3_ast as_unsigned(Encoder *e, Term a) {
  if (term_is_constant(a))
    return numeral(e, term_int(a), false);
  Encoded *known = encoded(e, a);
  if (!known->bits)
    known->bits = known->truth ? congruent(e, a) : Z3(mk_mod, known->number, power(e, a.width));
  return known->bits;
}

static Z3_ast as_signed(Encoder *e, Term a) {
  Z3_ast value = as_unsigned(e, a);
  return Z3(mk_ite, Z3(mk_lt, value, power(e, a.width - 1)), value,
            minus(e, value, power(e, a.width)));
}

static Z3_ast as_truth(Encoder *e, Term a) {
  if (!term_is_constant(a) && encoded(e, a)->truth)
    return encoded(e, a)->truth;
  return Z3(mk_eq, as_unsigned(e, a), small(e, 1));
}

static Encoded unknown(Encoder *e, const Node *node) {
  Z3_ast value = Z3(mk_const, Z3(mk_int_symbol, node->id), Z3(mk_int_sort));
  Z3_ast facts[] = {e->bounds, Z3(mk_lt, small(e, -1), value),
                    Z3(mk_lt, value, power(e, node->width))};
  e->bounds = Z3(mk_and, COUNT_OF(facts), facts);
  return (Encoded){.bits = value};
}

// a & mask, or NULL.
static Z3_ast masked(Encoder *e, Term a, Int mask) {
  Z3_ast sum = small(e, 0);
  for (unsigned runs = 0; !int_is_zero(mask); runs++) {
    uint32_t low = int_trailing_zeros(mask);
    uint32_t end = low + int_trailing_ones(int_lshr(e->d->arena, mask, low));
    if (runs == MOST_RUNS)
      return NULL;
    Z3_ast run = Z3(mk_mod, Z3(mk_div, congruent(e, a), power(e, low)), power(e, end - low));
    sum = plus(e, sum, times(e, run, power(e, low)));
    mask = int_shl(e->d->arena, int_lshr(e->d->arena, mask, end), end);
  }
  return sum;
}

static Encoded encode_bitwise(Encoder *e, const Node *node) {
  const Term *x = node->operands;
  if (node->width == 1) {
    Z3_ast truths[] = {as_truth(e, x[0]), as_truth(e, x[1])};
    return (Encoded){.truth = node->op == TERM_XOR   ? Z3(mk_xor, truths[0], truths[1])
                              : node->op == TERM_AND ? Z3(mk_and, 2, truths)
                                                     : Z3(mk_or, 2, truths)};
  }
  if (node->op == TERM_XOR && term_identical(x[1], term_like(e->d, x[1], -1)))
    return (Encoded){.number = minus(e, small(e, -1), congruent(e, x[0]))};
  Z3_ast common = term_is_constant(x[1]) ? masked(e, x[0], term_int(x[1])) : NULL;
  if (!common)
    return unknown(e, node);
  if (node->op == TERM_AND)
    return (Encoded){.bits = common};
  Z3_ast either = minus(e, plus(e, as_unsigned(e, x[0]), as_unsigned(e, x[1])), common);
  return (Encoded){.bits = node->op == TERM_OR ? either : minus(e, either, common)};
}

static Encoded encode_by_constant(Encoder *e, const Node *node) {
  const Term *x = node->operands;
  if (!term_is_constant(x[1]) || int_is_zero(term_int(x[1])))
    return unknown(e, node);
  if (node->op == TERM_MUL)
    return (Encoded){.number = times(e, congruent(e, x[0]), congruent(e, x[1]))};
  Z3_ast a = as_unsigned(e, x[0]), b = as_unsigned(e, x[1]);
  return (Encoded){.bits = node->op == TERM_UDIV ? Z3(mk_div, a, b) : Z3(mk_mod, a, b)};
}

Encoded encode_integer(Encoder *e, const Node *node) {
  const Term *x = node->operands;
  switch (node->op) {
  case TERM_ADD: return (Encoded){.number = plus(e, congruent(e, x[0]), congruent(e, x[1]))};
  case TERM_SUB: return (Encoded){.number = minus(e, congruent(e, x[0]), congruent(e, x[1]))};
  case TERM_MUL:
  case TERM_UDIV:
  case TERM_UREM: return encode_by_constant(e, node);
  case TERM_AND:
  case TERM_OR:
  case TERM_XOR: return encode_bitwise(e, node);
  case TERM_EQ: return (Encoded){.truth = Z3(mk_eq, as_unsigned(e, x[0]), as_unsigned(e, x[1]))};
  case TERM_ULT: return (Encoded){.truth = Z3(mk_lt, as_unsigned(e, x[0]), as_unsigned(e, x[1]))};
  case TERM_SLT: return (Encoded){.truth = Z3(mk_lt, as_signed(e, x[0]), as_signed(e, x[1]))};
  case TERM_CONCAT:
    return (Encoded){
        .number = plus(e, times(e, congruent(e, x[0]), power(e, x[1].width)), as_unsigned(e, x[1])),
        .bits =
            plus(e, times(e, as_unsigned(e, x[0]), power(e, x[1].width)), as_unsigned(e, x[1]))};
  case TERM_EXTRACT:
    if (node->detail + 1 == x[0].width)
      return (Encoded){.truth =
                           Z3(mk_not, Z3(mk_lt, as_unsigned(e, x[0]), power(e, node->detail)))};
    return (Encoded){.number = Z3(mk_div, congruent(e, x[0]), power(e, node->detail))};
  case TERM_SEXT: return (Encoded){.number = as_signed(e, x[0])};
  case TERM_ITE:
    return (Encoded){.bits =
                         Z3(mk_ite, as_truth(e, x[0]), as_unsigned(e, x[1]), as_unsigned(e, x[2]))};
  default: return unknown(e, node);
  }
}

Z3_ast encode_integer_goal(Encoder *e, Term goal) {
  return Z3(mk_and, 2, (Z3_ast[]){e->bounds, as_truth(e, goal)});
}
