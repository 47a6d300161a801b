// The semantics of the integer and pointer opcodes that work lane by lane.
#include "semantics/opcodes/table.h"

// Variants.
enum {
  SIGNED = 1 << 0,
  SUBTRACT = 1 << 1,
  REMAINDER = 1 << 1,
  GREATER = 1 << 1,
  RIGHT = 1 << 1,
  CEILING = 1 << 1,
  TO_SIGNED = 1 << 1,
  DIVIDE = 1 << 1,
  SATURATE = 1 << 2,
  ZERO_IS_POISON = 1 << 2,
};

static bool is_signed(const LaneStep *s) { return s->variant & SIGNED; }

static Term extend(const LaneStep *s, Term a, uint32_t width) {
  return (is_signed(s) ? term_sext : term_zext)(s->d, a, width);
}

static Term less(const LaneStep *s, Term a, Term b) {
  return (is_signed(s) ? term_slt : term_ult)(s->d, a, b);
}

static Term wrapping(LaneStep *s, TermOp op, Term result) {
  POISON_IF_FLAG(s, FLAG_NUW, term_overflows(s->d, op, false, s->x[0], s->x[1]));
  POISON_IF_FLAG(s, FLAG_NSW, term_overflows(s->d, op, true, s->x[0], s->x[1]));
  return result;
}

static Term add(LaneStep *s) { return wrapping(s, TERM_ADD, term_add(s->d, s->x[0], s->x[1])); }
static Term subtract(LaneStep *s) {
  return wrapping(s, TERM_SUB, term_sub(s->d, s->x[0], s->x[1]));
}
static Term multiply(LaneStep *s) {
  return wrapping(s, TERM_MUL, term_mul(s->d, s->x[0], s->x[1]));
}
static Term bit_and(LaneStep *s) { return term_and(s->d, s->x[0], s->x[1]); }
static Term bit_xor(LaneStep *s) { return term_xor(s->d, s->x[0], s->x[1]); }

static Term bit_or(LaneStep *s) {
  POISON_IF_FLAG(s, FLAG_DISJOINT, term_is_nonzero(s->d, bit_and(s)));
  return term_or(s->d, s->x[0], s->x[1]);
}

static Term multiply_high(LaneStep *s) {
  return (is_signed(s) ? term_smulh : term_umulh)(s->d, s->x[0], s->x[1]);
}

static Term multiply_without_carry(LaneStep *s) {
  Domain *d = s->d;
  Term product = term_u64(d, s->width, 0);
  for (uint32_t i = 0; i < s->width; i++) {
    Term shifted = term_shl(d, s->x[0], term_u64(d, s->width, i));
    product = term_ite(d, term_bit(d, s->x[1], i), term_xor(d, product, shifted), product);
  }
  return product;
}

static void require_divisor(LaneStep *s) {
  step_undefined_if(s, term_or(s->d, s->poisons[1], term_is_zero(s->d, s->x[1])));
}

static Term divide(LaneStep *s) {
  Domain *d = s->d;
  Term a = s->x[0];
  Term b = s->x[1];
  Term earlier = s->undefined;
  require_divisor(s);
  if (is_signed(s)) {
    Term least = term_or(d, s->poisons[0], term_eq(d, a, term_signed_min(d, s->width)));
    step_undefined_if(s, term_and(d, least, term_eq(d, b, term_like(d, b, -1))));
  }
  if (step_may_have(s, FLAG_SPECULATED)) {
    step_poison_if(s, s->undefined);
    s->undefined = earlier;
  }
  s->second = (is_signed(s) ? term_srem : term_urem)(d, a, b);
  if (s->variant & REMAINDER)
    return s->second;
  POISON_IF_FLAG(s, FLAG_EXACT, term_is_nonzero(d, s->second));
  return (is_signed(s) ? term_sdiv : term_udiv)(d, a, b);
}

static Term distance(LaneStep *s) {
  Term difference = term_sub(s->d, s->x[0], s->x[1]);
  return term_ite(s->d, less(s, s->x[0], s->x[1]), term_neg(s->d, difference), difference);
}

