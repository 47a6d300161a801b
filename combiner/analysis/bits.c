#include "combiner/analysis/bits.h"

// A shift by an unknown amount tries each amount, which is too slow for wider values.
enum { WIDEST_VARIABLE_SHIFT = 1024 };

uint32_t bits_sign_bits(KnownBits a) {
  uint32_t count = MAX(bits_leading_zeros(a), bits_leading_ones(a));
  return MAX(count, 1);
}

// Of the complement, which reverses both the unsigned and the signed order.
static KnownBits inverted(KnownBits a) { return (KnownBits){a.one, a.zero}; }

// With the top bit inverted, which turns the signed order into the unsigned one.
static KnownBits biased(Arena *arena, KnownBits a) {
  return bits_xor(arena, a, bits_constant(arena, int_signed_min(arena, bits_width(a))));
}

KnownBits bits_both(Arena *arena, KnownBits a, KnownBits b) {
  return (KnownBits){int_or(arena, a.zero, b.zero), int_or(arena, a.one, b.one)};
}

KnownBits bits_anyext(Arena *arena, KnownBits a, uint32_t width) {
  return (KnownBits){int_zext(arena, a.zero, width), int_zext(arena, a.one, width)};
}

KnownBits bits_zext(Arena *arena, KnownBits a, uint32_t width) {
  return (KnownBits){int_not(arena, int_zext(arena, bits_unsigned_max(arena, a), width)),
                     int_zext(arena, a.one, width)};
}

KnownBits bits_sext(Arena *arena, KnownBits a, uint32_t width) {
  return (KnownBits){int_sext(arena, a.zero, width), int_sext(arena, a.one, width)};
}

KnownBits bits_sext_in_reg(Arena *arena, KnownBits a, uint32_t from_width) {
  return bits_sext(arena, bits_anyext(arena, a, from_width), bits_width(a));
}

KnownBits bits_extract(Arena *arena, KnownBits a, uint32_t low, uint32_t width) {
  return (KnownBits){int_extract(arena, a.zero, low, width), int_extract(arena, a.one, low, width)};
}

KnownBits bits_and(Arena *arena, KnownBits a, KnownBits b) {
  return (KnownBits){int_or(arena, a.zero, b.zero), int_and(arena, a.one, b.one)};
}

KnownBits bits_or(Arena *arena, KnownBits a, KnownBits b) {
  return inverted(bits_and(arena, inverted(a), inverted(b)));
}

KnownBits bits_xor(Arena *arena, KnownBits a, KnownBits b) {
  return bits_or(arena, bits_and(arena, a, inverted(b)), bits_and(arena, inverted(a), b));
}

// The carry into each bit of a + b + carry.
static Int carries(Arena *arena, Int a, Int b, bool carry) {
  Int sum = int_add(arena, int_add(arena, a, b), int_from_u64(arena, a.width, carry));
  return int_xor(arena, sum, int_xor(arena, a, b));
}

// Carries only grow with the operands, so the least and the greatest operands bound them.
KnownBits bits_add_carry(Arena *arena, KnownBits a, KnownBits b, KnownBits carry) {
  if (bits_are_unknown(a) || bits_are_unknown(b))
    return bits_unknown(arena, bits_width(a));
  Int most = carries(arena, bits_unsigned_max(arena, a), bits_unsigned_max(arena, b),
                     int_is_zero(carry.zero));
  Int least = carries(arena, a.one, b.one, !int_is_zero(carry.one));
  return bits_xor(arena, bits_xor(arena, a, b), (KnownBits){int_not(arena, most), least});
}

KnownBits bits_add(Arena *arena, KnownBits a, KnownBits b) {
  return bits_add_carry(arena, a, b, bits_constant(arena, int_small(1, 0)));
}

KnownBits bits_sub(Arena *arena, KnownBits a, KnownBits b) {
  return bits_add_carry(arena, a, inverted(b), bits_constant(arena, int_small(1, 1)));
}

// How many bits are known directly above the trailing zeros.
static uint32_t known_above_zeros(Arena *arena, KnownBits a) {
  return int_trailing_ones(int_or(arena, a.zero, a.one)) - bits_trailing_zeros(a);
}

KnownBits bits_mul(Arena *arena, KnownBits a, KnownBits b) {
  uint32_t width = bits_width(a);
  uint32_t above_a = known_above_zeros(arena, a), above_b = known_above_zeros(arena, b);
  Int low = int_low_bits(arena, width,
                         bits_trailing_zeros(a) + bits_trailing_zeros(b) + MIN(above_a, above_b));
  KnownBits product =
      bits_either(arena, bits_constant(arena, int_mul(arena, a.one, b.one)), (KnownBits){low, low});
  Int most_a = bits_unsigned_max(arena, a), most_b = bits_unsigned_max(arena, b);
  if (!int_umul_overflows(arena, most_a, most_b)) {
    uint32_t zeros = int_leading_zeros(int_mul(arena, most_a, most_b));
    product.zero = int_or(arena, product.zero, int_high_bits(arena, width, zeros));
  }
  return product;
}

