#include "prove/fast_math.h"

#include "prove/undef.h"
#include "semantics/term/graph.h"

static bool rounds(Opcode opcode) {
  static const Opcode exact[] = {G_FNEG,         G_FABS,         G_FCOPYSIGN,   G_SELECT,
                                 G_FCMP,         G_IS_FPCLASS,   G_FPEXT,       G_FCANONICALIZE,
                                 G_FMINNUM,      G_FMAXNUM,      G_FMINIMUM,    G_FMAXIMUM,
                                 G_FMINNUM_IEEE, G_FMAXNUM_IEEE, G_FMINIMUMNUM, G_FMAXIMUMNUM};
  for (size_t i = 0; i < COUNT_OF(exact); i++)
    if (opcode == exact[i])
      return false;
  return !opcode_is_target(opcode) && opcode_info(opcode)->flags & MEANING_LOOSE_FLAGS;
}

static Term has_flag(Path *path, const Built *built, Flags flags) {
  return term_is_nonzero(&path->domain, term_and(&path->domain, built->flags, flags_term(flags)));
}

Term path_has_latitude(Path *path) {
  Term has_any = term_bool(false);
  vec_each (built, &path->instance.built)
    if (rounds(built->instr->opcode))
      has_any = term_or(&path->domain, has_any, has_flag(path, built, MEANING_LOOSE_FLAGS));
  return has_any;
}

// ---- Fusing and reciprocals ----

// The line that rounded an operand, which may since have been negated or widened; or NULL.
static const Built *source_of(const Path *path, Reg reg, bool *is_negated) {
  const Instr *def = function_def(path->worklist.function, reg);
  for (; def && (def->opcode == G_FNEG || def->opcode == G_FPEXT || def->opcode == OP_COPY);
       def = function_def(path->worklist.function, instr_reg(def, 1)))
    *is_negated ^= def->opcode == G_FNEG;
  vec_each (built, &path->instance.built)
    if (built->instr == def && rounds(def->opcode))
      return built;
  return NULL;
}

static bool is_sum(const Built *built) {
  return built->instr->opcode == G_FADD || built->instr->opcode == G_FSUB;
}

static Value compute(Path *path, Opcode opcode, Type type, Term flags, const Value *operands) {
  Domain *d = &path->domain;
  Value result = value_new(d, type);
  Operation operation = {opcode,
                         term_and(d, flags, flags_term(FLAGS_FAST_MATH & ~MEANING_LOOSE_FLAGS)),
                         operands,
                         &result,
                         opcode_info(opcode)->slot_count - 1,
                         .result_count = 1};
  meaning_apply(d, &operation, &path->before.undefined);
  return result;
}

static Value read_as(Path *path, Reg reg, Type type, bool negates) {
  Value value = path_read(path, reg);
  if (value.type.bits < type.bits)
    value = compute(path, G_FPEXT, type, flags_term(0), &value);
  return negates ? compute(path, G_FNEG, type, flags_term(0), &value) : value;
}

// The lines' flags also hold of the values that they give when they are not fused.
static Value or_else(Path *path, Term is_licensed, Value other, Value result) {
  Domain *d = &path->domain;
  for (uint32_t i = 0; i < value_lane_count(result); i++) {
    other.lanes[i].poison = term_or(d, other.lanes[i].poison, result.lanes[i].poison);
    other.lanes[i] = lane_select(d, term_and(d, is_licensed, term_choose(d, 1)), other.lanes[i],
                                 result.lanes[i]);
  }
  return other;
}

static Value or_fused(Path *path, const Built *sum, uint32_t operand, Value result) {
  bool subtracts = sum->instr->opcode == G_FSUB, is_negated = subtracts && operand == 2;
  const Built *product = source_of(path, instr_reg(sum->instr, operand), &is_negated);
  if (!product || product->instr->opcode != G_FMUL)
    return result;
  Term is_licensed = term_and(&path->domain, has_flag(path, sum, FLAG_CONTRACT),
                              has_flag(path, product, FLAG_CONTRACT));
  Value operands[] = {
      read_as(path, instr_reg(product->instr, 1), result.type, is_negated),
      read_as(path, instr_reg(product->instr, 2), result.type, false),
      read_as(path, instr_reg(sum->instr, 3 - operand), result.type, subtracts && operand == 1)};
  // A product of widened floats is exact, so G_FMAD fuses them too.
  if (instr_type(product->instr, 0).bits < result.type.bits)
    result = or_else(path, is_licensed, compute(path, G_FMAD, result.type, sum->flags, operands),
                     result);
  return or_else(path, is_licensed, compute(path, G_FMA, result.type, sum->flags, operands),
                 result);
}

