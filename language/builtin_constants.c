// Functions of numbers and constants.
#include "language/builtin.h"
#include "mir/opcode_types.h"

static Domain *domain_of(const Call *call) { return call->evaluation->domain; }
static Term term_at(const Call *call, uint32_t index) { return call->arguments[index].term; }
static Datum datum_of(Term term) { return (Datum){.term = term}; }
static Datum count_of(const Call *call, Term count) {
  return datum_of(number_from_unsigned(domain_of(call), count));
}

static Datum as_unsigned(const Call *call) { return count_of(call, term_at(call, 0)); }
static Datum as_signed(const Call *call) { return datum_of(term_at(call, 0)); }
static Datum bits_of_float(const Call *call) { return datum_float(FLOAT_NONE, term_at(call, 0)); }
static Datum width(const Call *call) { return datum_number(term_at(call, 0).width); }

static Datum constant(const Call *call) {
  return datum_of(datum_as_bits(call->evaluation, call->expr->arguments[1]->kind,
                                call->arguments[1], call->arguments[0].type.bits));
}

static Datum popcount(const Call *call) {
  return count_of(call, term_popcount(domain_of(call), term_at(call, 0)));
}
static Datum leading_zeros(const Call *call) {
  return count_of(call, term_leading_zeros(domain_of(call), term_at(call, 0)));
}
static Datum trailing_zeros(const Call *call) {
  return count_of(call, term_trailing_zeros(domain_of(call), term_at(call, 0)));
}

static Datum has(const Call *call) {
  Term wanted = term_zext(domain_of(call), term_at(call, 1), term_at(call, 0).width);
  return datum_of(
      term_is_zero(domain_of(call), term_and_not(domain_of(call), wanted, term_at(call, 0))));
}

// A float literal takes the format of the result.
static bool read_operand(const Call *call, uint32_t index, Type result, Value *value) {
  Datum datum = call->arguments[index];
  Kind kind = call->expr->arguments[index]->kind;
  FloatFormat format = datum_format(datum);
  if (kind == KIND_FLOAT && format == FLOAT_NONE &&
      !datum_as_float(call->evaluation, datum, type_float_format(result), &datum.term))
    return false;
  *value = value_float(domain_of(call), kind == KIND_FLOAT ? format : FLOAT_NONE, datum.term);
  return format != FLOAT_PPC;
}

static bool is_well_formed(const Operation *operation) {
  uint32_t count = operation->operand_count + 1;
  const OpcodeInfo *info =
      opcode_is_generic(operation->opcode) ? opcode_info(operation->opcode) : NULL;
  if (!info || !opcode_suits_rules(info) || info->variadic ||
      !opcode_takes_operands(info, 1, count))
    return false;
  Type types[OPCODE_MAX_TYPES] = {operation->results->type};
  for (uint32_t i = 1; i < count; i++) {
    const Slot *slot = opcode_slot(operation->opcode, i, count);
    Type type = operation->operands[i - 1].type;
    if (slot->kind != SLOT_REGISTER)
      continue;
    if (!type_is_valid(types[slot->type_index]))
      types[slot->type_index] = type;
    if (types[slot->type_index].bits != type.bits)
      return false;
  }
  return opcode_accepts_types(operation->opcode, types, TYPES_VALID, NULL);
}

static Datum fold_lane(const Call *call, Opcode opcode, Type type, uint32_t first_operand) {
  Value operands[RULE_MAX_ARGUMENTS];
  Operation operation = {opcode, flags_term(0), operands, .result_count = 1};
  for (uint32_t i = first_operand; i < call->expr->argument_count; i++)
    if (!read_operand(call, i, type, &operands[operation.operand_count++]))
      return call_failure(call);
  // An s16 is a bfloat if its constant says so.
  if (call->expr->kind == KIND_FLOAT && type.kind == TYPE_SCALAR &&
      type_equal(type, operands[0].type))
    type = operands[0].type;
  Value result = value_new(domain_of(call), type);
  operation.results = &result;
  Term undefined = term_bool(false);
  if (!is_well_formed(&operation) || !meaning_apply(domain_of(call), &operation, &undefined))
    return call_failure(call);
  FloatFormat format = call->expr->kind == KIND_FLOAT ? type_float_format(type) : FLOAT_NONE;
  if (call->expr->kind == KIND_FLOAT && format == FLOAT_NONE)
    return call_failure(call);
  return datum_float(format, result.lanes[0].bits);
}

static Datum fold(const Call *call) {
  return fold_lane(call, call->arguments[0].opcode, type_element(call->arguments[1].type), 2);
}

