#include "combiner/native/magic.h"

// All of these are wide enough that nothing overflows.
typedef struct MagicSearch {
  Arena *arena;
  Int divisor;
  Int worst;    // the largest dividend that leaves the largest remainder
  bool exceeds; // the multiplier must exceed 2^p / divisor, even where that is whole
} MagicSearch;

static MagicSearch search_begin(Arena *arena, Int divisor, Int dividend_count, bool exceeds) {
  uint32_t width = dividend_count.width;
  divisor = int_zext(arena, divisor, width);
  Int multiple = int_sub(arena, dividend_count, int_urem(arena, dividend_count, divisor));
  return (MagicSearch){arena, divisor, int_sub(arena, multiple, int_from_u64(arena, width, 1)),
                       exceeds};
}

static uint32_t search_width(Int divisor) { return 2 * divisor.width + 2; }

static Int multiplier_at(const MagicSearch *search, uint32_t power) {
  Arena *arena = search->arena;
  uint32_t width = search->divisor.width;
  Int scale =
      search->exceeds ? int_one_bit(arena, width, power) : int_low_bits(arena, width, power);
  return int_add(arena, int_udiv(arena, scale, search->divisor), int_from_u64(arena, width, 1));
}

// The error of rounding the multiplier up must not reach the next quotient.
static bool is_precise(const MagicSearch *search, uint32_t power) {
  Arena *arena = search->arena;
  Int scale = int_one_bit(arena, search->divisor.width, power);
  Int error = int_sub(arena, int_mul(arena, multiplier_at(search, power), search->divisor), scale);
  return int_ult(int_mul(arena, error, search->worst), scale);
}

// Every power above a precise one is precise too.
static uint32_t least_power(const MagicSearch *search, uint32_t width) {
  uint32_t low = width, high = 2 * width;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (is_precise(search, middle))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

static UnsignedMagic magic_unshifted(Arena *arena, Int divisor, uint32_t leading_zeros) {
  uint32_t width = divisor.width;
  MagicSearch search = search_begin(
      arena, divisor, int_one_bit(arena, search_width(divisor), width - leading_zeros), false);
  uint32_t power = least_power(&search, width);
  // For 2^(width - 1) + 1 LLVM passes over the least power, and the next is as right.
  power += power == 2 * width - 1 &&
           int_eq(search.worst, int_one_bit(arena, search.worst.width, width - 1));
  Int multiplier = multiplier_at(&search, power);
  bool overflows = !int_fits_unsigned(multiplier, width);
  return (UnsignedMagic){int_trunc(arena, multiplier, width), 0, power - width - overflows,
                         overflows};
}

UnsignedMagic magic_unsigned(Arena *arena, Int divisor, uint32_t leading_zeros) {
  leading_zeros = MIN(leading_zeros, int_leading_zeros(divisor));
  UnsignedMagic magic = magic_unshifted(arena, divisor, leading_zeros);
  uint32_t twos = int_trailing_zeros(divisor);
  if (magic.overflows && twos) { // a smaller dividend needs a less precise multiplier
    magic = magic_unshifted(arena, int_lshr(arena, divisor, twos), leading_zeros + twos);
    magic.pre_shift = twos;
  }
  return magic;
}

SignedMagic magic_signed(Arena *arena, Int divisor) {
  uint32_t width = divisor.width, wide = search_width(divisor);
  bool is_negative = int_is_negative(divisor);
  Int magnitudes =
      int_add(arena, int_one_bit(arena, wide, width - 1), int_from_u64(arena, wide, is_negative));
  MagicSearch search = search_begin(arena, int_abs(arena, divisor), magnitudes, true);
  uint32_t power = least_power(&search, width);
  Int multiplier = int_trunc(arena, multiplier_at(&search, power), width);
  if (is_negative)
    multiplier = int_neg(arena, multiplier);
  bool has_wrapped = int_is_negative(multiplier) != is_negative;
  return (SignedMagic){multiplier, !has_wrapped ? 0 : is_negative ? -1 : 1, power - width};
}
