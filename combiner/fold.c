#include "combiner/fold.h"

#include "combiner/analysis/constants.h"
#include "mir/module.h"
#include "semantics/meaning.h"

// Scalars must be constants directly; a vector may stand behind copies.
static const Int *source_lanes(Sweep *sweep, const Operand *source) {
  return constant_lanes(sweep, source->reg, REACH_DIRECT);
}

static bool is_division(uint32_t opcode) { return opcode >= G_SDIV && opcode <= G_UREM; }

static Int fold_binary(Arena *arena, uint32_t opcode, Int a, Int b) {
  switch (opcode) {
  case G_ADD: return int_add(arena, a, b);
  case G_PTR_ADD: return int_add(arena, a, int_sext(arena, b, a.width));
  case G_SUB: return int_sub(arena, a, b);
  case G_MUL: return int_mul(arena, a, b);
  case G_UDIV: return int_udiv(arena, a, b);
  case G_SDIV: return int_sdiv(arena, a, b);
  case G_UREM: return int_urem(arena, a, b);
  case G_SREM: return int_srem(arena, a, b);
  case G_AND: return int_and(arena, a, b);
  case G_OR: return int_or(arena, a, b);
  case G_XOR: return int_xor(arena, a, b);
  case G_SHL: return int_shl(arena, a, int_limited(b, a.width));
  case G_LSHR: return int_lshr(arena, a, int_limited(b, a.width));
  case G_ASHR: return int_ashr(arena, a, int_limited(b, a.width));
  case G_SMIN: return int_slt(a, b) ? a : b;
  case G_SMAX: return int_slt(a, b) ? b : a;
  case G_UMIN: return int_ult(a, b) ? a : b;
  default: return int_ult(a, b) ? b : a;
  }
}

static const Int *fold_integers(Sweep *sweep, uint32_t opcode, Type type, const Operand *sources) {
  const Int *right = source_lanes(sweep, &sources[1]);
  const Int *left = right ? source_lanes(sweep, &sources[0]) : NULL;
  if (!left)
    return NULL;
  if (type_has_pointers(type) &&
      (function_is_non_integral_space(sweep->function, type.address_space) ||
       right[0].width != type.bits))
    return NULL;
  Int *lanes = arena_array(&sweep->scratch, Int, type_lane_count(type));
  for (uint32_t i = 0; i < type_lane_count(type); i++) {
    if (is_division(opcode) && int_is_zero(right[i]))
      return NULL;
    lanes[i] = fold_binary(&sweep->scratch, opcode, left[i], right[i]);
  }
  return lanes;
}

static const Int *fold_comparison(Sweep *sweep, Type type, const Operand *sources) {
  Arena *arena = &sweep->scratch;
  const Int *right = source_lanes(sweep, &sources[2]);
  const Int *left = right ? source_lanes(sweep, &sources[1]) : NULL;
  if (!left)
    return NULL;
  int64_t truth = answers_true_value(sweep->answers, type_is_vector(type));
  Int *lanes = arena_array(arena, Int, type_lane_count(type));
  for (uint32_t i = 0; i < type_lane_count(type); i++) {
    bool holds = term_is_true(meaning_compare(&(Domain){.arena = arena},
                                              term_word(INT_WORD_BITS, sources[0].predicate),
                                              term_from_int(left[i]), term_from_int(right[i])));
    lanes[i] = int_from_i64(arena, type.bits, holds ? truth : 0);
  }
  return lanes;
}

static const Int *fold_count(Sweep *sweep, uint32_t opcode, Type type, const Operand *source) {
  const Int *values = source_lanes(sweep, source);
  if (!values)
    return NULL;
  Int *lanes = arena_array(&sweep->scratch, Int, type_lane_count(type));
  for (uint32_t i = 0; i < type_lane_count(type); i++)
    lanes[i] = int_from_u64(&sweep->scratch, type.bits,
                            opcode == G_CTLZ ? int_leading_zeros(values[i])
                                             : int_trailing_zeros(values[i]));
  return lanes;
}

