// The multipliers that replace a division by a constant (Granlund and Montgomery; Warren, Hacker's
// Delight, chapter 10). Each is the one that LLVM picks. Below, `high` is the upper half of a
// product.
#pragma once

#include "mir/int.h"

// q = high((x >> pre_shift) * multiplier). If the true multiplier has one more bit than fits, then
// q += (x - q) >> 1. The quotient is q >> post_shift.
typedef struct UnsignedMagic {
  Int multiplier;
  uint32_t pre_shift, post_shift;
  bool overflows;
} UnsignedMagic;

// For dividends with that many leading zeros. The divisor is at least 2.
UnsignedMagic magic_unsigned(Arena *arena, Int divisor, uint32_t leading_zeros);

// q = (high(x * multiplier) + x * correction) >> shift. The quotient is q, plus 1 if q is negative.
typedef struct SignedMagic {
  Int multiplier;
  int correction;
  uint32_t shift;
} SignedMagic;

// The divisor is not 0, 1 or -1, and has at least 3 bits.
SignedMagic magic_signed(Arena *arena, Int divisor);
