// Floating-point literals as LLVM IR spells them.
#include "mir/float.h"

#include <ctype.h>
#include <gmp.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  DECIMAL = 10,
  HEX = 16,
  HEX_DIGIT_BITS = 4,
  DOUBLE_PRECISION = 53,
  SHORT_DIGITS = 6,
  SHORT_BITS = 20, // enough for SHORT_DIGITS
};

// The letter after `0x`, by format. A double's bits have none, and also spell a float.
static const char PREFIXES[] = {[FLOAT_HALF] = 'H',
                                [FLOAT_BFLOAT] = 'R',
                                [FLOAT_X87] = 'K',
                                [FLOAT_QUAD] = 'L',
                                [FLOAT_PPC] = 'M'};

// As float_convert, but a signaling NaN stays one.
static Int respell(FloatFormat from, FloatFormat to, Int a) {
  Int result = float_convert(NULL, from, to, a, ROUND_NEAREST_EVEN);
  if (float_classify(from, a) == FLOAT_SIGNALING_NAN)
    result.word &= ~(UINT64_C(1) << (float_layout(to)->precision - 2));
  return result;
}

static FloatLiteral narrow_double(FloatFormat format, Int bits, Int *result) {
  if (float_width(format) > INT_WORD_BITS)
    return FLOAT_LITERAL_WRONG_TYPE;
  *result = respell(FLOAT_DOUBLE, format, bits);
  return int_eq(respell(format, FLOAT_DOUBLE, *result), bits) ? FLOAT_LITERAL_OK
                                                              : FLOAT_LITERAL_INEXACT;
}

static bool parse_word(Arena *arena, const char *digits, size_t count, uint64_t *word) {
  Int value = int_small(INT_WORD_BITS, 0);
  bool fits = true;
  if (count &&
      (*digits == '-' || !int_parse(arena, digits, count, HEX, value.width, &value, &fits)))
    return false;
  *word = value.word;
  return fits;
}

// A wide literal is two words: the 80-bit format's high word comes first, the others' low word.
static bool parse_bits(Arena *arena, FloatFormat format, const char *digits, size_t count,
                       Int *result) {
  size_t width = float_width(format);
  size_t first = count;
  if (width > INT_WORD_BITS)
    first = (width - INT_WORD_BITS) / HEX_DIGIT_BITS;
  if (first > count)
    first = format == FLOAT_X87 ? count : 0;
  uint64_t words[2];
  bool swap = format == FLOAT_X87;
  if (!count || !parse_word(arena, digits, first, &words[swap]) ||
      !parse_word(arena, digits + first, count - first, &words[!swap]))
    return false;
  *result = int_from_limbs(arena, (uint32_t)width, words, 2);
  return width >= INT_WORD_BITS || !(words[0] >> width);
}

static FloatLiteral parse_hex(Arena *arena, FloatFormat format, const char *text, size_t length,
                              Int *result) {
  const char *prefix = text[0] ? memchr(PREFIXES, text[0], sizeof PREFIXES) : NULL;
  FloatFormat spelled = prefix ? (FloatFormat)(prefix - PREFIXES) : FLOAT_DOUBLE;
  size_t skip = prefix != NULL;
  if (!parse_bits(arena, spelled, text + skip, length - skip, result))
    return FLOAT_LITERAL_MALFORMED;
  if (spelled == format)
    return FLOAT_LITERAL_OK;
  return prefix ? FLOAT_LITERAL_WRONG_TYPE : narrow_double(format, *result, result);
}

FloatLiteral float_parse(Arena *arena, FloatFormat format, const char *text, size_t length,
                         Int *result) {
  if (length > 2 && text[0] == '0' && text[1] == 'x')
    return parse_hex(arena, format, text + 2, length - 2, result);
  char *copy = memcpy(arena_alloc(arena, length + 1), text, length);
  const char *digits = copy + (*copy == '-' || *copy == '+');
  if (!isdigit((unsigned char)*digits) || digits[strspn(digits, "0123456789")] != '.')
    return FLOAT_LITERAL_MALFORMED;
  char *end = NULL;
  double value = strtod(copy, &end);
  if (end != copy + length)
    return FLOAT_LITERAL_MALFORMED;
  return narrow_double(format, float_from_double(NULL, FLOAT_DOUBLE, value), result);
}

