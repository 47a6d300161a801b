#include "combiner/dead_code.h"

#include "combiner/debug_info.h"

// Bits of the flag word that is operand 1 of inline assembly.
enum { ASM_SIDE_EFFECTS = 1, ASM_MAY_LOAD = 8, ASM_MAY_STORE = 16 };

enum { DEBUG_VALUE_OPERANDS = 4, DEBUG_VALUE_OFFSET = 1, DEBUG_VALUE_EXPRESSION = 3 };

uint32_t instr_effects(const Instr *instr) {
  uint32_t effects = target_instr_properties(instr->block->function->target, instr->opcode);
  if (instr->flags & FLAG_NOFPEXCEPT)
    effects &= ~(uint32_t)DESC_FP_EXCEPTION;
  if (opcode_is_inline_asm(instr->opcode)) {
    int64_t word = instr->operands[1].immediate;
    effects |= (word & ASM_SIDE_EFFECTS ? DESC_SIDE_EFFECTS : 0) |
               (word & ASM_MAY_LOAD ? DESC_MAY_LOAD : 0) |
               (word & ASM_MAY_STORE ? DESC_MAY_STORE : 0);
  }
  return effects;
}

bool instr_has_ordered_access(const Instr *instr) {
  for (uint32_t i = 0; i < instr->memory_count; i++)
    if ((instr->memory[i]->flags & MEMORY_VOLATILE) ||
        instr->memory[i]->ordering > ORDERING_UNORDERED)
      return true;
  return instr->memory_count == 0;
}

static bool is_marker(const Instr *instr) {
  switch (instr->opcode) {
  case OP_LOCAL_ESCAPE:
  case OP_FAKE_USE:
  case OP_LIFETIME_START:
  case OP_LIFETIME_END:
  case OP_JUMP_TABLE_DEBUG_INFO:
  case OP_BUNDLE: return true;
  default:
    return !opcode_is_target(instr->opcode) &&
           opcode_has(instr->opcode, OPCODE_DEBUG | OPCODE_LABEL);
  }
}

bool instr_is_dead(const Instr *instr) {
  const Function *function = instr->block->function;
  uint32_t effects = instr_is_phi(instr) ? 0 : instr_effects(instr);
  if (effects &
      (DESC_MAY_STORE | DESC_CALL | DESC_TERMINATOR | DESC_FP_EXCEPTION | DESC_SIDE_EFFECTS))
    return false;
  each_operand (operand, instr)
    if (operand_is_reg(operand) && operand_is_def(operand) && operand->reg != REG_NONE &&
        (!reg_is_virtual(operand->reg) || function_use_count(function, operand->reg)))
      return false;
  if (instr_is_phi(instr))
    return true;
  if ((effects & DESC_MAY_LOAD) && instr_has_ordered_access(instr))
    return false;
  bool is_bundled =
      instr->bundled_with_previous || (instr->next && instr->next->bundled_with_previous);
  return !is_marker(instr) && !is_bundled;
}

static void salvage(Instr *debug, const Instr *def) {
  if (debug->opcode != OP_DBG_VALUE || debug->operand_count != DEBUG_VALUE_OPERANDS ||
      debug->operands[DEBUG_VALUE_OFFSET].kind == OPERAND_IMMEDIATE)
    return;
  if (def->opcode == G_TRUNC) {
    Operand *expression = &debug->operands[DEBUG_VALUE_EXPRESSION];
    if (!type_is_scalar(instr_type(def, 1)) || expression->kind != OPERAND_METADATA ||
        !debug_expression_truncate(def->block->function, &expression->text, instr_type(def, 1).bits,
                                   instr_type(def, 0).bits))
      return;
  }
  instr_set_reg(debug, 0, instr_reg(def, 1));
  debug->operands[0].subreg = def->operands[1].subreg;
}

void salvage_debug_values(Instr *instr) {
  if ((instr->opcode != OP_COPY && instr->opcode != G_TRUNC) ||
      !operand_is_vreg(&instr->operands[0]))
    return;
  Operand *use = function_vreg(instr->block->function, instr_reg(instr, 0))->uses;
  for (Operand *next; use; use = next) {
    next = use->next;
    if (use == use->parent->operands)
      salvage(use->parent, instr);
  }
}
