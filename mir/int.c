#include "mir/int.h"

#include "base/str.h"

#include <gmp.h>
#include <string.h>

_Static_assert(sizeof(mp_limb_t) == sizeof(uint64_t), "GMP limbs must have 64 bits");

enum { DECIMAL = 10, HEX = 16, HEX_DIGIT_BITS = 4 };

static const uint64_t *limbs_of(const Int *a) { return int_is_small(*a) ? &a->word : a->limbs; }

static mp_size_t size_of(Int a) { return (mp_size_t)int_limb_count(a.width); }

static uint64_t *new_limbs(Arena *arena, uint32_t width) {
  return arena_alloc(arena, int_limb_count(width) * sizeof(uint64_t));
}

// Wraps limbs just computed for a width over 64, clearing the bits above it.
static Int finish(uint32_t width, uint64_t *limbs) {
  if (width % INT_WORD_BITS)
    limbs[width / INT_WORD_BITS] &= word_mask(width % INT_WORD_BITS);
  return (Int){.width = width, .limbs = limbs};
}

Int int_from_limbs(Arena *arena, uint32_t width, const uint64_t *limbs, size_t count) {
  if (width <= INT_WORD_BITS)
    return int_small(width, count ? limbs[0] : 0);
  uint64_t *result = new_limbs(arena, width);
  size_t size = int_limb_count(width);
  if (count)
    memcpy(result, limbs, (count < size ? count : size) * sizeof *result);
  return finish(width, result);
}

Int wide_from_u64(Arena *arena, uint32_t width, uint64_t value) {
  return int_from_limbs(arena, width, &value, 1);
}

Int int_from_i64(Arena *arena, uint32_t width, int64_t value) {
  return int_sext(arena, int_small(INT_WORD_BITS, (uint64_t)value), width);
}

Int int_random(Arena *arena, uint32_t width, Random *random) {
  if (width <= INT_WORD_BITS)
    return int_small(width, random_next(random));
  size_t count = int_limb_count(width);
  uint64_t *limbs = arena_array(arena, uint64_t, count);
  for (size_t i = 0; i < count; i++)
    limbs[i] = random_next(random);
  return int_from_limbs(arena, width, limbs, count);
}

Int int_copy(Arena *arena, Int a) {
  return int_from_limbs(arena, a.width, limbs_of(&a), int_limb_count(a.width));
}

Int wide_bit_range(Arena *arena, uint32_t width, uint32_t low, uint32_t end) {
  uint64_t *result = new_limbs(arena, width);
  for (uint32_t base = 0; base < MIN(end, width); base += INT_WORD_BITS)
    result[base / INT_WORD_BITS] = word_mask(end - base) & ~word_mask(low > base ? low - base : 0);
  return finish(width, result);
}

Int int_splat(Arena *arena, uint32_t width, Int pattern) {
  Int result = int_zext(arena, pattern, width);
  for (uint64_t filled = pattern.width; filled && filled < width; filled *= 2)
    result = int_or(arena, result, int_shl(arena, result, filled));
  return result;
}

uint64_t int_limb(Int a, size_t index) {
  return index < int_limb_count(a.width) ? limbs_of(&a)[index] : 0;
}

uint64_t int_limited(Int a, uint64_t limit) {
  bool huge = !int_is_small(a) && int_active_bits(a) > INT_WORD_BITS;
  return huge || int_to_u64(a) > limit ? limit : int_to_u64(a);
}

bool int_fits_unsigned(Int a, uint32_t width) { return int_active_bits(a) <= width; }
bool int_fits_signed(Int a, uint32_t width) { return int_signed_bits(a) <= width; }

uint64_t int_hash(Int a) {
  const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
  uint64_t hash = a.width * golden_ratio;
  for (mp_size_t i = 0; i < size_of(a); i++) {
    hash = (hash ^ limbs_of(&a)[i]) * golden_ratio;
    hash ^= hash >> (INT_WORD_BITS / 2);
  }
  return hash;
}

// Limb `index` with the bits inside the width flipped where `flip` has ones.
static uint64_t flipped_limb(Int a, mp_size_t index, uint64_t flip) {
  return limbs_of(&a)[index] ^ (flip & word_mask(a.width - (uint32_t)index * INT_WORD_BITS));
}

