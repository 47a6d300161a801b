// What a proof assumes when a guard queries an analysis or a target hook: the result is unknown,
// but satisfies the builtin's BuiltinContract. Nothing is assumed about a lane that is poison.
#include "language/builtin.h"
#include "prove/undef.h"
#include "semantics/term/graph.h"

enum { COUNT_BITS = 32, WIDE_AMOUNT_BITS = 32 };

static Term sign_bits_are(Domain *d, Term bits, Term count) {
  Term spare = term_sub(d, term_zext(d, count, bits.width), term_like(d, bits, 1));
  return term_eq(d, term_ashr(d, term_shl(d, bits, spare), spare), bits);
}

static Term has_one_bit(Domain *d, Term bits) {
  Term rest = term_and(d, bits, term_sub(d, bits, term_like(d, bits, 1)));
  return term_and(d, term_is_nonzero(d, bits), term_is_zero(d, rest));
}

static Term is_not_in_class(Domain *d, Type type, Term bits, unsigned classes) {
  FloatFormat format = type_float_format(type);
  return format ? term_not(d, term_float_is(d, format, bits, classes)) : term_bool(true);
}

static Term fits_half(Domain *d, Type type, Term bits) {
  FloatFormat format = type_float_format(type);
  if (!format || type.bits <= float_width(FLOAT_HALF))
    return term_bool(true);
  Term half = term_float_convert(d, format, FLOAT_HALF, bits, ROUND_NEAREST_EVEN);
  return term_ite(
      d, term_float_is(d, format, bits, FLOAT_ANY_NAN),
      is_not_in_class(d, type, bits, FLOAT_SIGNALING_NAN),
      term_eq(d, bits, term_float_convert(d, FLOAT_HALF, format, half, ROUND_NEAREST_EVEN)));
}

static Term bits_keep(Domain *d, BuiltinContract contract, Term answer, Type type, Term bits) {
  switch (contract) {
  case CONTRACT_KNOWN_ZERO: return term_is_zero(d, term_and(d, answer, bits));
  case CONTRACT_KNOWN_ONE: return term_is_zero(d, term_and_not(d, answer, bits));
  case CONTRACT_SIGN_BITS: return sign_bits_are(d, bits, answer);
  case CONTRACT_POWER_OF_TWO: return term_implies(d, answer, has_one_bit(d, bits));
  case CONTRACT_FITS_HALF: return term_implies(d, answer, fits_half(d, type, bits));
  case CONTRACT_NEVER_NAN:
    return term_implies(d, answer, is_not_in_class(d, type, bits, FLOAT_ANY_NAN));
  default: return term_implies(d, answer, is_not_in_class(d, type, bits, FLOAT_SIGNALING_NAN));
  }
}

static Term fact_about_bits(Path *path, BuiltinContract contract, Value value) {
  Domain *d = &path->domain;
  uint32_t width = value.type.bits;
  Term answer;
  if (contract == CONTRACT_SIGN_BITS) {
    answer = term_variable(d, int_signed_bits(int_small(INT_WORD_BITS, width)));
    path_assume(path, range_holds(d, (Range){1, width, 1}, answer));
  } else {
    bool is_mask = contract == CONTRACT_KNOWN_ZERO || contract == CONTRACT_KNOWN_ONE;
    answer = term_variable(d, is_mask ? width : 1);
  }
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    Term bits = value.lanes[i].bits;
    // The analysis says that arithmetic quiets a NaN. By not doing so, the old code would break
    // the assumption, and so prove anything.
    if (contract == CONTRACT_NEVER_SIGNALING_NAN && !term_holds_undef(bits))
      bits = path_representative(path, bits, false);
    path_assume(
        path, term_or(d, value.lanes[i].poison, bits_keep(d, contract, answer, value.type, bits)));
  }
  return answer;
}

