// Integers of any width, in two's complement. An Int is an immutable value, passed by value.
//
// Up to 64 bits it is stored inline and no operation touches the arena, which may then be NULL.
// Beyond, its limbs (least significant first) live in the arena given to the operation that made
// it, or are shared with an operand: use int_copy to move one to another arena. Bits above the
// width are always zero. The operands of a binary operation have one width, unless stated.
// Every operation is total: see the notes on division and shifts.
#pragma once

#include "base/arena.h"
#include "base/random.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BYTE_BITS = 8, INT_WORD_BITS = 64 };

typedef struct Int {
  uint32_t width;
  union {
    uint64_t word;         // width <= 64
    const uint64_t *limbs; // width > 64
  };
} Int;

static inline bool int_is_small(Int a) { return a.width <= INT_WORD_BITS; }

// The low `count` bits of a word; count <= 64.
static inline uint64_t word_mask(uint32_t count) {
  return count >= INT_WORD_BITS ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

// The low `width` bits of a word, read as signed; 1 <= width <= 64.
static inline int64_t word_signed(uint64_t word, uint32_t width) {
  uint32_t spare = (INT_WORD_BITS - width) % INT_WORD_BITS;
  return (int64_t)(word << spare) >> spare;
}

// An Int of at most 64 bits; `value` is truncated.
static inline Int int_small(uint32_t width, uint64_t value) {
  return (Int){.width = width, .word = value & word_mask(width)};
}

// What the inline functions below call beyond 64 bits.
Int wide_from_u64(Arena *arena, uint32_t width, uint64_t value);
Int wide_bit_range(Arena *arena, uint32_t width, uint32_t low, uint32_t end);
// The run of zeros, once the bits are flipped where `flip` has ones.
uint32_t wide_count_leading(Int a, uint64_t flip);
Int wide_add(Arena *arena, Int a, Int b);
Int wide_sub(Arena *arena, Int a, Int b);
Int wide_and(Arena *arena, Int a, Int b);
Int wide_or(Arena *arena, Int a, Int b);
Int wide_xor(Arena *arena, Int a, Int b);
Int wide_zext(Arena *arena, Int a, uint32_t width);

// Making values. `value` and `limbs` are truncated or extended to the width.
static inline Int int_from_u64(Arena *arena, uint32_t width, uint64_t value) {
  return LIKELY(width <= INT_WORD_BITS) ? int_small(width, value)
                                        : wide_from_u64(arena, width, value);
}
Int int_from_i64(Arena *arena, uint32_t width, int64_t value);
Int int_from_limbs(Arena *arena, uint32_t width, const uint64_t *limbs, size_t count);
Int int_random(Arena *arena, uint32_t width, Random *random);
Int int_copy(Arena *arena, Int a);
static inline Int int_zero(Arena *arena, uint32_t width) { return int_from_u64(arena, width, 0); }
// Masks. Bits that would lie at or past the width are left out.
static inline Int int_bit_range(Arena *arena, uint32_t width, uint32_t low, uint32_t end) {
  return LIKELY(width <= INT_WORD_BITS) ? int_small(width, word_mask(end) & ~word_mask(low))
                                        : wide_bit_range(arena, width, low, end);
}
static inline Int int_one_bit(Arena *arena, uint32_t width, uint32_t bit) {
  return int_bit_range(arena, width, bit, bit + 1);
}
static inline Int int_low_bits(Arena *arena, uint32_t width, uint32_t count) {
  return int_bit_range(arena, width, 0, count);
}
static inline Int int_high_bits(Arena *arena, uint32_t width, uint32_t count) {
  return int_bit_range(arena, width, width - MIN(count, width), width);
}
static inline Int int_all_ones(Arena *arena, uint32_t width) {
  return int_low_bits(arena, width, width);
}
static inline Int int_signed_min(Arena *arena, uint32_t width) {
  return int_high_bits(arena, width, 1);
}
static inline Int int_signed_max(Arena *arena, uint32_t width) {
  return int_low_bits(arena, width, width - 1);
}
Int int_splat(Arena *arena, uint32_t width, Int pattern); // repeats `pattern`

// Reading values.
static inline uint64_t int_to_u64(Int a) { return int_is_small(a) ? a.word : a.limbs[0]; }
static inline int64_t int_to_i64(Int a) { // sign-extended, or the low 64 bits
  return int_is_small(a) ? word_signed(a.word, a.width) : (int64_t)a.limbs[0];
}
static inline size_t int_limb_count(uint32_t width) {
  return ((size_t)width + INT_WORD_BITS - 1) / INT_WORD_BITS;
}
uint64_t int_limb(Int a, size_t index);           // zero past the end
uint64_t int_limited(Int a, uint64_t limit);      // min(unsigned value, limit)
static inline bool int_bit(Int a, uint32_t bit) { // false past the end
  return bit < a.width &&
         (int_is_small(a) ? a.word : a.limbs[bit / INT_WORD_BITS]) >> bit % INT_WORD_BITS & 1;
}
static inline bool int_is_negative(Int a) { return int_bit(a, a.width - 1); }
bool int_fits_unsigned(Int a, uint32_t width);
bool int_fits_signed(Int a, uint32_t width);
uint64_t int_hash(Int a);

// Counts. Those of zeros and ones give the width when all bits are such.
static inline uint32_t int_count_leading(Int a, uint64_t flip) {
  if (UNLIKELY(!int_is_small(a)))
    return wide_count_leading(a, flip);
  uint64_t word = (a.word ^ flip) & word_mask(a.width);
  return word ? a.width + (uint32_t)__builtin_clzll(word) - INT_WORD_BITS : a.width;
}
static inline uint32_t int_leading_zeros(Int a) { return int_count_leading(a, 0); }
static inline uint32_t int_leading_ones(Int a) { return int_count_leading(a, UINT64_MAX); }
uint32_t int_trailing_zeros(Int a);
uint32_t int_trailing_ones(Int a);
uint32_t int_popcount(Int a);
// Leading bits equal to the sign, the sign included.
static inline uint32_t int_sign_bits(Int a) {
  return int_count_leading(a, int_is_negative(a) ? UINT64_MAX : 0);
}
// The width needed as unsigned, and as signed.
static inline uint32_t int_active_bits(Int a) { return a.width - int_leading_zeros(a); }
static inline uint32_t int_signed_bits(Int a) { return a.width - int_sign_bits(a) + 1; }

// Tests.
static inline bool int_is_zero(Int a) {
  return int_is_small(a) ? a.word == 0 : int_active_bits(a) == 0;
}
static inline bool int_is_one(Int a) {
  return int_is_small(a) ? a.word == 1 : int_active_bits(a) == 1;
}
static inline bool int_is_all_ones(Int a) {
  return int_is_small(a) ? a.word == word_mask(a.width) : int_trailing_ones(a) == a.width;
}
bool int_is_signed_min(Int a);
bool int_is_signed_max(Int a);
bool int_is_power_of_two(Int a);
bool int_is_mask(Int a); // 0..01..1, not zero
bool int_intersects(Int a, Int b);

// Comparisons. int_eq is false for different widths; the others take any two widths.
int int_compare_unsigned(Int a, Int b); // -1, 0 or 1
int int_compare_signed(Int a, Int b);
static inline bool int_eq(Int a, Int b) {
  return a.width == b.width &&
         (LIKELY(int_is_small(a)) ? a.word == b.word : int_compare_unsigned(a, b) == 0);
}
static inline bool int_ult(Int a, Int b) { return int_compare_unsigned(a, b) < 0; }
static inline bool int_ule(Int a, Int b) { return int_compare_unsigned(a, b) <= 0; }
static inline bool int_slt(Int a, Int b) { return int_compare_signed(a, b) < 0; }
static inline bool int_sle(Int a, Int b) { return int_compare_signed(a, b) <= 0; }

#define INT_WORDWISE(name, operator)                                                               \
  static inline Int int_##name(Arena *arena, Int a, Int b) {                                       \
    return LIKELY(int_is_small(a)) ? int_small(a.width, a.word operator b.word)                    \
                                   : wide_##name(arena, a, b);                                     \
  }