uint32_t wide_count_leading(Int a, uint64_t flip) {
  for (mp_size_t i = size_of(a); i-- > 0;) {
    uint64_t limb = flipped_limb(a, i, flip);
    if (limb)
      return a.width - ((uint32_t)(i + 1) * INT_WORD_BITS - (uint32_t)__builtin_clzll(limb));
  }
  return a.width;
}

static uint32_t count_trailing(Int a, uint64_t flip) {
  for (mp_size_t i = 0; i < size_of(a); i++) {
    uint64_t limb = flipped_limb(a, i, flip);
    if (limb)
      return (uint32_t)i * INT_WORD_BITS + (uint32_t)__builtin_ctzll(limb);
  }
  return a.width;
}

uint32_t int_trailing_zeros(Int a) { return count_trailing(a, 0); }
uint32_t int_trailing_ones(Int a) { return count_trailing(a, UINT64_MAX); }

uint32_t int_popcount(Int a) {
  return int_is_small(a) ? (uint32_t)__builtin_popcountll(a.word)
                         : (uint32_t)mpn_popcount(a.limbs, size_of(a));
}

bool int_is_signed_min(Int a) { return int_trailing_zeros(a) == a.width - 1; }
bool int_is_signed_max(Int a) { return int_trailing_ones(a) == a.width - 1; }
bool int_is_power_of_two(Int a) { return int_popcount(a) == 1; }
bool int_is_mask(Int a) { return int_bit(a, 0) && int_popcount(a) == int_active_bits(a); }

bool int_intersects(Int a, Int b) {
  for (mp_size_t i = 0; i < size_of(a); i++)
    if (limbs_of(&a)[i] & limbs_of(&b)[i])
      return true;
  return false;
}

// Limb `index` of `a` extended for ever with `fill`.
static uint64_t extended_limb(Int a, mp_size_t index, uint64_t fill) {
  return index < size_of(a) ? flipped_limb(a, index, fill) ^ fill : fill;
}

static int compare_extended(Int a, Int b, uint64_t fill) {
  for (mp_size_t i = size_of(a.width > b.width ? a : b); i-- > 0;) {
    uint64_t left = extended_limb(a, i, fill);
    uint64_t right = extended_limb(b, i, fill);
    if (left != right)
      return left < right ? -1 : 1;
  }
  return 0;
}

int int_compare_unsigned(Int a, Int b) { return compare_extended(a, b, 0); }

int int_compare_signed(Int a, Int b) {
  bool negative = int_is_negative(a);
  if (negative != int_is_negative(b))
    return negative ? -1 : 1;
  return compare_extended(a, b, negative ? UINT64_MAX : 0);
}

#define LIMBWISE(name, mpn_function)                                                               \
  Int name(Arena *arena, Int a, Int b) {                                                           \
    uint64_t *result = new_limbs(arena, a.width);                                                  \
    mpn_function(result, a.limbs, b.limbs, size_of(a));                                            \
    return finish(a.width, result);                                                                \
  }

LIMBWISE(wide_add, mpn_add_n)
LIMBWISE(wide_sub, mpn_sub_n)
LIMBWISE(wide_and, mpn_and_n)
LIMBWISE(wide_or, mpn_ior_n)
LIMBWISE(wide_xor, mpn_xor_n)

Int int_mul(Arena *arena, Int a, Int b) {
  if (int_is_small(a))
    return int_small(a.width, a.word * b.word);
  uint64_t *result = arena_alloc(arena, 2 * int_limb_count(a.width) * sizeof *result);
  mpn_mul_n(result, a.limbs, b.limbs, size_of(a));
  return finish(a.width, result);
}

static Int divide(Arena *arena, Int a, Int b, bool want_remainder) {
  if (int_is_zero(b))
    return want_remainder ? a : int_all_ones(arena, a.width);
  if (int_is_small(a))
    return int_small(a.width, want_remainder ? a.word % b.word : a.word / b.word);
  uint64_t *quotient = new_limbs(arena, a.width);
  uint64_t *remainder = new_limbs(arena, a.width);
  mp_size_t divisor_size = (mp_size_t)int_limb_count(int_active_bits(b));
  mpn_tdiv_qr(quotient, remainder, 0, a.limbs, size_of(a), b.limbs, divisor_size);
  return finish(a.width, want_remainder ? remainder : quotient);
}

