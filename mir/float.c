// Every result is rounded in one place, `pack`. MPFR works with two spare bits and reports whether
// it lost more, which is all that `pack` needs to round correctly, subnormals included.
#include "mir/float.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include <mpfr.h>

typedef unsigned __int128 Wide;

enum { WIDE_BITS = 128, SPARE_BITS = 2, EXPONENT_LIMIT = 1 << 20, DECIMAL = 10, MAX_DIGITS = 36 };

typedef enum Kind { KIND_ZERO, KIND_FINITE, KIND_INFINITE, KIND_NAN } Kind;

// A finite value is significand * 2^exponent. A NaN's payload stands at the top of `significand`.
typedef struct Unpacked {
  Kind kind;
  bool negative;
  int64_t exponent;
  Wide significand;
} Unpacked;

static const Wide TOP_BIT = (Wide)1 << (WIDE_BITS - 1);

static const FloatLayout LAYOUTS[] = {
    [FLOAT_NONE] = {"", 0, 0, 0},
    [FLOAT_HALF] = {"half", 16, 5, 11},
    [FLOAT_BFLOAT] = {"bfloat", 16, 8, 8},
    [FLOAT_SINGLE] = {"float", 32, 8, 24},
    [FLOAT_DOUBLE] = {"double", 64, 11, 53},
    [FLOAT_X87] = {"x86_fp80", 80, 15, 64},
    [FLOAT_QUAD] = {"fp128", 128, 15, 113},
    [FLOAT_PPC] = {"ppc_fp128", 128, 11, 106},
};

const FloatLayout *float_layout(FloatFormat format) { return &LAYOUTS[format]; }

FloatFormat float_format_named(const char *name, size_t length) {
  for (FloatFormat format = FLOAT_HALF; format <= FLOAT_PPC; format++)
    if (strlen(float_name(format)) == length && !memcmp(float_name(format), name, length))
      return format;
  return FLOAT_NONE;
}

FloatFormat float_format_of_width(uint32_t width) {
  for (FloatFormat format = FLOAT_HALF; format <= FLOAT_QUAD; format++)
    if (float_width(format) == width)
      return format;
  return FLOAT_NONE;
}

static Wide wide_mask(uint32_t count) { return ((Wide)1 << count) - 1; }

static Wide wide_of(Int a) {
  return int_is_small(a) ? a.word : (Wide)a.limbs[1] << INT_WORD_BITS | a.limbs[0];
}

static Int int_of(Arena *arena, uint32_t width, Wide bits) {
  const uint64_t limbs[] = {(uint64_t)bits, (uint64_t)(bits >> INT_WORD_BITS)};
  return int_from_limbs(arena, width, limbs, 2);
}

static int64_t bit_length(Wide nonzero) {
  uint64_t high = (uint64_t)(nonzero >> INT_WORD_BITS);
  return high ? WIDE_BITS - __builtin_clzll(high)
              : INT_WORD_BITS - __builtin_clzll((uint64_t)nonzero);
}

static uint32_t exponent_shift(const FloatLayout *layout) {
  return layout->width - 1 - layout->exponent_bits;
}

// The exponent of the least subnormal.
static int64_t least_exponent(const FloatLayout *layout) {
  return 3 - (INT64_C(1) << (layout->exponent_bits - 1)) - layout->precision;
}

static Unpacked unpack(FloatFormat format, Int a) {
  if (format == FLOAT_PPC) {
    format = FLOAT_DOUBLE;
    a = int_small(INT_WORD_BITS, int_to_u64(a));
  }
  const FloatLayout *layout = &LAYOUTS[format];
  uint32_t fraction_bits = layout->precision - 1;
  Wide bits = wide_of(a);
  Wide fraction = bits & wide_mask(fraction_bits);
  uint64_t biased = (uint64_t)(bits >> exponent_shift(layout)) & word_mask(layout->exponent_bits);
  bool leading = format == FLOAT_X87 ? bits >> fraction_bits & 1 : biased != 0;
  Unpacked value = {.negative = bits >> (layout->width - 1)};
  if (biased == word_mask(layout->exponent_bits) || (biased && !leading)) {
    value.kind = fraction || !leading ? KIND_NAN : KIND_INFINITE;
    value.significand = fraction << (WIDE_BITS - fraction_bits);
    return value;
  }
  value.significand = fraction | (Wide)leading << fraction_bits;
  value.exponent = least_exponent(layout) + (biased ? (int64_t)biased - 1 : 0);
  value.kind = value.significand ? KIND_FINITE : KIND_ZERO;
  return value;
}