static Term mean(LaneStep *s) {
  Domain *d = s->d;
  Term sum = term_add(d, extend(s, s->x[0], s->width + 1), extend(s, s->x[1], s->width + 1));
  return term_extract(d, term_add(d, sum, term_like(d, sum, !!(s->variant & CEILING))), 1,
                      s->width);
}

static Term extreme(LaneStep *s) {
  bool greater = s->variant & GREATER;
  return term_ite(s->d, less(s, s->x[0], s->x[1]), s->x[greater], s->x[!greater]);
}

static Term absolute(LaneStep *s) { return term_abs(s->d, s->x[0]); }

// ---- Overflow and saturation ----

static Term with_overflow(LaneStep *s, Term result, Term overflow) {
  s->second = step_truth(s, overflow, s->operation->results[1].type.bits);
  return result;
}

static TermOp additive_op(const LaneStep *s) { return s->variant & SUBTRACT ? TERM_SUB : TERM_ADD; }

static Term add_or_subtract(const LaneStep *s, Term a, Term b) {
  return (s->variant & SUBTRACT ? term_sub : term_add)(s->d, a, b);
}

static Term add_overflow(LaneStep *s) {
  return with_overflow(s, add_or_subtract(s, s->x[0], s->x[1]),
                       term_overflows(s->d, additive_op(s), is_signed(s), s->x[0], s->x[1]));
}

// A wide carry is added as it is where the operation is lowered, so an odd one need not count as 1.
static Term carry_in(LaneStep *s) {
  Domain *d = s->d;
  Term carry = s->x[2], bit = term_bit(d, carry, 0);
  if (carry.width == 1)
    return carry;
  Term is_open = term_ne(d, carry, step_truth(s, bit, carry.width));
  return term_xor(d, bit, term_leeway(d, (Leeway){LEEWAY_CONDITION, is_open, carry}, 1));
}

static Term add_carry(LaneStep *s) {
  Domain *d = s->d;
  uint32_t wide = s->width + 2;
  Term exact = add_or_subtract(s, extend(s, s->x[0], wide), extend(s, s->x[1], wide));
  exact = add_or_subtract(s, exact, term_zext(d, carry_in(s), wide));
  Term result = term_extract(d, exact, 0, s->width);
  return with_overflow(s, result, term_ne(d, extend(s, result, wide), exact));
}

static Term multiply_overflow(LaneStep *s) {
  return with_overflow(s, term_mul(s->d, s->x[0], s->x[1]),
                       term_overflows(s->d, TERM_MUL, is_signed(s), s->x[0], s->x[1]));
}

// The end of the result's range on the side of `negative`.
static Term limit(const LaneStep *s, bool in_signed_range, Term negative) {
  Term least = in_signed_range ? term_signed_min(s->d, s->width) : term_u64(s->d, s->width, 0);
  return term_ite(s->d, negative, least, term_not(s->d, least));
}

static Term add_saturating(LaneStep *s) {
  Domain *d = s->d;
  Term negative = is_signed(s) ? term_sign(d, s->x[0]) : term_bool(s->variant & SUBTRACT);
  return term_ite(d, term_overflows(d, additive_op(s), is_signed(s), s->x[0], s->x[1]),
                  limit(s, is_signed(s), negative), add_or_subtract(s, s->x[0], s->x[1]));
}

static Term survives_truncation(const LaneStep *s, Term wide, bool as_signed) {
  Term narrow = term_extract(s->d, wide, 0, s->width);
  return term_eq(s->d, (as_signed ? term_sext : term_zext)(s->d, narrow, wide.width), wide);
}

static Term clamp(const LaneStep *s, Term wide, bool to_signed) {
  Term negative = is_signed(s) ? term_sign(s->d, wide) : term_bool(false);
  return term_ite(s->d, survives_truncation(s, wide, to_signed),
                  term_extract(s->d, wide, 0, s->width), limit(s, to_signed, negative));
}

