// The semantics of the float opcodes, and of G_SELECT, which may carry their flags.
#include "semantics/opcodes/table.h"
#include "semantics/term/graph.h"

enum { GREATER = 1 << 0, SIGNED = 1 << 0, SATURATE = 1 << 1, ORDER_BITS = 4, CLASS_BITS = 10 };
// What a minimum or maximum does with one NaN, if not to ignore it. A loose one may spread a
// signaling NaN, and need not order zeros.
enum { NAN_SPREADS = 1 << 1, SIGNAL_SPREADS = 1 << 2, LOOSE = 1 << 3 };

static FloatFormat result_format(const LaneStep *s) {
  return type_float_format(s->operation->results[0].type);
}

static FloatFormat operand_format(const LaneStep *s, unsigned index) {
  return type_float_format(s->operation->operands[index].type);
}

static void poison_unless_finite(LaneStep *s, FloatFormat format, Term a) {
  POISON_IF_FLAG(s, FLAG_NNAN, term_float_is(s->d, format, a, FLOAT_ANY_NAN));
  POISON_IF_FLAG(s, FLAG_NINF, term_float_is(s->d, format, a, FLOAT_ANY_INFINITY));
}

static Term with_sign(Domain *d, Term a, Term sign) { return term_insert(d, a, sign, a.width - 1); }

static Term any_zero(LaneStep *s, FloatFormat format, Term a) {
  if (!step_may_have(s, FLAG_NSZ))
    return a;
  Domain *d = s->d;
  Term loose = term_and(d, step_has(s, FLAG_NSZ), term_float_is(d, format, a, FLOAT_ANY_ZERO));
  if (term_is_false(loose))
    return a;
  // LLVM's folds let each use see another sign, which the LangRef does not promise.
  Term flips = term_choose(d, 1);
  if (d->charges_flags && d->is_before && d->mode == CHOOSE_SYMBOLIC)
    flips = term_xor(d, flips,
                     term_and(d, term_doubt(d, 1),
                              graph_variable(d, 1, HOLDS_CHOICE | HOLDS_UNDEF | HOLDS_BEFORE)));
  flips = term_and(d, loose, flips);
  return term_ite(d, flips, term_xor(d, a, term_signed_min(d, a.width)), a);
}

// An operand, subject to what the instruction's flags assert of it.
static Term operand(LaneStep *s, unsigned index) {
  poison_unless_finite(s, operand_format(s, index), s->x[index]);
  return s->x[index];
}

// The same, where the sign of a zero shows in more than the sign of a zero result.
static Term signed_operand(LaneStep *s, unsigned index) {
  return any_zero(s, operand_format(s, index), operand(s, index));
}

static Term exact_result(LaneStep *s, Term a) {
  poison_unless_finite(s, result_format(s), a);
  return any_zero(s, result_format(s), a);
}

static Term rounded_result(LaneStep *s, Term a) {
  Domain *d = s->d;
  if (s->operation->opcode >= G_STRICT_FADD && s->operation->opcode <= G_STRICT_FLDEXP)
    a = term_float_any_nan(d, result_format(s), a, term_bool(false));
  if (step_may_have(s, MEANING_LOOSE_FLAGS)) {
    Term flags = term_and(d, s->operation->flags, flags_term(MEANING_LOOSE_FLAGS));
    a = term_xor(d, a, term_leeway(d, (Leeway){LEEWAY_FLAGS, flags, a}, a.width));
  }
  return exact_result(s, a);
}

static void read_operands(LaneStep *s, FloatOp op, Term *x) {
  bool sees_signs = op == FLOAT_DIV || op == FLOAT_POW || op == FLOAT_ATAN2;
  for (unsigned i = 0; i < float_op_arity(op); i++)
    x[i] = sees_signs ? signed_operand(s, i) : operand(s, i);
}

static Term apply(LaneStep *s, FloatOp op) {
  Term x[STEP_MAX_OPERANDS];
  read_operands(s, op, x);
  return term_float(s->d, result_format(s), op, x);
}

static Term within_an_ulp(Domain *d, FloatFormat format, Term a) {
  Term rounded = term_float_is(d, format, a, FLOAT_ANY_NORMAL | FLOAT_ANY_SUBNORMAL);
  Term error = term_leeway(d, (Leeway){LEEWAY_LIBRARY, rounded, a}, 2);
  Term step = term_ite(d, term_bit(d, error, 1), term_like(d, a, 1), term_like(d, a, -1));
  return term_ite(d, term_bit(d, error, 0), term_add(d, a, step), a);
}