// Divides the significand by 2^count, count > 0, and rounds.
static Wide drop_bits(Unpacked value, int64_t count, Rounding mode) {
  Wide kept = count < WIDE_BITS ? value.significand >> count : 0;
  Wide lost = 1;
  if (count <= WIDE_BITS)
    lost = value.significand << (WIDE_BITS - count);
  switch (mode) {
  case ROUND_NEAREST_EVEN: return kept + (lost > TOP_BIT || (lost == TOP_BIT && (kept & 1)));
  case ROUND_NEAREST_AWAY: return kept + (lost >= TOP_BIT);
  case ROUND_TOWARD_ZERO: return kept;
  default: return kept + (lost && value.negative == (mode == ROUND_DOWN));
  }
}

// The exponent and fraction fields of a finite value, as if the leading bit were implicit.
static Wide round_magnitude(const FloatLayout *layout, Unpacked value, Rounding mode) {
  int64_t least = least_exponent(layout);
  int64_t unit = value.exponent + bit_length(value.significand) - layout->precision;
  if (unit < least)
    unit = least;
  Wide infinity = wide_mask(layout->exponent_bits) << (layout->precision - 1);
  if ((uint64_t)(unit - least) < word_mask(layout->exponent_bits)) {
    Wide significand = unit > value.exponent ? drop_bits(value, unit - value.exponent, mode)
                                             : value.significand << (value.exponent - unit);
    Wide magnitude = ((Wide)(unit - least) << (layout->precision - 1)) + significand;
    if (magnitude < infinity)
      return magnitude;
  }
  bool inward = mode == ROUND_TOWARD_ZERO || mode == (value.negative ? ROUND_UP : ROUND_DOWN);
  return infinity - inward;
}

static Int pack_rounded(Arena *arena, FloatFormat format, Unpacked value, Rounding mode) {
  const FloatLayout *layout = &LAYOUTS[format];
  uint32_t fraction_bits = layout->precision - 1;
  Wide bits = 0;
  if (value.kind == KIND_FINITE)
    bits = round_magnitude(layout, value, mode);
  else if (value.kind != KIND_ZERO)
    bits = wide_mask(layout->exponent_bits) << fraction_bits;
  if (value.kind == KIND_NAN)
    bits |= (value.significand | TOP_BIT) >> (WIDE_BITS - fraction_bits);
  if (format == FLOAT_X87 && bits >> fraction_bits)
    bits = (bits >> fraction_bits << 1 | 1) << fraction_bits | (bits & wide_mask(fraction_bits));
  return int_of(arena, layout->width, bits | (Wide)value.negative << (layout->width - 1));
}

static Int pack(Arena *arena, FloatFormat format, Unpacked value) {
  return pack_rounded(arena, format, value, ROUND_NEAREST_EVEN);
}

FloatClass float_classify(FloatFormat format, Int a) {
  Unpacked value = unpack(format, a);
  uint32_t precision = LAYOUTS[format == FLOAT_PPC ? FLOAT_DOUBLE : format].precision;
  switch (value.kind) {
  case KIND_NAN: return value.significand & TOP_BIT ? FLOAT_QUIET_NAN : FLOAT_SIGNALING_NAN;
  case KIND_INFINITE: return value.negative ? FLOAT_NEGATIVE_INFINITY : FLOAT_POSITIVE_INFINITY;
  case KIND_ZERO: return value.negative ? FLOAT_NEGATIVE_ZERO : FLOAT_POSITIVE_ZERO;
  default:
    if (bit_length(value.significand) < precision)
      return value.negative ? FLOAT_NEGATIVE_SUBNORMAL : FLOAT_POSITIVE_SUBNORMAL;
    return value.negative ? FLOAT_NEGATIVE_NORMAL : FLOAT_POSITIVE_NORMAL;
  }
}

// A number that orders values as they are ordered, both zeros alike.
static __int128 rank(FloatFormat format, Int a) {
  __int128 magnitude = (__int128)(wide_of(a) & wide_mask(float_width(format) - 1));
  return int_is_negative(a) ? -magnitude : magnitude;
}

FloatOrder float_compare(FloatFormat format, Int a, Int b) {
  if (float_is_nan(format, a) || float_is_nan(format, b))
    return FLOAT_UNORDERED;
  if (rank(format, a) == rank(format, b))
    return FLOAT_EQUAL;
  return rank(format, a) < rank(format, b) ? FLOAT_LESS : FLOAT_GREATER;
}

Int float_infinity(Arena *arena, FloatFormat format) {
  return pack(arena, format, (Unpacked){.kind = KIND_INFINITE});
}

Int float_default_nan(Arena *arena, FloatFormat format) {
  return pack(arena, format, (Unpacked){.kind = KIND_NAN});
}

Int float_convert(Arena *arena, FloatFormat from, FloatFormat to, Int a, Rounding mode) {
  return pack_rounded(arena, to, unpack(from, a), mode);
}

