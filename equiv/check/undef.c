#include "equiv/check/undef.h"

enum { DEEPEST = 64 };

static bool makes_undef(const Instr *instr) {
  if (instr->opcode == G_LOAD && instr->memory_count && type_is_valid(instr->memory[0]->type))
    return type_bits(instr->memory[0]->type) < type_bits(instr_type(instr, 0));
  each_operand (operand, instr) {
    for (uint32_t i = 0; operand->kind == OPERAND_SHUFFLE_MASK && i < operand->mask.count; i++)
      if (operand->mask.lanes[i] < 0)
        return true;
    if (operand_is_use(operand) && operand->state & REG_UNDEF)
      return true;
  }
  return instr->opcode == G_IMPLICIT_DEF || instr->opcode == OP_IMPLICIT_DEF ||
         instr->opcode == G_ANYEXT;
}

static bool passes_undef(const Instr *instr) {
  return instr->opcode != G_FREEZE && !instr->memory_count;
}

static void mark_defs(UndefCache *cache, const Instr *instr, Regs *pending, Arena *arena) {
  each_operand (operand, instr) {
    if (!operand_is_vreg(operand) || !operand_is_def(operand) ||
        cache->holds_undef[reg_virtual_index(operand->reg)])
      continue;
    cache->holds_undef[reg_virtual_index(operand->reg)] = true;
    vec_push(arena, pending, operand->reg);
  }
}

// A right rewrite adds no undef to a register, so one look at the function serves for all.
static void fill(UndefCache *cache, Arena *lasting, const Function *function, Arena *arena) {
  cache->count = function->vregs.count;
  cache->holds_undef = arena_array(lasting, bool, cache->count);
  Regs pending = {0};
  each_function_instr (instr, function)
    if (makes_undef(instr))
      mark_defs(cache, instr, &pending, arena);
  while (pending.count) {
    Reg reg = vec_pop(&pending);
    each_use (use, function, reg)
      if (passes_undef(use->parent))
        mark_defs(cache, use->parent, &pending, arena);
  }
}

// A newer register is judged by its def, and then remembered.
static bool may_hold_undef(UndefCache *cache, Arena *lasting, const Function *function, Reg reg,
                           uint32_t depth) {
  if (reg_virtual_index(reg) < cache->count)
    return cache->holds_undef[reg_virtual_index(reg)];
  const MapValue *known = map_find_number(&cache->newer, reg);
  if (known)
    return known->number;
  const Instr *def = function_def(function, reg);
  bool holds = !def || depth == DEEPEST || makes_undef(def);
  if (!holds && passes_undef(def))
    each_operand (operand, def)
      if (!holds && operand_is_vreg_use(operand))
        holds = may_hold_undef(cache, lasting, function, operand->reg, depth + 1);
  map_slot_number(lasting, &cache->newer, reg)->number = holds;
  return holds;
}

// By register, in how many ways its value reaches a result or an effect, up to 2.
static Map count_readings(const Fragment *fragment, Arena *arena) {
  Map readings = {0};
  for (uint32_t i = 0; i < fragment->result_count; i++)
    map_slot_number(arena, &readings, fragment->results[i])->number++;
  for (uint32_t i = fragment->instr_count; i-- > 0;) {
    const Instr *instr = fragment->instrs[i];
    uint64_t ways = 1;
    each_operand (operand, instr)
      if (operand_is_vreg(operand) && operand_is_def(operand) && passes_undef(instr))
        ways = MAX(ways, MIN(map_slot_number(arena, &readings, operand->reg)->number, 2U));
    each_operand (operand, instr)
      if (operand_is_vreg_use(operand))
        map_slot_number(arena, &readings, operand->reg)->number += ways;
  }
  return readings;
}

bool undef_spoils_proof(UndefCache *cache, Arena *lasting, const RewriteRegion *region,
                        Arena *arena) {
  const Function *function = region->before.function;
  Map readings = count_readings(&region->after, arena);
  uint32_t too_many = 2;
  for (uint32_t i = 0; i < region->before.instr_count; i++)
    if (region->before.instrs[i]->opcode == G_FREEZE)
      too_many = 1;
  vec_each (input, &region->inputs) {
    if (map_slot_number(arena, &readings, *input)->number < too_many)
      continue;
    if (!cache->count)
      fill(cache, lasting, function, arena);
    if (may_hold_undef(cache, lasting, function, *input, 0))
      return true;
  }
  return false;
}
