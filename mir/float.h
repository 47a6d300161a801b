// Floating-point formats, and correctly rounded arithmetic on their bit patterns.
//
// A value is an Int as wide as its format. Rounding is to nearest, ties to even, unless a mode is
// given; subnormals are kept. A NaN result is the first NaN operand made quiet, or else the
// positive default NaN, as in LLVM's constant folder. No result depends on the host. ppc_fp128 can
// only be read, printed and classified. The arena may be NULL for formats of at most 64 bits.
#pragma once

#include "mir/int.h"

typedef enum FloatFormat {
  FLOAT_NONE,
  FLOAT_HALF,
  FLOAT_BFLOAT,
  FLOAT_SINGLE,
  FLOAT_DOUBLE,
  FLOAT_X87,
  FLOAT_QUAD,
  FLOAT_PPC,
} FloatFormat;

typedef struct FloatLayout {
  const char *name; // as in LLVM IR
  uint32_t width;
  uint32_t exponent_bits;
  uint32_t precision; // significand bits, the leading one included
} FloatLayout;

const FloatLayout *float_layout(FloatFormat format);
static inline uint32_t float_width(FloatFormat format) { return float_layout(format)->width; }
static inline const char *float_name(FloatFormat format) { return float_layout(format)->name; }
FloatFormat float_format_named(const char *name, size_t length); // or FLOAT_NONE
FloatFormat float_format_of_width(uint32_t width); // what a plain sN holds, or FLOAT_NONE

// One bit each, as in the mask of G_IS_FPCLASS.
typedef enum FloatClass {
  FLOAT_SIGNALING_NAN = 1 << 0,
  FLOAT_QUIET_NAN = 1 << 1,
  FLOAT_NEGATIVE_INFINITY = 1 << 2,
  FLOAT_NEGATIVE_NORMAL = 1 << 3,
  FLOAT_NEGATIVE_SUBNORMAL = 1 << 4,
  FLOAT_NEGATIVE_ZERO = 1 << 5,
  FLOAT_POSITIVE_ZERO = 1 << 6,
  FLOAT_POSITIVE_SUBNORMAL = 1 << 7,
  FLOAT_POSITIVE_NORMAL = 1 << 8,
  FLOAT_POSITIVE_INFINITY = 1 << 9,
  FLOAT_ANY_NAN = FLOAT_SIGNALING_NAN | FLOAT_QUIET_NAN,
  FLOAT_ANY_INFINITY = FLOAT_NEGATIVE_INFINITY | FLOAT_POSITIVE_INFINITY,
  FLOAT_ANY_NORMAL = FLOAT_NEGATIVE_NORMAL | FLOAT_POSITIVE_NORMAL,
  FLOAT_ANY_SUBNORMAL = FLOAT_NEGATIVE_SUBNORMAL | FLOAT_POSITIVE_SUBNORMAL,
  FLOAT_ANY_ZERO = FLOAT_NEGATIVE_ZERO | FLOAT_POSITIVE_ZERO,
} FloatClass;

// One bit each, so that `order & predicate` evaluates one of LLVM's 16 G_FCMP predicates.
typedef enum FloatOrder {
  FLOAT_EQUAL = 1,
  FLOAT_GREATER = 2,
  FLOAT_LESS = 4,
  FLOAT_UNORDERED = 8,
} FloatOrder;

// Numbered as in LLVM's rounding-mode operands.
typedef enum Rounding {
  ROUND_TOWARD_ZERO,
  ROUND_NEAREST_EVEN,
  ROUND_UP,
  ROUND_DOWN,
  ROUND_NEAREST_AWAY,
} Rounding;

typedef enum FloatOp {
  // One operand.
  FLOAT_SQRT,
  FLOAT_EXP,
  FLOAT_EXP2,
  FLOAT_EXP10,
  FLOAT_LOG,
  FLOAT_LOG2,
  FLOAT_LOG10,
  FLOAT_SIN,
  FLOAT_COS,
  FLOAT_TAN,
  FLOAT_ASIN,
  FLOAT_ACOS,
  FLOAT_ATAN,
  FLOAT_SINH,
  FLOAT_COSH,
  FLOAT_TANH,
  // Two.
  FLOAT_ADD,
  FLOAT_SUB,
  FLOAT_MUL,
  FLOAT_DIV,
  FLOAT_REM, // C's fmod
  FLOAT_POW,
  FLOAT_ATAN2,
  // Three.
  FLOAT_FMA,
} FloatOp;

static inline unsigned float_op_arity(FloatOp op) {
  return 1U + (op >= FLOAT_ADD) + (op >= FLOAT_FMA);
}

FloatClass float_classify(FloatFormat format, Int a);
static inline bool float_is_nan(FloatFormat format, Int a) {
  return float_classify(format, a) & FLOAT_ANY_NAN;
}
FloatOrder float_compare(FloatFormat format, Int a, Int b);

Int float_infinity(Arena *arena, FloatFormat format); // positive; the sign is the top bit
Int float_default_nan(Arena *arena, FloatFormat format);
Int float_from_double(Arena *arena, FloatFormat format, double value);
double float_to_double(FloatFormat format, Int a);

Int float_apply(Arena *arena, FloatFormat format, FloatOp op, const Int *operands);
Int float_round(Arena *arena, FloatFormat format, Int a, Rounding mode);     // to a whole number
Int float_scale(Arena *arena, FloatFormat format, Int a, int64_t exponent);  // ldexp
Int float_split(Arena *arena, FloatFormat format, Int a, int64_t *exponent); // frexp

Int float_convert(Arena *arena, FloatFormat from, FloatFormat to, Int a, Rounding mode);
Int float_from_int(Arena *arena, FloatFormat format, Int a, bool is_signed);
// Rounds toward zero and saturates; NaN gives 0. `*in_range` (may be NULL) is false in those cases.
Int float_to_int(Arena *arena, FloatFormat format, Int a, uint32_t width, bool is_signed,
                 bool *in_range);

typedef enum FloatLiteral {
  FLOAT_LITERAL_OK,
  FLOAT_LITERAL_MALFORMED,  // not a floating-point literal
  FLOAT_LITERAL_INEXACT,    // LLVM: "floating point constant invalid for type"
  FLOAT_LITERAL_WRONG_TYPE, // LLVM: "floating point constant does not have type '...'"
} FloatLiteral;

// Literals as in LLVM IR, without the type: `1.5`, `-2.0e+10`, `0x3FF0000000000000` (a double's
// bits), `0xH3C00`, `0xR`, `0xK`, `0xL`, `0xM`. An arena is always needed.
FloatLiteral float_parse(Arena *arena, FloatFormat format, const char *text, size_t length,
                         Int *result);
enum { FLOAT_TEXT_SIZE = 64 };
// Writes a NUL-terminated literal as LLVM 22 prints it, and returns its length.
size_t float_print(FloatFormat format, Int a, char text[FLOAT_TEXT_SIZE]);

// For people: any decimal number, `inf` or `nan`, rounded to the format; and a short decimal that
// reads back as the same number.
bool float_from_decimal(Arena *arena, FloatFormat format, const char *text, Int *result);
size_t float_to_decimal(FloatFormat format, Int a, char text[FLOAT_TEXT_SIZE]);