Int float_from_double(Arena *arena, FloatFormat format, double value) {
  Int bits = {.width = INT_WORD_BITS};
  memcpy(&bits.word, &value, sizeof value);
  return format == FLOAT_DOUBLE ? bits : pack(arena, format, unpack(FLOAT_DOUBLE, bits));
}

double float_to_double(FloatFormat format, Int a) {
  Int bits = format == FLOAT_DOUBLE ? a : pack(NULL, FLOAT_DOUBLE, unpack(format, a));
  double value;
  memcpy(&value, &bits.word, sizeof value);
  return value;
}

static void set_mpfr(mpfr_t number, Unpacked value) {
  const mp_limb_t limbs[] = {(mp_limb_t)value.significand,
                             (mp_limb_t)(value.significand >> INT_WORD_BITS)};
  mpz_t significand;
  if (value.kind == KIND_NAN)
    mpfr_set_nan(number);
  else if (value.kind == KIND_INFINITE)
    mpfr_set_inf(number, 1);
  else
    mpfr_set_z_2exp(number, mpz_roinit_n(significand, limbs, 2), value.exponent, MPFR_RNDN);
  mpfr_setsign(number, number, value.negative, MPFR_RNDN);
}

// `number` was rounded toward zero; `inexact` says that bits were lost.
static Unpacked unpack_mpfr(mpfr_t number, bool inexact) {
  if (mpfr_nan_p(number))
    return (Unpacked){.kind = KIND_NAN};
  Unpacked value = {.negative = mpfr_signbit(number)};
  if (!mpfr_regular_p(number)) {
    value.kind = mpfr_inf_p(number) ? KIND_INFINITE : KIND_ZERO;
    return value;
  }
  mpz_t significand;
  mpz_init(significand);
  value.kind = KIND_FINITE;
  value.exponent = mpfr_get_z_2exp(significand, number);
  value.significand =
      (Wide)mpz_getlimbn(significand, 1) << INT_WORD_BITS | mpz_getlimbn(significand, 0) | inexact;
  mpz_clear(significand);
  return value;
}