static Term is_definite(Path *path, BuiltinContract contract, Value value) {
  Domain *d = &path->domain;
  Term answer = term_variable(d, 1);
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    Term bits = value.lanes[i].bits;
    answer = term_and_not(d, answer, value.lanes[i].poison);
    if (contract != CONTRACT_NEVER_UNDEF_OR_POISON || !term_holds_undef(bits))
      continue;
    // The old code's choices break this assumption unless they make no difference.
    Term usual = path_representative(path, bits, false);
    answer = term_and(d, answer, term_eq(d, usual, path_representative(path, bits, true)));
    path_assume(path, term_implies(d, answer, term_eq(d, bits, usual)));
  }
  return answer;
}

// Equal defs that make choices have the same values to choose from, but need not choose alike.
static Term are_alike(Path *path, Term a, Term b) {
  Domain *d = &path->domain;
  Term alike = term_bool(true);
  for (unsigned ones = 0; ones < 2; ones++)
    alike = term_and(
        d, alike,
        term_eq(d, path_representative(path, a, ones), path_representative(path, b, ones)));
  return alike;
}

// An input is one value for all choices, and a freeze has its own. So neither can stand for a line
// that makes some.
static bool cannot_stand_for(const Path *path, Reg other, Reg line) {
  const Instr *def = function_def(path->worklist.function, other);
  Value value = path_value(path, line);
  unsigned holds = 0;
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    holds |= term_holds(value.lanes[i].bits) | term_holds(value.lanes[i].poison);
  return (!def || def->opcode == G_FREEZE) && holds & HOLDS_BEFORE &&
         inputs_are_defined(&path->undef);
}

static Term is_same(Path *path, Register a, Register b) {
  Domain *d = &path->domain;
  if (a.reg == b.reg && (a.is_copy || b.is_copy))
    return term_variable(d, 1);
  if (a.reg == b.reg || !type_equal(a.type, b.type))
    return term_bool(a.reg == b.reg);
  if (cannot_stand_for(path, a.reg, b.reg) || cannot_stand_for(path, b.reg, a.reg))
    path->obstacle =
        "a guard compares a nondeterministic result with a register; give both one name";
  path->aliased |=
      path->before.inputs[reg_virtual_index(a.reg)] | path->before.inputs[reg_virtual_index(b.reg)];
  Term answer = term_variable(d, 1);
  for (uint32_t i = 0; i < type_lane_count(a.type); i++) {
    Lane x = path_value(path, a.reg).lanes[i], y = path_value(path, b.reg).lanes[i];
    answer =
        term_and(d, answer,
                 term_and(d, are_alike(path, x.bits, y.bits), are_alike(path, x.poison, y.poison)));
  }
  return answer;
}

// Any value refines poison.
static bool is_unused(Path *path, Reg reg) {
  // Another line may have a result that nothing reads.
  if (function_use_count(path->worklist.function, reg) || !path_fork(path, 2))
    return false;
  if (function_def(path->worklist.function, reg) != instance_root(&path->instance))
    return true;
  Value *value = &path->before.values[reg_virtual_index(reg)], old = *value;
  *value = value_new(&path->domain, old.type);
  for (uint32_t i = 0; i < value_lane_count(old); i++)
    value->lanes[i] = (Lane){old.lanes[i].bits, term_bool(true)};
  return true;
}

static Datum unknown(Path *path, const Call *call) {
  path->obstacle =
      str_format(path->domain.arena, "nothing is known of '%.*s'", STR_ARG(call->expr->text)).data;
  return call_failure(call);
}

static Datum anything(Path *path, const Call *call) {
  Domain *d = &path->domain;
  if (call->expr->kind == KIND_TRUTH && !strcmp(call->expr->builtin->parameters, "w"))
    return (Datum){.term = path_feature(path, call->expr->arguments[0]->text)};
  if (call->expr->kind == KIND_TRUTH)
    return (Datum){.term = term_variable(d, 1)};
  if (call->expr->kind == KIND_NUMBER)
    return (Datum){.term = number_from_unsigned(d, term_variable(d, COUNT_BITS))};
  if (call->expr->kind == KIND_BANK)
    return (Datum){.term = term_variable(d, IDENTIFIER_BITS)};
  return unknown(path, call);
}