static Term truncate_saturating(LaneStep *s) { return clamp(s, s->x[0], s->variant & TO_SIGNED); }

static Term fixed_point(LaneStep *s) {
  Domain *d = s->d;
  uint32_t wide = 2 * s->width + 2;
  Term a = extend(s, s->x[0], wide);
  Term b = extend(s, s->x[1], wide);
  Term scale = term_zext(d, s->x[2], wide);
  Term floor;
  Term inexact;
  if (s->variant & DIVIDE) {
    require_divisor(s);
    a = term_shl(d, a, scale);
    inexact = term_is_nonzero(d, term_srem(d, a, b));
    Term rounded_up = term_and(d, inexact, term_sign(d, term_xor(d, a, b)));
    floor = term_sub(d, term_sdiv(d, a, b), term_zext(d, rounded_up, wide));
  } else {
    floor = term_ashr(d, term_mul(d, a, b), scale);
    inexact = term_ne(d, term_shl(d, floor, scale), term_mul(d, a, b));
  }
  Term up = term_is_false(inexact) ? inexact : term_and(d, inexact, term_choose(d, 1));
  Term result = term_add(d, floor, term_zext(d, up, wide));
  if (s->variant & SATURATE)
    return clamp(s, result, is_signed(s));
  step_poison_if(s, term_not(d, survives_truncation(s, result, is_signed(s))));
  return term_extract(d, result, 0, s->width);
}

// ---- Shifts ----

static Term shift_amount(LaneStep *s) {
  step_poison_if(s, term_not(s->d, term_below(s->d, s->x[1], s->width)));
  return term_zext(s->d, s->x[1], s->width);
}

static Term loses_bits(const LaneStep *s, Term shifted, Term amount, bool as_signed) {
  return term_ne(s->d, (as_signed ? term_ashr : term_lshr)(s->d, shifted, amount), s->x[0]);
}

static Term shift_left(LaneStep *s) {
  Term amount = shift_amount(s);
  Term result = term_shl(s->d, s->x[0], amount);
  POISON_IF_FLAG(s, FLAG_NUW, loses_bits(s, result, amount, false));
  POISON_IF_FLAG(s, FLAG_NSW, loses_bits(s, result, amount, true));
  return result;
}

static Term shift_right(LaneStep *s) {
  Term amount = shift_amount(s);
  Term result = (is_signed(s) ? term_ashr : term_lshr)(s->d, s->x[0], amount);
  POISON_IF_FLAG(s, FLAG_EXACT, term_ne(s->d, term_shl(s->d, result, amount), s->x[0]));
  return result;
}

static Term shift_saturating(LaneStep *s) {
  Term amount = shift_amount(s);
  Term result = term_shl(s->d, s->x[0], amount);
  Term negative = is_signed(s) ? term_sign(s->d, s->x[0]) : term_bool(false);
  return term_ite(s->d, loses_bits(s, result, amount, is_signed(s)),
                  limit(s, is_signed(s), negative), result);
}

static Term funnel(const LaneStep *s, Term high, Term low, Term amount) {
  Domain *d = s->d;
  if (!term_is_true(term_below(d, amount, s->width)))
    amount = term_urem(d, amount, term_u64(d, amount.width, s->width));
  amount = term_zext(d, amount, s->width);
  Term rest = term_sub(d, term_u64(d, s->width, s->width), amount);
  if (s->variant & RIGHT)
    SWAP(amount, rest);
  return term_or(d, term_shl(d, high, amount), term_lshr(d, low, rest));
}

static Term funnel_shift(LaneStep *s) { return funnel(s, s->x[0], s->x[1], s->x[2]); }
static Term rotate(LaneStep *s) { return funnel(s, s->x[0], s->x[0], s->x[1]); }

