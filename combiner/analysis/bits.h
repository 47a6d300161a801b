// Partly known integers and their transfer functions, like LLVM's KnownBits.
//
// Each function is sound, and exactly as precise as its counterpart in LLVM 22's KnownBits. A bit
// is in both sets only where every outcome is poison. The arena is used beyond 64 bits.
#pragma once

#include "mir/int.h"
#include "mir/opcode.h"

typedef struct KnownBits {
  Int zero, one; // the bits known to be 0, and to be 1
} KnownBits;

static inline KnownBits bits_unknown(Arena *arena, uint32_t width) {
  Int none = int_zero(arena, width);
  return (KnownBits){none, none};
}
static inline KnownBits bits_constant(Arena *arena, Int value) {
  return (KnownBits){int_not(arena, value), value};
}

static inline uint32_t bits_width(KnownBits a) { return a.zero.width; }
static inline bool bits_are_unknown(KnownBits a) {
  return int_is_zero(a.zero) && int_is_zero(a.one);
}
// The value is then `one`.
static inline bool bits_are_constant(KnownBits a) {
  return int_popcount(a.zero) + int_popcount(a.one) == bits_width(a);
}
static inline bool bits_are_negative(KnownBits a) { return int_is_negative(a.one); }
static inline bool bits_are_non_negative(KnownBits a) { return int_is_negative(a.zero); }
// The minimum count of each, over all possible values.
static inline uint32_t bits_leading_zeros(KnownBits a) { return int_leading_ones(a.zero); }
static inline uint32_t bits_leading_ones(KnownBits a) { return int_leading_ones(a.one); }
static inline uint32_t bits_trailing_zeros(KnownBits a) { return int_trailing_ones(a.zero); }
uint32_t bits_sign_bits(KnownBits a);

static inline Int bits_unsigned_max(Arena *arena, KnownBits a) { return int_not(arena, a.zero); }

// The bits known in both (for a select or phi); and those known in either (for one value).
static inline KnownBits bits_either(Arena *arena, KnownBits a, KnownBits b) {
  return (KnownBits){int_and(arena, a.zero, b.zero), int_and(arena, a.one, b.one)};
}
KnownBits bits_both(Arena *arena, KnownBits a, KnownBits b);

// These three also truncate.
KnownBits bits_anyext(Arena *arena, KnownBits a, uint32_t width);
KnownBits bits_zext(Arena *arena, KnownBits a, uint32_t width);
KnownBits bits_sext(Arena *arena, KnownBits a, uint32_t width);
KnownBits bits_sext_in_reg(Arena *arena, KnownBits a, uint32_t from_width);
KnownBits bits_extract(Arena *arena, KnownBits a, uint32_t low, uint32_t width);

KnownBits bits_and(Arena *arena, KnownBits a, KnownBits b);
KnownBits bits_or(Arena *arena, KnownBits a, KnownBits b);
KnownBits bits_xor(Arena *arena, KnownBits a, KnownBits b);
KnownBits bits_add_carry(Arena *arena, KnownBits a, KnownBits b, KnownBits carry); // of one bit
KnownBits bits_add(Arena *arena, KnownBits a, KnownBits b);
KnownBits bits_sub(Arena *arena, KnownBits a, KnownBits b);
KnownBits bits_mul(Arena *arena, KnownBits a, KnownBits b);
KnownBits bits_umulh(Arena *arena, KnownBits a, KnownBits b);
KnownBits bits_smulh(Arena *arena, KnownBits a, KnownBits b);
KnownBits bits_umin(Arena *arena, KnownBits a, KnownBits b);
KnownBits bits_umax(Arena *arena, KnownBits a, KnownBits b);
KnownBits bits_smin(Arena *arena, KnownBits a, KnownBits b);
KnownBits bits_smax(Arena *arena, KnownBits a, KnownBits b);
KnownBits bits_abs(Arena *arena, KnownBits a);
// The amount has any width. Amounts of the width or more give poison, and are left out.
KnownBits bits_shl(Arena *arena, KnownBits a, KnownBits amount);
KnownBits bits_lshr(Arena *arena, KnownBits a, KnownBits amount);
KnownBits bits_ashr(Arena *arena, KnownBits a, KnownBits amount);