// A proof follows one such register, and knows nothing of it but that lane.
static bool is_beyond_one_lane(const Path *path, const Call *call) {
  bool is_beyond = call->expr->builtin->contract == CONTRACT_SAME_LANE && path->kept_lane.width;
  for (uint32_t i = 0; i < call->expr->argument_count; i++)
    is_beyond |=
        call->expr->arguments[i]->kind == KIND_VALUE && call->arguments[i].value.in_one_lane;
  return is_beyond;
}

static Datum new_answer(Path *path, const Call *call) {
  BuiltinContract contract = call->expr->builtin->contract;
  const Datum *first = call->arguments;
  if (is_beyond_one_lane(path, call))
    return unknown(path, call);
  switch (contract) {
  case CONTRACT_PURE:
  case CONTRACT_NOTHING: return anything(path, call);
  case CONTRACT_SHOWS_UNDEF:
    return first->value.reg == path->undef_input ? datum_truth(true) : anything(path, call);
  case CONTRACT_UNUSED:
    return first->value.is_copy ? anything(path, call)
                                : datum_truth(is_unused(path, first->value.reg));
  case CONTRACT_COPY:
    return (Datum){.value = {first->value.reg, .is_copy = true, .type = first->value.type}};
  case CONTRACT_SAME_LANE:
    path->kept_lane = first[1].term;
    return (Datum){.value = {first->value.reg, 0, true, true, first->value.type}};
  case CONTRACT_BYTE_ORDER: return datum_truth(path_is_big_endian(path));
  case CONTRACT_TRUE_VALUE: return datum_number(path_true_is_all_ones(path, first->type) ? -1 : 1);
  case CONTRACT_SOME_TYPE:
    return (Datum){.type = type_with_bits(first->type, path_fork(path, 2) ? WIDE_AMOUNT_BITS
                                                                          : first->type.bits)};
  case CONTRACT_SAME_VALUE: return (Datum){.term = is_same(path, first[0].value, first[1].value)};
  case CONTRACT_NEVER_POISON:
  case CONTRACT_NEVER_UNDEF_OR_POISON:
    return (Datum){.term = is_definite(path, contract, path_value(path, first->value.reg))};
  default:
    return (Datum){.term = fact_about_bits(path, contract, path_value(path, first->value.reg))};
  }
}

// False if an argument is such that two of them cannot be told equal.
static bool identify(const Call *call, Answer *answer) {
  *answer = (Answer){.expr = call->expr};
  for (uint32_t i = 0; i < call->expr->argument_count; i++) {
    const Datum *argument = &call->arguments[i];
    switch (call->expr->arguments[i]->kind) {
    case KIND_VALUE:
      if (argument->value.is_copy)
        return false;
      answer->arguments[i] = argument->value.reg;
      break;
    case KIND_TYPE: answer->arguments[i] = argument->type.packed; break;
    case KIND_OPCODE: answer->arguments[i] = argument->opcode; break;
    case KIND_NUMBER:
      if (call->expr->builtin->parameters[0] != 'w')
        return false;
      answer->arguments[i] = argument->term.word;
      break;
    default: return false;
    }
  }
  return true;
}

Datum path_answer(Path *path, const Call *call) {
  Answer answer;
  if (!identify(call, &answer))
    return new_answer(path, call);
  vec_each (earlier, &path->answers)
    if (earlier->expr->builtin == call->expr->builtin &&
        !memcmp(earlier->arguments, answer.arguments, sizeof answer.arguments))
      return earlier->datum;
  answer.datum = new_answer(path, call);
  vec_push(path->domain.arena, &path->answers, answer);
  return answer.datum;
}