// Arithmetic wraps. Division is SMT-LIB's: x / 0 is all ones (signed: 1 if x < 0), x % 0 is x.
INT_WORDWISE(add, +)
INT_WORDWISE(sub, -)
Int int_mul(Arena *arena, Int a, Int b);
Int int_udiv(Arena *arena, Int a, Int b);
Int int_urem(Arena *arena, Int a, Int b);
Int int_sdiv(Arena *arena, Int a, Int b);
Int int_srem(Arena *arena, Int a, Int b);
Int int_neg(Arena *arena, Int a);
Int int_abs(Arena *arena, Int a);
Int int_inverse(Arena *arena, Int odd); // the x with odd * x == 1

bool int_umul_overflows(Arena *arena, Int a, Int b);

// Bits. A shift by the width or more shifts everything out.
INT_WORDWISE(and, &)
INT_WORDWISE(or, |)
INT_WORDWISE(xor, ^)
#undef INT_WORDWISE
static inline Int int_not(Arena *arena, Int a) {
  return int_xor(arena, a, int_all_ones(arena, a.width));
}
Int int_shl(Arena *arena, Int a, uint64_t amount);
Int int_lshr(Arena *arena, Int a, uint64_t amount);
Int int_ashr(Arena *arena, Int a, uint64_t amount);
Int int_byte_swap(Arena *arena, Int a);
Int int_bit_reverse(Arena *arena, Int a);

// Changing the width. int_zext and int_sext also truncate, when `width` is the smaller.
static inline Int int_zext(Arena *arena, Int a, uint32_t width) {
  return LIKELY(width <= INT_WORD_BITS) ? int_small(width, int_to_u64(a))
                                        : wide_zext(arena, a, width);
}
Int int_sext(Arena *arena, Int a, uint32_t width);
static inline Int int_trunc(Arena *arena, Int a, uint32_t width) {
  return int_zext(arena, a, width);
}
Int int_extract(Arena *arena, Int a, uint32_t low, uint32_t width);
Int int_insert(Arena *arena, Int a, Int part, uint32_t low);
Int int_concat(Arena *arena, Int high, Int low);

// Text. Parsing takes an optional `-`, then digits of `base` (2, 10 or 16) with no prefix, and is
// false for anything else. With `width` 0 the result has the least width that holds it: as signed
// if it has a `-`, else as unsigned. Otherwise it wraps, and `*fits` (may be NULL) says whether
// the number is in range as signed or as unsigned. An arena is always needed.
bool int_parse(Arena *arena, const char *text, size_t length, unsigned base, uint32_t width,
               Int *result, bool *fits);
const char *int_to_decimal(Arena *arena, Int a, bool is_signed);
const char *int_to_hex(Arena *arena, Int a); // lower case, no prefix, no leading zeros