static Value or_by_reciprocal(Path *path, const Built *quotient, Value result) {
  Domain *d = &path->domain;
  Type type = result.type;
  Term one = term_from_int(float_from_double(d->arena, type_float_format(type), 1));
  Value operands[] = {value_splat(d, type, one), path_read(path, instr_reg(quotient->instr, 2))};
  operands[1] = compute(path, G_FDIV, type, quotient->flags, operands);
  operands[0] = path_read(path, instr_reg(quotient->instr, 1));
  return or_else(path, has_flag(path, quotient, FLAG_ARCP),
                 compute(path, G_FMUL, type, quotient->flags, operands), result);
}

Value path_with_alternatives(Path *path, const Built *built, Value result) {
  if (built->instr->opcode == G_FDIV)
    return or_by_reciprocal(path, built, result);
  return is_sum(built) ? or_fused(path, built, 2, or_fused(path, built, 1, result)) : result;
}

Term path_has_open_latitude(Path *path) {
  Domain *d = &path->domain;
  Term is_open = term_bool(false);
  vec_each (built, &path->instance.built) {
    if (!rounds(built->instr->opcode))
      continue;
    is_open = term_or(d, is_open, has_flag(path, built, FLAG_REASSOC | FLAG_AFN));
    each_operand (operand, built->instr) {
      const Built *source = operand_is_reg(operand) && !operand_is_def(operand)
                                ? source_of(path, operand->reg, &(bool){false})
                                : NULL;
      if (!source)
        continue;
      Flags together = is_sum(built) && source->instr->opcode == G_FMUL ? 0 : FLAG_CONTRACT;
      together |= built->instr->opcode == G_FDIV || source->instr->opcode == G_FDIV ? FLAG_ARCP : 0;
      Term shared = term_and(d, term_and(d, built->flags, source->flags), flags_term(together));
      is_open = term_or(d, is_open, term_is_nonzero(d, shared));
    }
  }
  return is_open;
}

// ---- The flags of new instructions ----

// What is computed, apart from the sign and from the bits of a NaN.
static Term magnitude(Path *path, Value value) {
  Term a = path_representative(path, value.lanes->bits, false);
  while (term_as(a, TERM_ANY_NAN) ||
         (term_as(a, TERM_XOR) && term_is_constant(a.node->operands[1])))
    a = a.node->operands[0];
  return a;
}

// Those of a line that computes the same, or else those that all the lines it replaces have.
static Term inherited_flags(Path *path, const PlanStep *step) {
  Domain *d = &path->domain;
  Term of_twin = flags_term(0), of_all = flags_term(MEANING_LOOSE_FLAGS);
  Term own = magnitude(path, path->planned.values[step->defs.items->planned]);
  vec_each (built, &path->instance.built) {
    Reg result = instr_reg(built->instr, 0);
    if (!rounds(built->instr->opcode))
      continue;
    if (term_identical(own, magnitude(path, path_value(path, result))))
      of_twin = term_or(d, of_twin, built->flags);
    if (!path->after.values[reg_virtual_index(result)].lanes)
      of_all = term_and(d, of_all, built->flags);
  }
  return term_or(d, of_twin, of_all);
}

Term path_gains_flags(Path *path, bool wholly) {
  Domain *d = &path->domain;
  Term of_any = flags_term(0), gained = flags_term(0);
  vec_each (built, &path->instance.built)
    of_any = term_or(d, of_any, built->flags);
  vec_each (step, &path->plan.steps) {
    Term loose = term_and(d, step->flags, flags_term(MEANING_LOOSE_FLAGS));
    if (!term_is_true(term_is_zero(d, loose)) && (wholly || rounds(step->opcode)))
      gained =
          term_or(d, gained, term_and_not(d, loose, wholly ? of_any : inherited_flags(path, step)));
  }
  return term_is_nonzero(d, gained);
}

// ---- Reassociation ----
// Two polynomials of degree at most 1 in each input are equal if they agree wherever each input is
// 1 or 2. Lanes do not mix, so all the lanes of an input get the same number.

enum { MAX_INPUTS = 6 }; // so that every sum of products is exact, even as a half

static bool is_arithmetic(Opcode opcode) {
  return opcode == G_FADD || opcode == G_FSUB || opcode == G_FMUL || opcode == G_FMA ||
         opcode == G_FMAD || opcode == G_FNEG || opcode == G_FPEXT || opcode == OP_COPY;
}

// Each is the set of the inputs that an operand depends on. False if one is multiplied by itself.
static bool combine_inputs(Opcode opcode, const uint32_t *operands, uint32_t *result) {
  *result = operands[0] | operands[1] | operands[2];
  bool multiplies = opcode == G_FMUL || opcode == G_FMA || opcode == G_FMAD;
  return is_arithmetic(opcode) && !(multiplies && operands[0] & operands[1]);
}