Int int_udiv(Arena *arena, Int a, Int b) { return divide(arena, a, b, false); }
Int int_urem(Arena *arena, Int a, Int b) { return divide(arena, a, b, true); }

Int int_sdiv(Arena *arena, Int a, Int b) {
  Int quotient = int_udiv(arena, int_abs(arena, a), int_abs(arena, b));
  return int_is_negative(a) != int_is_negative(b) ? int_neg(arena, quotient) : quotient;
}

Int int_srem(Arena *arena, Int a, Int b) {
  Int remainder = int_urem(arena, int_abs(arena, a), int_abs(arena, b));
  return int_is_negative(a) ? int_neg(arena, remainder) : remainder;
}

Int int_neg(Arena *arena, Int a) { return int_sub(arena, int_zero(arena, a.width), a); }
Int int_abs(Arena *arena, Int a) { return int_is_negative(a) ? int_neg(arena, a) : a; }

// Newton's iteration doubles the number of correct bits; an odd number is its own inverse mod 8.
Int int_inverse(Arena *arena, Int odd) {
  Int two = int_from_u64(arena, odd.width, 2);
  Int inverse = odd;
  for (uint64_t correct = 3; correct < odd.width; correct *= 2)
    inverse = int_mul(arena, inverse, int_sub(arena, two, int_mul(arena, odd, inverse)));
  return inverse;
}

bool int_umul_overflows(Arena *arena, Int a, Int b) {
  if (int_is_small(a))
    return (unsigned __int128)a.word * b.word > word_mask(a.width);
  uint32_t wide = 2 * a.width;
  return !int_fits_unsigned(int_mul(arena, int_zext(arena, a, wide), int_zext(arena, b, wide)),
                            a.width);
}

// The 64 bits of `a` from bit `low` up; zero outside it.
static uint64_t word_at(Int a, int64_t low) {
  if (low < 0)
    return low <= -INT_WORD_BITS ? 0 : int_limb(a, 0) << -low;
  size_t index = (size_t)low / INT_WORD_BITS;
  uint32_t shift = (uint32_t)low % INT_WORD_BITS;
  uint64_t high = shift ? int_limb(a, index + 1) << (INT_WORD_BITS - shift) : 0;
  return int_limb(a, index) >> shift | high;
}

static Int window(Arena *arena, Int a, int64_t low, uint32_t width) {
  if (width <= INT_WORD_BITS)
    return int_small(width, word_at(a, low));
  uint64_t *result = new_limbs(arena, width);
  for (size_t i = 0; i < int_limb_count(width); i++)
    result[i] = word_at(a, low + (int64_t)i * INT_WORD_BITS);
  return finish(width, result);
}

static uint32_t clamp_amount(Int a, uint64_t amount) {
  return amount < a.width ? (uint32_t)amount : a.width;
}

Int int_shl(Arena *arena, Int a, uint64_t amount) {
  if (int_is_small(a))
    return int_small(a.width, amount < a.width ? a.word << amount : 0);
  return window(arena, a, -(int64_t)clamp_amount(a, amount), a.width);
}

Int int_lshr(Arena *arena, Int a, uint64_t amount) {
  return window(arena, a, clamp_amount(a, amount), a.width);
}

Int int_ashr(Arena *arena, Int a, uint64_t amount) {
  Int shifted = int_lshr(arena, a, amount);
  if (!int_is_negative(a))
    return shifted;
  return int_or(arena, shifted, int_high_bits(arena, a.width, clamp_amount(a, amount)));
}

static uint64_t reverse_bytes(uint64_t word) { return __builtin_bswap64(word); }

static uint64_t reverse_bits(uint64_t word) {
  for (unsigned step = 1; step < BYTE_BITS; step *= 2) {
    uint64_t low_halves = UINT64_MAX / ((UINT64_C(1) << step) + 1);
    word = (word & low_halves) << step | (word >> step & low_halves);
  }
  return reverse_bytes(word);
}

