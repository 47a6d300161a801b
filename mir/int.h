// Integers of any width, in two's complement. An Int is an immutable value, passed by value.
//
// Up to 64 bits it is stored inline and no operation touches the arena, which may then be NULL.
// Beyond, its limbs (least significant first) live in the arena given to the operation that made
// it, or are shared with an operand: use int_copy to move one to another arena. Bits above the
// width are always zero. The operands of a binary operation have one width, unless stated.
// Every operation is total: see the notes on division and shifts.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { INT_WORD_BITS = 64 };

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

// Making values. `value` and `limbs` are truncated or extended to the width.
Int int_from_u64(Arena *arena, uint32_t width, uint64_t value);
Int int_from_i64(Arena *arena, uint32_t width, int64_t value);
Int int_from_limbs(Arena *arena, uint32_t width, const uint64_t *limbs, size_t count);
Int int_copy(Arena *arena, Int a);
Int int_zero(Arena *arena, uint32_t width);
Int int_all_ones(Arena *arena, uint32_t width);
Int int_signed_min(Arena *arena, uint32_t width);
Int int_signed_max(Arena *arena, uint32_t width);
// Masks. Bits that would lie at or past the width are left out.
Int int_bit_range(Arena *arena, uint32_t width, uint32_t low, uint32_t end); // [low, end)
Int int_one_bit(Arena *arena, uint32_t width, uint32_t bit);
Int int_low_bits(Arena *arena, uint32_t width, uint32_t count);
Int int_high_bits(Arena *arena, uint32_t width, uint32_t count);
Int int_splat(Arena *arena, uint32_t width, Int pattern); // repeats `pattern`

// Reading values.
static inline uint64_t int_to_u64(Int a) { return int_is_small(a) ? a.word : a.limbs[0]; }
static inline int64_t int_to_i64(Int a) { // sign-extended, or the low 64 bits
  return int_is_small(a) ? word_signed(a.word, a.width) : (int64_t)a.limbs[0];
}
static inline size_t int_limb_count(uint32_t width) {
  return ((size_t)width + INT_WORD_BITS - 1) / INT_WORD_BITS;
}
uint64_t int_limb(Int a, size_t index);      // zero past the end
uint64_t int_limited(Int a, uint64_t limit); // min(unsigned value, limit)
bool int_bit(Int a, uint32_t bit);           // false past the end
bool int_fits_unsigned(Int a, uint32_t width);
bool int_fits_signed(Int a, uint32_t width);
uint64_t int_hash(Int a);

// Counts. Those of zeros and ones give the width when all bits are such.
uint32_t int_leading_zeros(Int a);
uint32_t int_leading_ones(Int a);
uint32_t int_trailing_zeros(Int a);
uint32_t int_trailing_ones(Int a);
uint32_t int_popcount(Int a);
uint32_t int_sign_bits(Int a);   // leading bits equal to the sign, the sign included
uint32_t int_active_bits(Int a); // width needed as unsigned
uint32_t int_signed_bits(Int a); // width needed as signed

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
bool int_is_negative(Int a);
bool int_is_signed_min(Int a);
bool int_is_signed_max(Int a);
bool int_is_power_of_two(Int a);
bool int_is_mask(Int a);         // 0..01..1, not zero
bool int_is_shifted_mask(Int a); // 0..01..10..0, not zero
bool int_is_subset(Int a, Int b);
bool int_intersects(Int a, Int b);

// Comparisons. int_eq is false for different widths; the others take any two widths.
bool int_eq(Int a, Int b);
int int_compare_unsigned(Int a, Int b); // -1, 0 or 1
int int_compare_signed(Int a, Int b);
static inline bool int_ult(Int a, Int b) { return int_compare_unsigned(a, b) < 0; }
static inline bool int_ule(Int a, Int b) { return int_compare_unsigned(a, b) <= 0; }
static inline bool int_slt(Int a, Int b) { return int_compare_signed(a, b) < 0; }
static inline bool int_sle(Int a, Int b) { return int_compare_signed(a, b) <= 0; }

// Arithmetic wraps. Division is SMT-LIB's: x / 0 is all ones (signed: 1 if x < 0), x % 0 is x.
Int int_add(Arena *arena, Int a, Int b);
Int int_sub(Arena *arena, Int a, Int b);
Int int_mul(Arena *arena, Int a, Int b);
Int int_udiv(Arena *arena, Int a, Int b);
Int int_urem(Arena *arena, Int a, Int b);
Int int_sdiv(Arena *arena, Int a, Int b);
Int int_srem(Arena *arena, Int a, Int b);
Int int_neg(Arena *arena, Int a);
Int int_abs(Arena *arena, Int a);
Int int_inverse(Arena *arena, Int odd); // the x with odd * x == 1

bool int_uadd_overflows(Arena *arena, Int a, Int b);
bool int_sadd_overflows(Arena *arena, Int a, Int b);
bool int_ssub_overflows(Arena *arena, Int a, Int b);
bool int_umul_overflows(Arena *arena, Int a, Int b);
bool int_smul_overflows(Arena *arena, Int a, Int b);

// Bits. A shift by the width or more shifts everything out; a rotation is modulo the width.
Int int_and(Arena *arena, Int a, Int b);
Int int_or(Arena *arena, Int a, Int b);
Int int_xor(Arena *arena, Int a, Int b);
Int int_not(Arena *arena, Int a);
Int int_shl(Arena *arena, Int a, uint64_t amount);
Int int_lshr(Arena *arena, Int a, uint64_t amount);
Int int_ashr(Arena *arena, Int a, uint64_t amount);
Int int_rotl(Arena *arena, Int a, uint64_t amount);
Int int_rotr(Arena *arena, Int a, uint64_t amount);
Int int_byte_swap(Arena *arena, Int a);
Int int_bit_reverse(Arena *arena, Int a);

// Changing the width. int_zext and int_sext also truncate, when `width` is the smaller.
Int int_zext(Arena *arena, Int a, uint32_t width);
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