static Datum holds(const Call *call) {
  if (call->expr->arguments[1]->kind == KIND_FLOAT)
    return fold_lane(call, G_FCMP, type_scalar(1), 0);
  if (call->expr->arguments[2]->kind != KIND_BITS ||
      term_at(call, 1).width != term_at(call, 2).width)
    return call_failure(call);
  return datum_of(
      meaning_compare(domain_of(call), term_at(call, 0), term_at(call, 1), term_at(call, 2)));
}

// The least value with these known bits, in the order in which `sign` is the sign bit, if any.
static ALWAYS_INLINE Term least_with(Domain *d, Term zero, Term one, Term sign) {
  return term_or(d, one, term_and_not(d, sign, zero));
}

static Datum is_decided(const Call *call) {
  Domain *d = domain_of(call);
  Term x0 = term_at(call, 1), x1 = term_at(call, 2), y0 = term_at(call, 3), y1 = term_at(call, 4);
  Term which = term_from_int(evaluation_settle(call->evaluation, term_at(call, 0)));
  Predicate predicate = predicate_of(datum_of(which));
  if (x0.width != x1.width || x0.width != y0.width || x0.width != y1.width ||
      !predicate_is_integer(predicate))
    return call_failure(call);
  if (predicate_is_equality(predicate)) {
    Term differing = term_or(d, term_and(d, x0, y1), term_and(d, x1, y0));
    Term unknown = term_not(d, term_and(d, term_or(d, x0, x1), term_or(d, y0, y1)));
    return datum_of(term_or(d, term_is_nonzero(d, differing), term_is_zero(d, unknown)));
  }
  Term sign = predicate_is_signed(predicate) ? term_signed_min(d, x0.width) : term_like(d, x0, 0);
  Term most_x = term_not(d, least_with(d, x1, x0, sign)),
       most_y = term_not(d, least_with(d, y1, y0, sign));
  return datum_of(term_eq(d, meaning_compare(d, which, least_with(d, x0, x1, sign), most_y),
                          meaning_compare(d, which, most_x, least_with(d, y0, y1, sign))));
}

static Datum float_is(const Call *call) {
  FloatFormat format =
      datum_format(call->arguments[0]) ? datum_format(call->arguments[0]) : FLOAT_DOUBLE;
  return datum_of(term_float_is(domain_of(call), format, term_at(call, 0), call_variant(call)));
}

#define FLOAT_IS(usage, classes, help) BUILTIN(usage, "f", TRUTH, PURE, float_is, help, classes)

const Builtin CONSTANT_BUILTINS[] = {
    PURE("uint(C)", "b", NUMBER, as_unsigned, "the number that C is, read as unsigned"),
    PURE("sint(C)", "b", NUMBER, as_signed, "the number that C is, read as signed"),
    PURE("width(C)", "b", NUMBER, width, "the number of bits in C"),
    PURE("constant(T, X)", "ti", BITS, constant,
         "a number, or a zero-extended constant, wrapped to a lane of T"),
    PURE("popcount(C)", "b", NUMBER, popcount, "the number of bits that are 1"),
    PURE("leading_zeros(C)", "b", NUMBER, leading_zeros, "the width for 0"),
    PURE("trailing_zeros(C)", "b", NUMBER, trailing_zeros, "the width for 0"),
    PURE("has(FLAGS, WANTED)", "bb", TRUTH, has, "all the wanted flags or bits are there"),
    PURE("fold(OPCODE, T, C...)", "otc+", BITS, fold,
         "what the opcode makes of constants, as a lane of T; any bits if that is poison"),
    PURE("fold_float(OPCODE, T, C...)", "otc+", FLOAT, fold, "the same, for a float result"),
    PURE("holds(P, C1, C2)", "pcc", TRUTH, holds, "the comparison of two constants is true"),
    PURE("is_decided(P, X0, X1, Y0, Y1)", "pbbbb", TRUTH, is_decided,
         "`x P y` has one outcome, given the bits of each that are known to be 0 and 1"),
    PURE("float_bits(F)", "f", BITS, bits_of_float, "the bits of a float constant"),
    FLOAT_IS("is_nan(F)", FLOAT_ANY_NAN, "a quiet or signaling NaN"),
    FLOAT_IS("is_signaling_nan(F)", FLOAT_SIGNALING_NAN, "a signaling NaN"),
    FLOAT_IS("is_infinite(F)", FLOAT_ANY_INFINITY, "either infinity"),
    FLOAT_IS("is_zero(F)", FLOAT_ANY_ZERO, "0.0 or -0.0"),
    {0},
};