static int call_mpfr(FloatOp op, mpfr_t result, mpfr_t *x) {
  static int (*const unary[])(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = {
      mpfr_sqrt, mpfr_exp, mpfr_exp2, mpfr_exp10, mpfr_log,  mpfr_log2, mpfr_log10, mpfr_sin,
      mpfr_cos,  mpfr_tan, mpfr_asin, mpfr_acos,  mpfr_atan, mpfr_sinh, mpfr_cosh,  mpfr_tanh};
  static int (*const binary[])(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = {
      mpfr_add, mpfr_sub, mpfr_mul, mpfr_div, mpfr_fmod, mpfr_pow, mpfr_atan2};
  if (op == FLOAT_FMA)
    return mpfr_fma(result, x[0], x[1], x[2], MPFR_RNDZ);
  if (op >= FLOAT_ADD)
    return binary[op - FLOAT_ADD](result, x[0], x[1], MPFR_RNDZ);
  return unary[op](result, x[0], MPFR_RNDZ);
}

static Unpacked apply_in_mpfr(FloatFormat format, FloatOp op, const Int *operands) {
  mpfr_t result;
  mpfr_t x[3];
  mpfr_inits2(LAYOUTS[format].precision + SPARE_BITS, result, x[0], x[1], x[2], (mpfr_ptr)NULL);
  for (unsigned i = 0; i < float_op_arity(op); i++)
    set_mpfr(x[i], unpack(format, operands[i]));
  bool inexact = call_mpfr(op, result, x);
  Unpacked value = unpack_mpfr(result, inexact);
  mpfr_clears(result, x[0], x[1], x[2], (mpfr_ptr)NULL);
  mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
  return value;
}

// A double has over twice the precision of each narrower format, so rounding twice does no harm.
// What would need libm is left to MPFR: loading libm costs a sixth of a small job.
static bool apply_in_double(FloatFormat format, FloatOp op, const Int *operands, double *result) {
  if (float_width(format) > INT_WORD_BITS)
    return false;
  double x[3] = {0};
  for (unsigned i = 0; i < float_op_arity(op); i++)
    x[i] = float_to_double(format, operands[i]);
  switch (op) {
  case FLOAT_ADD: *result = x[0] + x[1]; return true;
  case FLOAT_SUB: *result = x[0] - x[1]; return true;
  case FLOAT_MUL: *result = x[0] * x[1]; return true;
  case FLOAT_DIV: *result = x[0] / x[1]; return true;
  default: return false;
  }
}

Int float_apply(Arena *arena, FloatFormat format, FloatOp op, const Int *operands) {
  double machine = 0;
  if (!apply_in_double(format, op, operands, &machine)) {
    Unpacked value = apply_in_mpfr(format, op, operands);
    if (value.kind != KIND_NAN)
      return pack(arena, format, value);
  } else if (!isnan(machine)) {
    return float_from_double(arena, format, machine);
  }
  for (unsigned i = 0; i < float_op_arity(op); i++)
    if (float_is_nan(format, operands[i]))
      return pack(arena, format, unpack(format, operands[i]));
  return float_default_nan(arena, format);
}

static Unpacked round_to_whole(Unpacked value, Rounding mode) {
  if (value.kind == KIND_FINITE && value.exponent < 0) {
    value.significand = drop_bits(value, -value.exponent, mode);
    value.exponent = 0;
    value.kind = value.significand ? KIND_FINITE : KIND_ZERO;
  }
  return value;
}

Int float_round(Arena *arena, FloatFormat format, Int a, Rounding mode) {
  return pack(arena, format, round_to_whole(unpack(format, a), mode));
}

Int float_scale(Arena *arena, FloatFormat format, Int a, int64_t exponent) {
  Unpacked value = unpack(format, a);
  if (exponent > EXPONENT_LIMIT || exponent < -EXPONENT_LIMIT)
    exponent = exponent < 0 ? -EXPONENT_LIMIT : EXPONENT_LIMIT;
  value.exponent += exponent;
  return pack(arena, format, value);
}

Int float_split(Arena *arena, FloatFormat format, Int a, int64_t *exponent) {
  Unpacked value = unpack(format, a);
  *exponent = value.kind == KIND_FINITE ? value.exponent + bit_length(value.significand) : 0;
  value.exponent -= *exponent;
  return pack(arena, format, value);
}

Int float_from_int(Arena *arena, FloatFormat format, Int a, bool is_signed) {
  Unpacked value = {.kind = int_is_zero(a) ? KIND_ZERO : KIND_FINITE,
                    .negative = is_signed && int_is_negative(a)};
  if (value.negative)
    a = int_neg(arena, a);
  if (int_active_bits(a) > WIDE_BITS) {
    uint32_t dropped = int_active_bits(a) - WIDE_BITS;
    value.exponent = dropped;
    value.significand = int_trailing_zeros(a) < dropped;
    a = int_lshr(arena, a, dropped);
  }
  value.significand |= wide_of(a);
  return pack(arena, format, value);
}

static bool fits_integer(Unpacked whole, uint32_t width, bool is_signed) {
  if (whole.kind != KIND_FINITE)
    return whole.kind == KIND_ZERO;
  int64_t length = whole.exponent + bit_length(whole.significand);
  if (!is_signed)
    return !whole.negative && length <= width;
  bool power_of_two = !(whole.significand & (whole.significand - 1));
  return length < width || (length == width && whole.negative && power_of_two);
}

Int float_to_int(Arena *arena, FloatFormat format, Int a, uint32_t width, bool is_signed,
                 bool *in_range) {
  Unpacked whole = round_to_whole(unpack(format, a), ROUND_TOWARD_ZERO);
  bool fits = fits_integer(whole, width, is_signed);
  if (in_range)
    *in_range = fits;
  if (whole.kind == KIND_NAN || whole.kind == KIND_ZERO)
    return int_zero(arena, width);
  if (!fits && is_signed)
    return whole.negative ? int_signed_min(arena, width) : int_signed_max(arena, width);
  if (!fits)
    return whole.negative ? int_zero(arena, width) : int_all_ones(arena, width);
  Int magnitude = int_shl(arena, int_of(arena, width, whole.significand), (uint64_t)whole.exponent);
  return whole.negative ? int_neg(arena, magnitude) : magnitude;
}

bool float_from_decimal(Arena *arena, FloatFormat format, const char *text, Int *result) {
  mpfr_t number;
  char *end = NULL;
  mpfr_init2(number, LAYOUTS[format].precision + SPARE_BITS);
  bool inexact = mpfr_strtofr(number, text, &end, DECIMAL, MPFR_RNDZ);
  *result = pack(arena, format, unpack_mpfr(number, inexact));
  mpfr_clear(number);
  return end != text && !*end;
}

size_t float_to_decimal(FloatFormat format, Int a, char text[FLOAT_TEXT_SIZE]) {
  enum { FEWEST_DIGITS = 6 };
  mpfr_t number;
  mpfr_t read_back;
  mpfr_inits2(LAYOUTS[format].precision, number, read_back, (mpfr_ptr)NULL);
  set_mpfr(number, unpack(format, a));
  for (int digits = FEWEST_DIGITS; digits <= MAX_DIGITS; digits++) {
    mpfr_snprintf(text, FLOAT_TEXT_SIZE, "%.*Rg", digits, number);
    mpfr_set_str(read_back, text, DECIMAL, MPFR_RNDN);
    if (!mpfr_lessgreater_p(number, read_back))
      break;
  }
  mpfr_clears(number, read_back, (mpfr_ptr)NULL);
  return strlen(text);
}
