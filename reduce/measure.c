#include "reduce/measure.h"

#include "reduce/edit.h"
#include "reduce/text.h"

// An operation weighs more than the arguments and results that take its place.
enum { PORT_WEIGHT = 2, LEAF_WEIGHT = 3, CAST_WEIGHT = 6, OPERATION_WEIGHT = 12, LANE_WEIGHT = 8 };

static uint64_t code_cost(const Instr *instr) {
  if (instr_is_argument(instr) || instr_is_result(instr))
    return PORT_WEIGHT;
  if (instr_is_leaf(instr))
    return LEAF_WEIGHT;
  uint64_t cost =
      (instr->opcode == G_TRUNC ? CAST_WEIGHT : OPERATION_WEIGHT) + instr->operand_count;
  // A result that no register fits is no simpler for needing no COPY.
  each_operand (operand, instr)
    cost += operand_is_vreg(operand) && operand_is_implicit(operand) ? PORT_WEIGHT : 0;
  return cost;
}

static uint64_t type_cost(Type type) {
  static const uint32_t WIDTHS[] = {32, 64, 16, 8, 128};
  if (!type_is_valid(type))
    return 0;
  uint64_t rank = 0;
  while (rank < COUNT_OF(WIDTHS) && WIDTHS[rank] != type.bits)
    rank++;
  return rank + LANE_WEIGHT * (uint64_t)type.lanes;
}

static uint64_t integer_cost(Int value) {
  const uint64_t small = 4;
  uint64_t number = int_limited(value, small);
  return number < small || int_is_all_ones(value) ? number : small + int_signed_bits(value);
}

static uint64_t detail_cost(const Instr *instr) {
  uint64_t cost = (uint64_t)__builtin_popcount(instr->flags);
  each_operand (operand, instr) {
    if (operand->kind == OPERAND_INT)
      cost += integer_cost(operand->value);
    else if (operand->kind == OPERAND_FLOAT && !int_is_zero(operand->value))
      cost += 2 - (float_to_double(operand->float_format, operand->value) == 1);
    else if (operand_is_use(operand) && operand > instr->operands && operand_is_use(operand - 1))
      cost += operand->reg != operand[-1].reg;
  }
  for (uint32_t i = 0; i < instr->memory_count; i++)
    cost += 1 + (uint64_t)__builtin_popcount(instr->memory[i]->flags) +
            !!instr->memory[i]->ordering + !!instr->memory[i]->base + !!instr->memory[i]->metadata;
  return cost;
}

Cost cost_of(const Module *module, Str text) {
  Cost cost = {.parts = {[COST_FUNCTIONS] = module->functions.count, [COST_TEXT] = text.size}};
  vec_each (function, &module->functions) {
    vec_each (vreg, &(*function)->vregs)
      cost.parts[COST_TYPES] += vreg->defs ? type_cost(vreg->type) : 0;
    each_block (block, *function) {
      cost.parts[COST_FLOW] += 1 + block->successors.count;
      each_instr (instr, block) {
        cost.parts[COST_CODE] += code_cost(instr);
        cost.parts[COST_DETAIL] += detail_cost(instr);
      }
    }
  }
  return cost;
}

bool cost_is_less(const Cost *a, const Cost *b) {
  for (int i = 0; i < COST_PARTS; i++)
    if (a->parts[i] != b->parts[i])
      return a->parts[i] < b->parts[i];
  return false;
}

ReduceSize size_of(const Module *module, Str text) {
  ReduceSize size = {0};
  for (; text.size; size.lines++)
    str_cut(&text, '\n');
  for (; module && size.functions < module->functions.count; size.functions++) {
    const Function *function = module->functions.items[size.functions];
    size.instructions += function_instr_count(function);
    each_block (block, function)
      size.blocks++;
  }
  return size;
}