static bool is_polynomial(const Path *path) {
  Arena *arena = path->domain.arena;
  uint32_t *matched = arena_array(arena, uint32_t, path->worklist.function->vregs.count);
  uint32_t *planned = arena_array(arena, uint32_t, path->plan.planned_count + 1);
  if (path->inputs.count > MAX_INPUTS)
    return false;
  for (uint32_t i = 0; i < path->inputs.count; i++)
    matched[reg_virtual_index(path->inputs.items[i])] = 1U << i;
  vec_each (built, &path->instance.built) {
    const Instr *instr = built->instr;
    uint32_t operands[3] = {0};
    for (uint32_t i = 1; is_arithmetic(instr->opcode) && i < instr->operand_count; i++)
      operands[i - 1] = matched[reg_virtual_index(instr_reg(instr, i))];
    if (!combine_inputs(instr->opcode, operands, &matched[reg_virtual_index(instr_reg(instr, 0))]))
      return false;
  }
  vec_each (step, &path->plan.steps) {
    uint32_t operands[3] = {0};
    for (uint32_t i = 0; is_arithmetic(step->opcode) && i < step->operands.count; i++) {
      Register value = step->operands.items[i].datum.value;
      operands[i] = value.planned ? planned[value.planned] : matched[reg_virtual_index(value.reg)];
    }
    if (!combine_inputs(step->opcode, operands, &planned[step->defs.items->planned]))
      return false;
  }
  return true;
}

bool path_reassociates(Path *path) {
  Term lacks_flag = term_bool(false);
  vec_each (built, &path->instance.built)
    if (rounds(built->instr->opcode) &&
        !path->after.values[reg_virtual_index(instr_reg(built->instr, 0))].lanes)
      lacks_flag = term_or(&path->domain, lacks_flag,
                           term_not(&path->domain, has_flag(path, built, FLAG_REASSOC)));
  return is_polynomial(path) && path_check(path, lacks_flag).result == SOLVE_NONE;
}

static Term minds_zero_sign(Path *path) {
  return term_not(&path->domain, has_flag(path, &vec_last(&path->instance.built), FLAG_NSZ));
}

Term path_gains_nsz(Path *path) {
  Domain *d = &path->domain;
  Term flags = flags_term(0);
  vec_each (step, &path->plan.steps)
    flags = term_or(d, flags, term_and(d, step->flags, flags_term(FLAG_NSZ)));
  return term_and(d, term_is_nonzero(d, flags), minds_zero_sign(path));
}

static void set_input(Path *path, Model *model, Value input, double number) {
  Domain *d = &path->domain;
  Int bits = float_from_double(d->arena, type_float_format(input.type), number);
  for (uint32_t i = 0; i < value_lane_count(input); i++) {
    model_set(d, model, input.lanes[i].bits, bits);
    model_set(d, model, input.lanes[i].poison, int_small(1, 0));
  }
}

// Each digit of `corner`, in base `count`, picks the number for an input.
static Agreement compare_at(Path *path, const Claim *claim, Model *model, const double *numbers,
                            uint32_t count, uint32_t corner) {
  Domain *d = &path->domain;
  for (uint32_t i = 0; i < path->inputs.count; i++, corner /= count)
    set_input(path, model, path_value(path, path->inputs.items[i]), numbers[corner % count]);
  Term before = term_from_int(model_value(d, model, claim->pairs.items->before.bits));
  Term after = term_from_int(model_value(d, model, claim->pairs.items->after.bits));
  if (term_identical(before, after))
    return AGREES;
  FloatFormat format = float_format_of_width(before.width);
  return term_is_true(term_float_compare(d, format, before, after, FLOAT_EQUAL))
             ? DIFFERS_IN_ZERO_SIGN
             : DIFFERS;
}

Agreement path_compare_exactly(Path *path, const Claim *claim, Model *model) {
  static const double telling[] = {1, 2}, near_zero[] = {0.0, -0.0, 1, -1};
  for (uint32_t corner = 0; corner < 1U << path->inputs.count; corner++)
    if (compare_at(path, claim, model, telling, COUNT_OF(telling), corner) == DIFFERS)
      return DIFFERS;
  if (path_check(path, minds_zero_sign(path)).result == SOLVE_NONE)
    return AGREES;
  for (uint32_t corner = 0; corner < 1U << 2 * path->inputs.count; corner++)
    if (compare_at(path, claim, model, near_zero, COUNT_OF(near_zero), corner) != AGREES)
      return DIFFERS_IN_ZERO_SIGN;
  return AGREES;
}
