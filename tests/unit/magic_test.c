// The multipliers for division by a constant, against real division.
#include "base/random.h"
#include "combiner/native/magic.h"
#include "tests/support/test.h"

static uint64_t unsigned_quotient(UnsignedMagic magic, uint64_t dividend) {
  unsigned __int128 product =
      (unsigned __int128)(dividend >> magic.pre_shift) * magic.multiplier.word;
  uint64_t high = (uint64_t)(product >> magic.multiplier.width);
  return (magic.overflows ? high + (dividend - high) / 2 : high) >> magic.post_shift;
}

static int64_t signed_quotient(SignedMagic magic, int64_t dividend) {
  __int128 high = (__int128)dividend * int_to_i64(magic.multiplier) >> magic.multiplier.width;
  int64_t floor = (int64_t)(high + (__int128)dividend * magic.correction) >> magic.shift;
  return floor + (floor < 0);
}

// The dividends have that many leading zeros when they are read as unsigned.
static void check(Int divisor, uint32_t zeros, const uint64_t *dividends, size_t count) {
  if (divisor.word < 2)
    return;
  Arena arena = {0};
  UnsignedMagic as_unsigned = magic_unsigned(&arena, divisor, zeros);
  bool is_unit = int_is_all_ones(divisor);
  SignedMagic as_signed = is_unit ? (SignedMagic){0} : magic_signed(&arena, divisor);
  for (size_t i = 0; i < count; i++) {
    uint64_t small = dividends[i] & word_mask(divisor.width - zeros);
    int64_t number = word_signed(dividends[i], divisor.width);
    assert_int_equal(unsigned_quotient(as_unsigned, small), small / divisor.word);
    if (!is_unit)
      assert_int_equal(signed_quotient(as_signed, number), number / int_to_i64(divisor));
  }
  arena_free(&arena);
}

TEST(every_narrow_division_is_right) {
  uint64_t dividends[256];
  for (size_t i = 0; i < COUNT_OF(dividends); i++)
    dividends[i] = i;
  for (uint32_t width = 3; width <= 8; width++)
    for (uint64_t divisor = 2; divisor >> width == 0; divisor++)
      for (uint32_t zeros = 0; zeros <= width; zeros++)
        check(int_small(width, divisor), zeros, dividends, (size_t)1 << width);
}

// An error would show first just below the largest multiples of the divisor.
TEST(wide_divisions_are_right_at_the_ends) {
  Random random = {1};
  for (int round = 0; round < 5000; round++) {
    uint32_t width = 9 + random_below(&random, 56), zeros = random_below(&random, 3);
    Int divisor = int_small(width, random_next(&random) >> random_below(&random, 63) | 2);
    uint64_t top = word_mask(width - zeros), half = word_mask(width - 1);
    uint64_t below_top = top - top % divisor.word - 1, below_half = half - half % divisor.word - 1;
    uint64_t dividends[] = {0,         top,        half,        ~half,
                            below_top, below_half, -below_half, random_next(&random)};
    check(divisor, zeros, dividends, COUNT_OF(dividends));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_narrow_division_is_right),
      cmocka_unit_test(wide_divisions_are_right_at_the_ends),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
