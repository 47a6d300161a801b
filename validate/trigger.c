#include "validate/trigger.h"

#include "fuzz/handling.h"

Trigger trigger_of(const Function *function) {
  each_function_instr (instr, function)
    if (instr->flags & ~FLAGS_NEUTRAL)
      return (Trigger){true, instr->opcode, .flags = instr->flags & ~FLAGS_NEUTRAL};
  Arena arena = {0};
  Instrs telling = telling_instrs(function, &arena);
  Trigger trigger = {0};
  if (telling.count == 1 && instr_def_count(telling.items[0]) == 1)
    trigger = (Trigger){true, telling.items[0]->opcode, .type = instr_type(telling.items[0], 0)};
  arena_free(&arena);
  return trigger;
}

static bool matches(const Trigger *trigger, const Instr *instr) {
  return trigger->exists && instr->opcode == trigger->opcode &&
         (trigger->flags
              ? instr->flags & ~FLAGS_NEUTRAL
              : instr_def_count(instr) == 1 && type_equal(instr_type(instr, 0), trigger->type));
}

bool trigger_is_in(const Trigger *trigger, const Function *function) {
  return any_instr(instr, function, matches(trigger, instr));
}

static bool turn_into_copy(Function *function, Instr *instr) {
  each_operand (operand, instr) {
    if (operand_is_vreg_use(operand) && !instr_is_phi(instr) &&
        type_equal(function_type(function, operand->reg), instr_type(instr, 0))) {
      Operand operands[] = {operand_def(instr_reg(instr, 0)), operand_use(operand->reg)};
      block_insert(instr->block, instr, instr_new(function, OP_COPY, operands, COUNT_OF(operands)));
      instr_erase(instr);
      return true;
    }
  }
  return false;
}

bool trigger_remove(const Trigger *trigger, Function *function) {
  bool is_changed = false;
  each_block (block, function) {
    each_instr_safe (instr, block) {
      if (!matches(trigger, instr))
        continue;
      instr->flags &= trigger->flags ? FLAGS_NEUTRAL : instr->flags;
      is_changed |= trigger->flags || turn_into_copy(function, instr);
    }
  }
  return is_changed;
}