// pow(1, y) and pow(x, 0) are 1, but need not be if the other operand is a signaling NaN.
static Term library_value(Domain *d, FloatFormat format, FloatOp op, const Term *x) {
  Term a = term_float(d, format, op, x);
  if (op == FLOAT_POW)
    a = term_ite(d, term_and(d, term_float_may_signal(d, format, x, 2), term_doubt(d, 1)),
                 term_from_int(float_default_nan(d->arena, format)), a);
  return within_an_ulp(d, format, a);
}

// A library's function may be off by one ulp. No library has one for 16 bits, so those are computed
// in single precision.
static Term library_result(LaneStep *s, FloatOp op) {
  Domain *d = s->d;
  FloatFormat format = result_format(s);
  Term x[STEP_MAX_OPERANDS];
  read_operands(s, op, x);
  if (s->width >= float_width(FLOAT_SINGLE))
    return rounded_result(s, library_value(d, format, op, x));
  for (unsigned i = 0; i < float_op_arity(op); i++)
    x[i] = term_float_convert(d, format, FLOAT_SINGLE, x[i], ROUND_NEAREST_EVEN);
  Term single = library_value(d, FLOAT_SINGLE, op, x);
  return rounded_result(
      s, within_an_ulp(d, format,
                       term_float_convert(d, FLOAT_SINGLE, format, single, ROUND_NEAREST_EVEN)));
}

static Term arithmetic(LaneStep *s) { return rounded_result(s, apply(s, s->variant)); }
static Term library(LaneStep *s) { return library_result(s, s->variant); }

static Term sine_and_cosine(LaneStep *s) {
  s->second = library_result(s, FLOAT_COS);
  return library_result(s, FLOAT_SIN);
}

static Term multiply_then_add(LaneStep *s) {
  Term x[] = {apply(s, FLOAT_MUL), operand(s, 2)};
  return rounded_result(s, term_float(s->d, result_format(s), FLOAT_ADD, x));
}

// The order of the multiplications is unspecified, so the result is too.
static Term integer_power(LaneStep *s) {
  Domain *d = s->d;
  FloatFormat format = result_format(s);
  Term x[] = {term_float_convert(d, format, FLOAT_QUAD, signed_operand(s, 0), ROUND_NEAREST_EVEN),
              term_float_from_int(d, FLOAT_QUAD, s->x[1], true)};
  Term exact = term_float_convert(d, FLOAT_QUAD, format, term_float(d, FLOAT_QUAD, FLOAT_POW, x),
                                  ROUND_NEAREST_EVEN);
  Leeway order = {LEEWAY_ORDER, term_bool(true), term_concat(d, x[0], x[1])};
  return exact_result(s, term_xor(d, exact, term_leeway(d, order, s->width)));
}

static Term scale(LaneStep *s) {
  return rounded_result(s, term_float_scale(s->d, result_format(s), operand(s, 0), s->x[1]));
}

static Term split_exponent(LaneStep *s) {
  Domain *d = s->d;
  uint32_t width = s->operation->results[1].type.bits;
  Term fraction = term_float_split(d, result_format(s), operand(s, 0), &s->second);
  s->second = term_sext(d, s->second, width);
  Term special = term_float_is(d, result_format(s), s->x[0], FLOAT_ANY_NAN | FLOAT_ANY_INFINITY);
  if (!term_is_false(special))
    s->second = term_ite(d, special, term_choose(d, width), s->second);
  return exact_result(s, fraction);
}

static Term split_whole(LaneStep *s) {
  Domain *d = s->d;
  FloatFormat format = result_format(s);
  Term a = operand(s, 0);
  Term whole = term_float_round(d, format, a, ROUND_TOWARD_ZERO);
  Term fraction = term_ite(d, term_float_is(d, format, a, FLOAT_ANY_INFINITY), term_like(d, a, 0),
                           term_float(d, format, FLOAT_SUB, (Term[]){a, whole}));
  s->second = exact_result(s, whole);
  return exact_result(s, term_float_any_nan(d, format, with_sign(d, fraction, term_sign(d, a)),
                                            term_float_may_signal(d, format, &a, 1)));
}

static Term round_to_whole(LaneStep *s) {
  return exact_result(s, term_float_round(s->d, result_format(s), operand(s, 0), s->variant));
}

static Term negate(LaneStep *s) {
  return exact_result(s, term_xor(s->d, s->x[0], term_signed_min(s->d, s->width)));
}

// By the LangRef nsz leaves the sign of a zero open here too, but LLVM's combines take it as clear.
static Term absolute(LaneStep *s) {
  Domain *d = s->d;
  Term size = term_and(d, operand(s, 0), term_signed_max(d, s->width));
  Term is_open = term_and(d, step_has(s, FLAG_NSZ), term_is_zero(d, size));
  if (term_is_false(is_open))
    return size;
  return term_ite(d, term_and(d, is_open, term_doubt(d, 1)), term_signed_min(d, s->width), size);
}

