// Two polynomials of degree at most 1 in each input are equal if they agree wherever each input is
// 1 or 2. Lanes do not mix, so all the lanes of an input get the same number.
#include "combiner/prove/fast_math.h"

enum { MAX_INPUTS = 8 }; // so that every sum of products is exact, even as a half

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

bool path_is_polynomial(const Path *path) {
  Arena *arena = path->domain.arena;
  uint32_t *matched = arena_array(arena, uint32_t, path->sweep.function->vregs.count);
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

static void set_input(Path *path, Model *model, Value input, uint64_t number) {
  Domain *d = &path->domain;
  Term bits = term_float_from_int(d, type_float_format(input.type), term_word(2, number), false);
  for (uint32_t i = 0; i < value_lane_count(input); i++) {
    model_set(d, model, input.lanes[i].bits, term_int(bits));
    model_set(d, model, input.lanes[i].poison, int_small(1, 0));
  }
}

// The sign of a zero is no part of exact arithmetic.
static bool are_equal(Path *path, const LanePair *pair, Model *model) {
  Domain *d = &path->domain;
  Term before = term_from_int(model_value(d, model, pair->before.bits));
  Term after = term_from_int(model_value(d, model, pair->after.bits));
  return term_is_true(
      term_float_compare(d, float_format_of_width(before.width), before, after, FLOAT_EQUAL));
}

bool path_agrees_exactly(Path *path, const Claim *claim, Model *model) {
  for (uint32_t corner = 0; corner < 1U << path->inputs.count; corner++) {
    for (uint32_t i = 0; i < path->inputs.count; i++)
      set_input(path, model, path_value(path, path->inputs.items[i]), 1 + (corner >> i & 1));
    vec_each (pair, &claim->pairs)
      if (!are_equal(path, pair, model))
        return false;
  }
  return true;
}