// The low `count` bits of `a`, extended. `count` is from 1 to the width.
static Term extend_low_bits(const LaneStep *s, Term a, Term count) {
  Domain *d = s->d;
  Term spare = term_sub(d, term_u64(d, s->width, s->width), term_zext(d, count, s->width));
  return (is_signed(s) ? term_ashr : term_lshr)(d, term_shl(d, a, spare), spare);
}

static Term extend_in_register(LaneStep *s) { return extend_low_bits(s, s->x[0], s->x[1]); }

static Term bit_field(LaneStep *s) {
  Domain *d = s->d;
  uint32_t wide = MAX(s->x[1].width, s->x[2].width) + 1;
  Term end = term_add(d, term_zext(d, s->x[1], wide), term_zext(d, s->x[2], wide));
  step_poison_if(s, term_implies(d, term_below(d, end, s->width + 1), term_is_zero(d, s->x[2])));
  return extend_low_bits(s, term_lshr(d, s->x[0], term_zext(d, s->x[1], s->width)), s->x[2]);
}

// ---- Widths and bits ----

static Term same(LaneStep *s) { return s->x[0]; }
static Term resize(LaneStep *s) { return extend(s, s->x[0], s->width); }
static Term any_extend(LaneStep *s) { return term_any_extend(s->d, s->x[0], s->width); }
static Term undefined_value(LaneStep *s) { return term_undef(s->d, s->width); }
static Term byte_swap(LaneStep *s) { return term_byte_swap(s->d, s->x[0]); }
static Term bit_reverse(LaneStep *s) { return term_bit_reverse(s->d, s->x[0]); }

static Term zero_extend(LaneStep *s) {
  POISON_IF_FLAG(s, FLAG_NNEG, term_sign(s->d, s->x[0]));
  return resize(s);
}

static Term truncate(LaneStep *s) {
  POISON_IF_FLAG(s, FLAG_NUW, term_not(s->d, survives_truncation(s, s->x[0], false)));
  POISON_IF_FLAG(s, FLAG_NSW, term_not(s->d, survives_truncation(s, s->x[0], true)));
  return resize(s);
}

static Term count_ones(LaneStep *s) {
  return term_zext(s->d, term_popcount(s->d, s->x[0]), s->width);
}

static Term count_zeros(LaneStep *s) {
  if (s->variant & ZERO_IS_POISON)
    step_poison_if(s, term_is_zero(s->d, s->x[0]));
  Term count = (s->variant & RIGHT ? term_trailing_zeros : term_leading_zeros)(s->d, s->x[0]);
  return term_zext(s->d, count, s->width);
}

static Term count_signs(LaneStep *s) {
  Domain *d = s->d;
  Term a = s->x[0];
  Term count = term_leading_zeros(d, term_ite(d, term_sign(d, a), term_not(d, a), a));
  return term_zext(d, term_sub(d, count, term_like(d, count, 1)), s->width);
}

static Term assert_extended(LaneStep *s) {
  step_poison_if(s, term_ne(s->d, extend_in_register(s), s->x[0]));
  return s->x[0];
}

static Term assert_aligned(LaneStep *s) {
  Domain *d = s->d;
  Term mask = term_zext(d, term_sub(d, s->x[1], term_like(d, s->x[1], 1)), s->width);
  step_poison_if(s, term_is_nonzero(d, term_and(d, s->x[0], mask)));
  return s->x[0];
}

static Term freeze(LaneStep *s) {
  Term poison = s->poison;
  s->poison = term_bool(false);
  if (term_is_false(poison))
    return term_freeze(s->d, s->x[0]);
  return term_freeze(s->d, term_ite(s->d, poison, term_choose(s->d, s->width), s->x[0]));
}

// ---- Comparisons and pointers ----

static Term compare_as(Domain *d, Predicate predicate, Term a, Term b) {
  switch (predicate) {
  case ICMP_EQ: return term_eq(d, a, b);
  case ICMP_NE: return term_ne(d, a, b);
  case ICMP_ULT: return term_ult(d, a, b);
  case ICMP_ULE: return term_ule(d, a, b);
  case ICMP_UGT: return term_ult(d, b, a);
  case ICMP_UGE: return term_ule(d, b, a);
  case ICMP_SLT: return term_slt(d, a, b);
  case ICMP_SLE: return term_sle(d, a, b);
  case ICMP_SGT: return term_slt(d, b, a);
  default: return term_sle(d, b, a);
  }
}