static Term copy_sign(LaneStep *s) {
  return exact_result(s, with_sign(s->d, s->x[0], term_sign(s->d, signed_operand(s, 1))));
}

static Term canonicalize(LaneStep *s) {
  return exact_result(s, term_float_any_nan(s->d, result_format(s), s->x[0], term_bool(false)));
}

// LLVM takes a result of arithmetic to be quiet, though its folds may leave one that is not.
static Term signals(Domain *d, FloatFormat format, Term a) {
  return term_float_is_computed(d, format, a)
             ? term_and(d, term_float_may_signal(d, format, &a, 1), term_doubt(d, 1))
             : term_float_is(d, format, a, FLOAT_SIGNALING_NAN);
}

static Term extreme(LaneStep *s) {
  Domain *d = s->d;
  FloatFormat format = result_format(s);
  Term a = operand(s, 0);
  Term b = operand(s, 1);
  bool greater = s->variant & GREATER;
  Term equal = term_float_compare(d, format, a, b, FLOAT_EQUAL);
  // Equal numbers differ at most in the sign of zero.
  Term a_loses = term_float_is(d, format, a, greater ? FLOAT_NEGATIVE_ZERO : FLOAT_POSITIVE_ZERO);
  Term tie = term_ite(d, a_loses, b, a);
  Term a_nan = term_float_is(d, format, a, FLOAT_ANY_NAN);
  Term b_nan = term_float_is(d, format, b, FLOAT_ANY_NAN);
  Term a_wins = term_float_compare(d, format, a, b, greater ? FLOAT_GREATER : FLOAT_LESS);
  Term result = term_ite(d, equal, tie, term_ite(d, term_or(d, a_wins, b_nan), a, b));
  Term spreads = s->variant & NAN_SPREADS ? term_or(d, a_nan, b_nan) : term_bool(false);
  if (s->variant & (SIGNAL_SPREADS | LOOSE))
    spreads = term_or(d, signals(d, format, a), signals(d, format, b));
  if (s->variant & LOOSE) {
    Term other = term_ite(d, spreads, term_from_int(float_default_nan(d->arena, format)),
                          term_ite(d, equal, term_ite(d, a_loses, a, b), result));
    if (!term_identical(other, result))
      result = term_ite(d, term_choose(d, 1), other, result);
  } else {
    result = term_ite(d, spreads, term_ite(d, a_nan, a, b), result);
  }
  Term may_signal =
      s->variant & SIGNAL_SPREADS ? term_bool(false) : term_float_may_signal(d, format, s->x, 2);
  return exact_result(s, term_float_any_nan(d, format, result, may_signal));
}

static Term convert(LaneStep *s) {
  Rounding mode = ROUND_NEAREST_EVEN;
  if (s->operation->operand_count > 1 && s->x[1].word <= ROUND_NEAREST_AWAY)
    mode = s->x[1].word;
  return rounded_result(
      s, term_float_convert(s->d, operand_format(s, 0), result_format(s), operand(s, 0), mode));
}

static Term from_integer(LaneStep *s) {
  POISON_IF_FLAG(s, FLAG_NNEG, term_sign(s->d, s->x[0]));
  return exact_result(s, term_float_from_int(s->d, result_format(s), s->x[0], s->variant & SIGNED));
}

static Term to_integer(LaneStep *s) {
  Term fits;
  Term result = term_float_to_int(s->d, operand_format(s, 0), operand(s, 0), s->width,
                                  s->variant & SIGNED, &fits);
  if (!(s->variant & SATURATE))
    step_poison_if(s, term_not(s->d, fits));
  return result;
}

static Term round_to_integer(LaneStep *s) {
  Domain *d = s->d;
  Term fits;
  Term whole = term_float_round(d, operand_format(s, 0), operand(s, 0), s->variant);
  Term result = term_float_to_int(d, operand_format(s, 0), whole, s->width, true, &fits);
  return term_is_true(fits) ? result : term_ite(d, fits, result, term_choose(d, s->width));
}

static Term compare(LaneStep *s) {
  Domain *d = s->d;
  FloatFormat format = operand_format(s, 1);
  Term a = operand(s, 1);
  Term b = operand(s, 2);
  if (term_is_constant(s->x[0]))
    return step_truth(s, term_float_compare(d, format, a, b, s->x[0].word), s->width);
  Term holds = term_bool(false);
  for (unsigned i = 0; i < ORDER_BITS; i++)
    holds =
        term_or(d, holds,
                term_and(d, term_bit(d, s->x[0], i), term_float_compare(d, format, a, b, 1U << i)));
  return step_truth(s, holds, s->width);
}