static Int reverse(Arena *arena, Int a, uint64_t (*reverse_word)(uint64_t)) {
  int64_t top = (int64_t)a.width - INT_WORD_BITS;
  if (int_is_small(a))
    return int_small(a.width, reverse_word(word_at(a, top)));
  uint64_t *result = new_limbs(arena, a.width);
  for (mp_size_t i = 0; i < size_of(a); i++)
    result[i] = reverse_word(word_at(a, top - i * INT_WORD_BITS));
  return finish(a.width, result);
}

Int int_byte_swap(Arena *arena, Int a) { return reverse(arena, a, reverse_bytes); }
Int int_bit_reverse(Arena *arena, Int a) { return reverse(arena, a, reverse_bits); }

Int wide_zext(Arena *arena, Int a, uint32_t width) {
  if (width == a.width)
    return a;
  return int_from_limbs(arena, width, limbs_of(&a), int_limb_count(a.width));
}

Int int_sext(Arena *arena, Int a, uint32_t width) {
  if (width <= INT_WORD_BITS)
    return int_small(width, (uint64_t)int_to_i64(a));
  Int extended = int_zext(arena, a, width);
  if (width <= a.width || !int_is_negative(a))
    return extended;
  return int_or(arena, extended, int_bit_range(arena, width, a.width, width));
}

Int int_extract(Arena *arena, Int a, uint32_t low, uint32_t width) {
  return window(arena, a, low, width);
}

Int int_insert(Arena *arena, Int a, Int part, uint32_t low) {
  Int keep = int_not(arena, int_bit_range(arena, a.width, low, low + part.width));
  return int_or(arena, int_and(arena, a, keep), window(arena, part, -(int64_t)low, a.width));
}

Int int_concat(Arena *arena, Int high, Int low) {
  uint32_t width = high.width + low.width;
  return int_or(arena, window(arena, high, -(int64_t)low.width, width),
                int_zext(arena, low, width));
}

// The digits as a non-negative number: its width leaves room for a sign.
static Int parse_magnitude(Arena *arena, const char *digits, size_t count, unsigned base) {
  if (count * HEX_DIGIT_BITS < INT_WORD_BITS) {
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
      value = value * base + char_digit_value(digits[i]);
    return int_small(INT_WORD_BITS, value);
  }
  unsigned char *values = arena_alloc(arena, count);
  for (size_t i = 0; i < count; i++)
    values[i] = (unsigned char)char_digit_value(digits[i]);
  uint32_t width = (uint32_t)count * HEX_DIGIT_BITS + 2 * INT_WORD_BITS;
  uint64_t *limbs = new_limbs(arena, width);
  size_t used = (size_t)mpn_set_str(limbs, values, count, (int)base);
  return int_from_limbs(arena, width, limbs, used);
}

bool int_parse(Arena *arena, const char *text, size_t length, unsigned base, uint32_t width,
               Int *result, bool *fits) {
  size_t negative = length && text[0] == '-';
  if (length == negative || length > INT32_MAX / HEX_DIGIT_BITS)
    return false;
  for (size_t i = negative; i < length; i++)
    if (char_digit_value(text[i]) >= base)
      return false;
  Int value = parse_magnitude(arena, text + negative, length - negative, base);
  if (negative)
    value = int_neg(arena, value);
  uint32_t needed =
      negative || int_is_zero(value) ? int_signed_bits(value) : int_active_bits(value);
  if (fits)
    *fits = !width || needed <= width;
  *result = int_sext(arena, value, width ? width : needed);
  return true;
}

static const char *format(Arena *arena, Int magnitude, int base, bool negative) {
  mpz_t number;
  mpz_roinit_n(number, limbs_of(&magnitude), negative ? -size_of(magnitude) : size_of(magnitude));
  return mpz_get_str(arena_alloc(arena, mpz_sizeinbase(number, base) + 2), base, number);
}

const char *int_to_decimal(Arena *arena, Int a, bool is_signed) {
  bool negative = is_signed && int_is_negative(a);
  return format(arena, negative ? int_neg(arena, a) : a, DECIMAL, negative);
}

const char *int_to_hex(Arena *arena, Int a) { return format(arena, a, HEX, false); }