// The leading decimal digits of a positive number, which is about digits * 10^*exponent. LLVM
// truncates to about 20 bits before it rounds, so some short decimals, such as 1e-6, come out one
// too low and are printed in hexadecimal. The estimate of log10(2) decides which.
static uint64_t leading_digits(double value, int *exponent) {
  enum { LOG2_NUMERATOR = 59, LOG2_DENOMINATOR = 196, FIVE = 5 };
  int twos = 0;
  uint64_t odd = (uint64_t)ldexp(frexp(value, &twos), DOUBLE_PRECISION);
  twos += __builtin_ctzll(odd) - DOUBLE_PRECISION;
  odd >>= __builtin_ctzll(odd);
  mpz_t number;
  mpz_t divisor;
  mpz_inits(number, divisor, NULL);
  mpz_ui_pow_ui(number, twos < 0 ? FIVE : 2, (unsigned long)abs(twos));
  mpz_t factor; // a `long` may be too narrow for it
  mpz_mul(number, number, mpz_roinit_n(factor, &(mp_limb_t){odd}, 1));
  size_t bits = mpz_sizeinbase(number, 2);
  size_t tens = bits > SHORT_BITS ? (bits - SHORT_BITS) * LOG2_NUMERATOR / LOG2_DENOMINATOR : 0;
  mpz_ui_pow_ui(divisor, DECIMAL, tens);
  mpz_tdiv_q(number, number, divisor);
  uint64_t digits = mpz_get_ui(number);
  mpz_clears(number, divisor, NULL);
  *exponent = (twos < 0 ? twos : 0) + (int)tens;
  return digits;
}

// Writes six significant digits and a zero; false if they do not read back as `value`.
static bool print_short_decimal(double value, char text[FLOAT_TEXT_SIZE]) {
  enum { LEAST = 100000, END = LEAST * DECIMAL };
  uint64_t digits = 0;
  int exponent = 1 - SHORT_DIGITS;
  if (value != 0) {
    digits = leading_digits(fabs(value), &exponent);
    for (; digits >= END; exponent++)
      digits = (digits + (digits / DECIMAL < END ? DECIMAL / 2 : 0)) / DECIMAL;
    for (; digits < LEAST; exponent--)
      digits *= DECIMAL;
  }
  snprintf(text, FLOAT_TEXT_SIZE, "%s%" PRIu64 ".%05" PRIu64 "0e%+03d", signbit(value) ? "-" : "",
           digits / LEAST, digits % LEAST, exponent + SHORT_DIGITS - 1);
  return strtod(text, NULL) == value;
}

size_t float_print(FloatFormat format, Int a, char text[FLOAT_TEXT_SIZE]) {
  uint64_t low = int_limb(a, 0);
  uint64_t high = int_limb(a, 1);
  if (format == FLOAT_HALF || format == FLOAT_BFLOAT) {
    snprintf(text, FLOAT_TEXT_SIZE, "0x%c%04" PRIX64, PREFIXES[format], low);
  } else if (format == FLOAT_X87) {
    snprintf(text, FLOAT_TEXT_SIZE, "0xK%04" PRIX64 "%016" PRIX64, high, low);
  } else if (PREFIXES[format]) {
    snprintf(text, FLOAT_TEXT_SIZE, "0x%c%016" PRIX64 "%016" PRIX64, PREFIXES[format], low, high);
  } else {
    double value = float_to_double(format, a);
    if (!isfinite(value) || !print_short_decimal(value, text))
      snprintf(text, FLOAT_TEXT_SIZE, "0x%" PRIX64, respell(format, FLOAT_DOUBLE, a).word);
  }
  return strlen(text);
}