static Int float_extreme(uint32_t opcode, FloatFormat format, Int a, Int b) {
  bool wants_least = opcode == G_FMINNUM || opcode == G_FMINIMUM;
  FloatOrder order = float_compare(format, a, b);
  bool a_is_less = order == FLOAT_EQUAL ? int_is_negative(a) : order == FLOAT_LESS;
  return a_is_less == wants_least ? a : b;
}

static bool fold_floats(Sweep *sweep, uint32_t opcode, const Operand *sources, FloatFormat *format,
                        Int *result) {
  Arena *arena = &sweep->scratch;
  FloatConstant a, b;
  if (!constant_float(sweep, sources[1].reg, REACH_DIRECT, &b) ||
      !constant_float(sweep, sources[0].reg, REACH_DIRECT, &a) || a.format != b.format ||
      a.format == FLOAT_PPC)
    return false;
  *format = a.format;
  Int both[] = {a.bits, b.bits};
  switch (opcode) {
  case G_FADD: *result = float_apply(arena, a.format, FLOAT_ADD, both); return true;
  case G_FSUB: *result = float_apply(arena, a.format, FLOAT_SUB, both); return true;
  case G_FMUL: *result = float_apply(arena, a.format, FLOAT_MUL, both); return true;
  case G_FDIV: *result = float_apply(arena, a.format, FLOAT_DIV, both); return true;
  case G_FREM: *result = float_apply(arena, a.format, FLOAT_REM, both); return true;
  case G_FCOPYSIGN:
    *result = int_insert(arena, a.bits, int_small(1, int_is_negative(b.bits)), a.bits.width - 1);
    return true;
  default:
    *result = float_extreme(opcode, a.format, a.bits, b.bits);
    return float_compare(a.format, a.bits, b.bits) != FLOAT_UNORDERED;
  }
}

static bool fold_scalar(Sweep *sweep, uint32_t opcode, Type type, const Operand *sources,
                        FloatFormat *format, Int *result) {
  Arena *arena = &sweep->scratch;
  Int value;
  switch (opcode) {
  case G_FADD:
  case G_FSUB:
  case G_FMUL:
  case G_FDIV:
  case G_FREM:
  case G_FCOPYSIGN:
  case G_FMINNUM:
  case G_FMAXNUM:
  case G_FMINIMUM:
  case G_FMAXIMUM: return fold_floats(sweep, opcode, sources, format, result);
  case G_SEXT_INREG:
    if (!constant_int(sweep, sources[0].reg, REACH_DIRECT, &value))
      return false;
    *result = int_sext(arena, int_trunc(arena, value, (uint32_t)sources[1].immediate), type.bits);
    return true;
  case G_SITOFP:
  case G_UITOFP:
    *format = type_float_format(type);
    if (*format == FLOAT_NONE || !constant_int(sweep, sources[0].reg, REACH_DIRECT, &value))
      return false;
    *result = float_from_int(arena, *format, value, opcode == G_SITOFP);
    return true;
  default: return false;
  }
}

bool fold_while_building(Sweep *sweep, uint32_t opcode, Type type, const Operand *sources,
                         Folded *folded) {
  *folded = (Folded){0};
  Int value;
  switch (opcode) {
  case G_ADD ... G_UREM:
  case G_AND ... G_XOR:
  case G_SHL ... G_ASHR:
  case G_SMIN ... G_UMAX:
  case G_PTR_ADD: folded->lanes = fold_integers(sweep, opcode, type, sources); break;
  case G_ICMP: folded->lanes = fold_comparison(sweep, type, sources); break;
  case G_CTLZ:
  case G_CTTZ: folded->lanes = fold_count(sweep, opcode, type, sources); break;
  default:
    if (fold_scalar(sweep, opcode, type, sources, &folded->format, &value))
      folded->lanes = arena_copy(&sweep->scratch, &value, sizeof value);
  }
  return folded->lanes != NULL;
}