Term meaning_compare(Domain *d, Term predicate, Term a, Term b) {
  if (predicate.kind == TERM_WORD)
    return compare_as(d, predicate.word, a, b);
  Term holds = compare_as(d, ICMP_EQ, a, b);
  for (Predicate each = ICMP_NE; each <= ICMP_SLE; each++)
    holds = term_ite(d, term_eq(d, predicate, term_like(d, predicate, each)),
                     compare_as(d, each, a, b), holds);
  return holds;
}

static Term compare(LaneStep *s) {
  POISON_IF_FLAG(s, FLAG_SAMESIGN, term_sign(s->d, term_xor(s->d, s->x[1], s->x[2])));
  return step_truth(s, meaning_compare(s->d, s->x[0], s->x[1], s->x[2]), s->width);
}

static Term compare_three_way(LaneStep *s) {
  return term_ite(s->d, less(s, s->x[0], s->x[1]), term_i64(s->d, s->width, -1),
                  term_zext(s->d, term_ne(s->d, s->x[0], s->x[1]), s->width));
}

// Which half of the address space holds the address. Solvers prefer this to a subtraction.
static Term side_of_fence(Domain *d, Term address) {
  Term sign = term_sign(d, address);
  uint32_t rest = address.width - 1;
  if (address.width > d->fence.width || !rest)
    return sign;
  return term_xor(d, sign, term_ult(d, term_zext(d, address, rest), term_zext(d, d->fence, rest)));
}

Term meaning_crosses_fence(Domain *d, Term from, Term to) {
  return term_xor(d, side_of_fence(d, from), side_of_fence(d, to));
}

// An offset narrower than the pointer moves its low bits alone. No object fills over half of the
// address space or crosses the fence, which is all that is known here of the bounds of objects.
static Term pointer_add(LaneStep *s) {
  Domain *d = s->d;
  uint32_t width = MIN(s->width, s->x[1].width);
  Term base = term_extract(d, s->x[0], 0, width);
  Term offset = term_extract(d, s->x[1], 0, width);
  Term sum = term_add(d, base, offset);
  POISON_IF_FLAG(s, FLAG_NUW, term_overflows(d, TERM_ADD, false, base, offset));
  POISON_IF_FLAG(
      s, FLAG_NUSW | FLAG_INBOUNDS,
      term_ne(d, term_overflows(d, TERM_ADD, false, base, offset), term_sign(d, offset)));
  POISON_IF_FLAG(s, FLAG_INBOUNDS, meaning_crosses_fence(d, base, sum));
  if (d->null_step.width && d->is_before && step_may_have(s, FLAG_INBOUNDS)) {
    Term at_null = term_or(d, term_is_zero(d, base), term_is_zero(d, sum));
    at_null =
        term_and(d, at_null, term_and(d, term_is_nonzero(d, offset), step_has(s, FLAG_INBOUNDS)));
    d->null_step = term_or(d, d->null_step, at_null);
  }
  return term_insert(d, s->x[0], sum, 0);
}

static Term pointer_mask(LaneStep *s) {
  return term_and(s->d, s->x[0], term_zext(s->d, s->x[1], s->width));
}

#define WRAPS "Poison if it has nuw and wraps as unsigned, or has nsw and wraps as signed."
#define BY_ZERO "Undefined behaviour if rhs is zero or poison"
#define OVERFLOWS BY_ZERO ", or is -1 while lhs is the least value or poison"
#define INEXACT "; poison if it has exact and leaves a remainder."
#define TOO_FAR "Poison if amount is the width or more"
#define DROPS_ONES TOO_FAR ", or if it has exact and shifts out a one."
#define ROUNDS "It may round up or down"
#define FIXED ROUNDS "; poison if the result does not fit"
#define FIELD "Poison if width is zero or the field reaches past the end of src."
#define ASSERTS "Poison if the assertion is false."