static KnownBits high_product(Arena *arena, KnownBits a, KnownBits b,
                              KnownBits (*extend)(Arena *, KnownBits, uint32_t)) {
  uint32_t width = bits_width(a);
  KnownBits product = bits_mul(arena, extend(arena, a, 2 * width), extend(arena, b, 2 * width));
  return bits_extract(arena, product, width, width);
}

KnownBits bits_umulh(Arena *arena, KnownBits a, KnownBits b) {
  return high_product(arena, a, b, bits_zext);
}

KnownBits bits_smulh(Arena *arena, KnownBits a, KnownBits b) {
  return high_product(arena, a, b, bits_sext);
}

// Given that it is at least `bound`: while it cannot exceed the bound's leading bits, it has them.
static KnownBits at_least(Arena *arena, KnownBits a, Int bound) {
  Int leading = int_high_bits(arena, bound.width, int_leading_ones(int_or(arena, a.zero, bound)));
  return (KnownBits){a.zero, int_or(arena, a.one, int_and(arena, bound, leading))};
}

KnownBits bits_umax(Arena *arena, KnownBits a, KnownBits b) {
  if (int_ule(bits_unsigned_max(arena, b), a.one))
    return a;
  if (int_ule(bits_unsigned_max(arena, a), b.one))
    return b;
  return bits_either(arena, at_least(arena, a, b.one), at_least(arena, b, a.one));
}

KnownBits bits_umin(Arena *arena, KnownBits a, KnownBits b) {
  return inverted(bits_umax(arena, inverted(a), inverted(b)));
}

KnownBits bits_smax(Arena *arena, KnownBits a, KnownBits b) {
  return biased(arena, bits_umax(arena, biased(arena, a), biased(arena, b)));
}

KnownBits bits_smin(Arena *arena, KnownBits a, KnownBits b) {
  return inverted(bits_smax(arena, inverted(a), inverted(b)));
}

KnownBits bits_abs(Arena *arena, KnownBits a) {
  uint32_t width = bits_width(a), zeros = bits_trailing_zeros(a);
  if (bits_are_non_negative(a))
    return a;
  if (bits_are_negative(a))
    return bits_sub(arena, bits_constant(arena, int_zero(arena, width)), a);
  // Negating keeps the lowest one and the zeros below it, and only the least value stays negative.
  Int kept = int_low_bits(arena, width, zeros + 1);
  KnownBits result = bits_either(arena, a, (KnownBits){kept, kept});
  if (!int_is_zero(a.one))
    result.zero = int_or(arena, result.zero, int_signed_min(arena, width));
  return result;
}

typedef Int Shift(Arena *arena, Int a, uint64_t amount);

static KnownBits shift_by(Arena *arena, Shift *shift, KnownBits a, uint64_t amount) {
  return (KnownBits){int_not(arena, shift(arena, bits_unsigned_max(arena, a), amount)),
                     shift(arena, a.one, amount)};
}

static KnownBits shift_by_any(Arena *arena, Shift *shift, KnownBits a, KnownBits amount) {
  uint32_t width = bits_width(a);
  uint64_t least = int_limited(amount.one, width);
  if (least == width)
    return bits_constant(arena, int_zero(arena, width));
  KnownBits result = shift_by(arena, shift, a, least);
  if (bits_are_unknown(a) || bits_are_constant(amount))
    return result;
  if (width > WIDEST_VARIABLE_SHIFT)
    return bits_unknown(arena, width);
  // Counts up through the subsets of the bits that are not known.
  uint64_t free = int_to_u64(int_not(arena, int_or(arena, amount.zero, amount.one)));
  for (uint64_t extra = free & -free; extra && extra < width - least && !bits_are_unknown(result);
       extra = (extra - free) & free)
    result = bits_either(arena, result, shift_by(arena, shift, a, least + extra));
  return result;
}

KnownBits bits_shl(Arena *arena, KnownBits a, KnownBits amount) {
  return shift_by_any(arena, int_shl, a, amount);
}

KnownBits bits_lshr(Arena *arena, KnownBits a, KnownBits amount) {
  return shift_by_any(arena, int_lshr, a, amount);
}

KnownBits bits_ashr(Arena *arena, KnownBits a, KnownBits amount) {
  return shift_by_any(arena, int_ashr, a, amount);
}