static Term is_in_class(LaneStep *s) {
  Domain *d = s->d;
  Term a = signed_operand(s, 0);
  if (term_is_constant(s->x[1]))
    return step_truth(s, term_float_is(d, operand_format(s, 0), a, s->x[1].word), s->width);
  Term holds = term_bool(false);
  for (unsigned i = 0; i < CLASS_BITS; i++)
    holds = term_or(
        d, holds,
        term_and(d, term_bit(d, s->x[1], i), term_float_is(d, operand_format(s, 0), a, 1U << i)));
  return step_truth(s, holds, s->width);
}

static Term select_lane(LaneStep *s) {
  Domain *d = s->d;
  Term condition = meaning_condition(d, s->x[0]);
  s->poison = term_or(d, s->poisons[0], term_ite(d, condition, s->poisons[1], s->poisons[2]));
  Term result = term_ite(d, condition, s->x[1], s->x[2]);
  return step_may_have(s, FLAGS_FAST_MATH) && result_format(s) ? exact_result(s, result) : result;
}

#define PROMISES "Poison if it has nnan and meets or gives a NaN, or has ninf and an infinity"
#define BITWISE PROMISES "."
#define NUMERIC PROMISES "; the sign and payload of a NaN result are its choice."
#define LIBRARY NUMERIC " It may be out by a unit in the last place."
#define QUIET PROMISES "; a NaN result is quiet, with a sign and payload of its choice."
#define MINNUM NUMERIC " A signaling NaN may give a NaN, and 0.0 with -0.0 gives either."
#define TOO_BIG "Poison if src is a NaN or its whole part does not fit."
#define ANY_IF_BIG "Any value if src is a NaN or the result does not fit."