const Meaning INTEGER_MEANINGS[OPCODE_TARGET_FIRST] = {
    [G_ADD] = {add, .hazards = WRAPS},
    [G_SUB] = {subtract, .hazards = WRAPS},
    [G_MUL] = {multiply, .hazards = WRAPS},
    [G_AND] = {.lane = bit_and},
    [G_OR] = {bit_or, .hazards = "Poison if it has disjoint and a bit is set in both operands."},
    [G_XOR] = {.lane = bit_xor},
    [G_UMULH] = {.lane = multiply_high},
    [G_SMULH] = {multiply_high, .variant = SIGNED},
    [G_CLMUL] = {.lane = multiply_without_carry},
    [G_UDIV] = {divide, .hazards = BY_ZERO INEXACT},
    [G_SDIV] = {divide, .variant = SIGNED, OVERFLOWS INEXACT},
    [G_UREM] = {divide, .variant = REMAINDER, BY_ZERO "."},
    [G_SREM] = {divide, .variant = SIGNED | REMAINDER, OVERFLOWS "."},
    [G_UDIVREM] = {divide, .hazards = BY_ZERO "."},
    [G_SDIVREM] = {divide, .variant = SIGNED, OVERFLOWS "."},
    [G_ABDU] = {.lane = distance},
    [G_ABDS] = {distance, .variant = SIGNED},
    [G_UAVGFLOOR] = {.lane = mean},
    [G_UAVGCEIL] = {mean, .variant = CEILING},
    [G_SAVGFLOOR] = {mean, .variant = SIGNED},
    [G_SAVGCEIL] = {mean, .variant = SIGNED | CEILING},
    [G_UMIN] = {.lane = extreme},
    [G_UMAX] = {extreme, .variant = GREATER},
    [G_SMIN] = {extreme, .variant = SIGNED},
    [G_SMAX] = {extreme, .variant = SIGNED | GREATER},
    [G_ABS] = {.lane = absolute},

    [G_UADDO] = {.lane = add_overflow},
    [G_SADDO] = {add_overflow, .variant = SIGNED},
    [G_USUBO] = {add_overflow, .variant = SUBTRACT},
    [G_SSUBO] = {add_overflow, .variant = SIGNED | SUBTRACT},
    [G_UADDE] = {.lane = add_carry},
    [G_SADDE] = {add_carry, .variant = SIGNED},
    [G_USUBE] = {add_carry, .variant = SUBTRACT},
    [G_SSUBE] = {add_carry, .variant = SIGNED | SUBTRACT},
    [G_UMULO] = {.lane = multiply_overflow},
    [G_SMULO] = {multiply_overflow, .variant = SIGNED},
    [G_UADDSAT] = {.lane = add_saturating},
    [G_SADDSAT] = {add_saturating, .variant = SIGNED},
    [G_USUBSAT] = {add_saturating, .variant = SUBTRACT},
    [G_SSUBSAT] = {add_saturating, .variant = SIGNED | SUBTRACT},
    [G_TRUNC_USAT_U] = {.lane = truncate_saturating},
    [G_TRUNC_SSAT_U] = {truncate_saturating, .variant = SIGNED},
    [G_TRUNC_SSAT_S] = {truncate_saturating, .variant = SIGNED | TO_SIGNED},
    [G_UMULFIX] = {fixed_point, .hazards = FIXED "."},
    [G_SMULFIX] = {fixed_point, .variant = SIGNED, FIXED "."},
    [G_UMULFIXSAT] = {fixed_point, .variant = SATURATE, ROUNDS "."},
    [G_SMULFIXSAT] = {fixed_point, .variant = SIGNED | SATURATE, ROUNDS "."},
    [G_UDIVFIX] = {fixed_point, .variant = DIVIDE, FIXED ". " BY_ZERO "."},
    [G_SDIVFIX] = {fixed_point, .variant = SIGNED | DIVIDE, FIXED ". " BY_ZERO "."},
    [G_UDIVFIXSAT] = {fixed_point, .variant = DIVIDE | SATURATE, ROUNDS ". " BY_ZERO "."},
    [G_SDIVFIXSAT] = {fixed_point, .variant = SIGNED | DIVIDE | SATURATE, ROUNDS ". " BY_ZERO "."},

    [G_SHL] = {shift_left, .hazards = TOO_FAR ", if it has nuw and shifts out a one, or if it has "
                                              "nsw and shifts out a bit unlike the new sign."},
    [G_LSHR] = {shift_right, .hazards = DROPS_ONES},
    [G_ASHR] = {shift_right, .variant = SIGNED, DROPS_ONES},
    [G_USHLSAT] = {shift_saturating, .hazards = TOO_FAR "."},
    [G_SSHLSAT] = {shift_saturating, .variant = SIGNED, TOO_FAR "."},
    [G_FSHL] = {.lane = funnel_shift},
    [G_FSHR] = {funnel_shift, .variant = RIGHT},
    [G_ROTL] = {.lane = rotate},
    [G_ROTR] = {rotate, .variant = RIGHT},
    [G_SEXT_INREG] = {extend_in_register, .variant = SIGNED},
    [G_UBFX] = {bit_field, .hazards = FIELD},
    [G_SBFX] = {bit_field, .variant = SIGNED, FIELD},

    [G_CONSTANT] = {resize, .variant = SIGNED},
    [G_FCONSTANT] = {.lane = resize},
    [G_CONSTANT_FOLD_BARRIER] = {.lane = same},
    [G_IMPLICIT_DEF] = {undefined_value, .hazards = "Each use may see a different value."},
    [G_FREEZE] = {freeze, .hazards = "Never poison: it chooses one value, which every use sees."},
    [G_ANYEXT] = {any_extend, .hazards = "The high bits are undef."},
    [G_ZEXT] = {zero_extend, .hazards = "Poison if it has nneg and src is negative."},
    [G_SEXT] = {resize, .variant = SIGNED},
    [G_TRUNC] = {truncate, .hazards = "Poison if it has nuw and drops a one, or has nsw and drops "
                                      "a bit unlike the new sign."},
    [G_PTRTOINT] = {.lane = resize},
    [G_INTTOPTR] = {.lane = resize},
    [G_BSWAP] = {.lane = byte_swap},
    [G_BITREVERSE] = {.lane = bit_reverse},
    [G_CTPOP] = {.lane = count_ones},
    [G_CTLS] = {.lane = count_signs},
    [G_CTLZ] = {.lane = count_zeros},
    [G_CTTZ] = {count_zeros, .variant = RIGHT},
    [G_CTLZ_ZERO_UNDEF] = {count_zeros, .variant = ZERO_IS_POISON, "Poison if src is zero."},
    [G_CTTZ_ZERO_UNDEF] = {count_zeros, .variant = RIGHT | ZERO_IS_POISON,
                           "Poison if src is zero."},
    [G_ASSERT_ZEXT] = {assert_extended, .hazards = ASSERTS},
    [G_ASSERT_SEXT] = {assert_extended, .variant = SIGNED, ASSERTS},
    [G_ASSERT_ALIGN] = {assert_aligned, .hazards = ASSERTS},

    [G_ICMP] = {compare, .hazards = "Poison if it has samesign and the operands' signs differ."},
    [G_UCMP] = {.lane = compare_three_way},
    [G_SCMP] = {compare_three_way, .variant = SIGNED},
    [G_PTR_ADD] = {pointer_add, .hazards = "Poison if it has nuw and wraps with offset unsigned, "
                                           "has nusw or inbounds and wraps with offset signed, or "
                                           "has inbounds and leaves its object."},
    [G_PTRMASK] = {.lane = pointer_mask},
};