const Meaning FLOAT_MEANINGS[OPCODE_TARGET_FIRST] = {
    [G_FADD] = {arithmetic, .variant = FLOAT_ADD, NUMERIC},
    [G_FSUB] = {arithmetic, .variant = FLOAT_SUB, NUMERIC},
    [G_FMUL] = {arithmetic, .variant = FLOAT_MUL, NUMERIC},
    [G_FDIV] = {arithmetic, .variant = FLOAT_DIV, NUMERIC},
    [G_FREM] = {arithmetic, .variant = FLOAT_REM, NUMERIC},
    [G_FMA] = {arithmetic, .variant = FLOAT_FMA, NUMERIC},
    [G_FSQRT] = {arithmetic, .variant = FLOAT_SQRT, NUMERIC},
    [G_STRICT_FADD] = {arithmetic, .variant = FLOAT_ADD, QUIET},
    [G_STRICT_FSUB] = {arithmetic, .variant = FLOAT_SUB, QUIET},
    [G_STRICT_FMUL] = {arithmetic, .variant = FLOAT_MUL, QUIET},
    [G_STRICT_FDIV] = {arithmetic, .variant = FLOAT_DIV, QUIET},
    [G_STRICT_FREM] = {arithmetic, .variant = FLOAT_REM, QUIET},
    [G_STRICT_FMA] = {arithmetic, .variant = FLOAT_FMA, QUIET},
    [G_STRICT_FSQRT] = {arithmetic, .variant = FLOAT_SQRT, QUIET},
    [G_FMAD] = {multiply_then_add, .hazards = NUMERIC},
    [G_FLDEXP] = {scale, .hazards = NUMERIC},
    [G_STRICT_FLDEXP] = {scale, .hazards = QUIET},
    [G_FFREXP] = {split_exponent, .hazards = NUMERIC " So is the exponent of a NaN or infinity."},
    [G_FMODF] = {split_whole, .hazards = NUMERIC},

    [G_FPOW] = {library, .variant = FLOAT_POW, LIBRARY},
    [G_FEXP] = {library, .variant = FLOAT_EXP, LIBRARY},
    [G_FEXP2] = {library, .variant = FLOAT_EXP2, LIBRARY},
    [G_FEXP10] = {library, .variant = FLOAT_EXP10, LIBRARY},
    [G_FLOG] = {library, .variant = FLOAT_LOG, LIBRARY},
    [G_FLOG2] = {library, .variant = FLOAT_LOG2, LIBRARY},
    [G_FLOG10] = {library, .variant = FLOAT_LOG10, LIBRARY},
    [G_FSIN] = {library, .variant = FLOAT_SIN, LIBRARY},
    [G_FCOS] = {library, .variant = FLOAT_COS, LIBRARY},
    [G_FTAN] = {library, .variant = FLOAT_TAN, LIBRARY},
    [G_FASIN] = {library, .variant = FLOAT_ASIN, LIBRARY},
    [G_FACOS] = {library, .variant = FLOAT_ACOS, LIBRARY},
    [G_FATAN] = {library, .variant = FLOAT_ATAN, LIBRARY},
    [G_FATAN2] = {library, .variant = FLOAT_ATAN2, LIBRARY},
    [G_FSINH] = {library, .variant = FLOAT_SINH, LIBRARY},
    [G_FCOSH] = {library, .variant = FLOAT_COSH, LIBRARY},
    [G_FTANH] = {library, .variant = FLOAT_TANH, LIBRARY},
    [G_FSINCOS] = {sine_and_cosine, .hazards = LIBRARY},
    [G_FPOWI] = {integer_power, .hazards = NUMERIC " It may multiply in any order."},

    [G_INTRINSIC_TRUNC] = {round_to_whole, .variant = ROUND_TOWARD_ZERO, NUMERIC},
    [G_INTRINSIC_ROUND] = {round_to_whole, .variant = ROUND_NEAREST_AWAY, NUMERIC},
    [G_INTRINSIC_ROUNDEVEN] = {round_to_whole, .variant = ROUND_NEAREST_EVEN, NUMERIC},
    [G_FRINT] = {round_to_whole, .variant = ROUND_NEAREST_EVEN, NUMERIC},
    [G_FNEARBYINT] = {round_to_whole, .variant = ROUND_NEAREST_EVEN, NUMERIC},
    [G_FCEIL] = {round_to_whole, .variant = ROUND_UP, NUMERIC},
    [G_FFLOOR] = {round_to_whole, .variant = ROUND_DOWN, NUMERIC},

    [G_FNEG] = {negate, .hazards = BITWISE},
    [G_FABS] = {absolute, .hazards = BITWISE},
    [G_FCOPYSIGN] = {copy_sign, .hazards = BITWISE},
    [G_FCANONICALIZE] = {canonicalize, .hazards = QUIET},
    [G_FMINNUM] = {extreme, .variant = LOOSE, MINNUM},
    [G_FMAXNUM] = {extreme, .variant = GREATER | LOOSE, MINNUM},
    [G_FMINNUM_IEEE] = {extreme, .variant = SIGNAL_SPREADS, QUIET},
    [G_FMAXNUM_IEEE] = {extreme, .variant = GREATER | SIGNAL_SPREADS, QUIET},
    [G_FMINIMUM] = {extreme, .variant = NAN_SPREADS, NUMERIC},
    [G_FMAXIMUM] = {extreme, .variant = GREATER | NAN_SPREADS, NUMERIC},
    [G_FMINIMUMNUM] = {extreme, .hazards = NUMERIC},
    [G_FMAXIMUMNUM] = {extreme, .variant = GREATER, NUMERIC},

    [G_FPEXT] = {convert, .hazards = NUMERIC},
    [G_FPTRUNC] = {convert, .hazards = NUMERIC},
    [G_INTRINSIC_FPTRUNC_ROUND] = {convert, .hazards = NUMERIC},
    [G_UITOFP] = {from_integer, .hazards = "Poison if it has nneg and src is negative."},
    [G_SITOFP] = {from_integer, .variant = SIGNED},
    [G_FPTOUI] = {to_integer, .hazards = TOO_BIG},
    [G_FPTOSI] = {to_integer, .variant = SIGNED, TOO_BIG},
    [G_FPTOUI_SAT] = {to_integer, .variant = SATURATE},
    [G_FPTOSI_SAT] = {to_integer, .variant = SIGNED | SATURATE},
    [G_LROUND] = {round_to_integer, .variant = ROUND_NEAREST_AWAY, ANY_IF_BIG},
    [G_LLROUND] = {round_to_integer, .variant = ROUND_NEAREST_AWAY, ANY_IF_BIG},
    [G_INTRINSIC_LRINT] = {round_to_integer, .variant = ROUND_NEAREST_EVEN, ANY_IF_BIG},
    [G_INTRINSIC_LLRINT] = {round_to_integer, .variant = ROUND_NEAREST_EVEN, ANY_IF_BIG},

    [G_FCMP] = {compare, .hazards = BITWISE},
    [G_IS_FPCLASS] = {is_in_class, .hazards = BITWISE},
    [G_SELECT] = {select_lane, .hazards =
                                   "Poison only if the condition or the chosen operand is, or "
                                   "if nnan or ninf rules the result out."},
};
