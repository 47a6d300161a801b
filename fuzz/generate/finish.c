// Makes a draft into a whole function, with arguments and results.
#include "fuzz/generate/material.h"
#include "mir/dominators.h"
#include "verifier/verifier.h"

static bool is_idle(const Instr *instr) {
  return instr->opcode == G_CONSTANT || instr->opcode == G_FCONSTANT ||
         instr->opcode == G_IMPLICIT_DEF;
}

// What nothing reads is returned, but for some results of an instruction that has several.
static void return_unused(Draft *draft, Block *block, Instr *return_instr) {
  Function *function = draft->function;
  each_instr_safe (instr, block) {
    uint32_t def_count = instr_def_count(instr);
    bool hides = def_count > 1 && draft_one_in(draft, 3);
    uint32_t shown = hides && draft_one_in(draft, 3) ? def_count - 1 : 0;
    for (uint32_t i = 0; i < def_count; i++) {
      Reg reg = instr_reg(instr, i);
      if (!reg_is_virtual(reg) || function_use_count(function, reg) || (hides && i != shown))
        continue;
      Operand result = operand_use(reg);
      result.state = REG_IMPLICIT;
      if (is_idle(instr))
        instr_erase(instr);
      else
        instr_add_operand(function, return_instr, result);
    }
  }
}

// A type does not say whether it holds a float, but fast-math flags on a choice of integers would
// be nonsense.
static void drop_misplaced_flags(Function *function) {
  each_function_instr (instr, function) {
    if (!instr->flags || (instr->opcode != G_SELECT && instr->opcode != G_PHI))
      continue;
    const Instr *condition = function_def(function, instr_reg(instr, 1));
    bool is_float = instr->opcode == G_SELECT && condition && condition->opcode == G_FCMP &&
                    type_identical(instr_type(condition, 2), instr_type(instr, 0));
    for (uint32_t i = 2; is_float && i < instr->operand_count; i++)
      is_float = instr_reg(instr, i) == instr_reg(condition, 2) ||
                 instr_reg(instr, i) == instr_reg(condition, 3);
    instr->flags = is_float ? instr->flags : 0;
  }
}

// Which bank an argument arrives in decides how its users are selected.
static void choose_banks(Draft *draft, const Abi *abi) {
  Function *function = draft->function;
  static const uint8_t QUARTERS[] = {0, 0, 0, 0, 2, 4};
  uint32_t quarters = draft_among(draft, QUARTERS);
  for (uint32_t i = 0; i < function->vregs.count; i++) {
    const Operand *use = function->vregs.items[i].uses;
    if (use && !function->vregs.items[i].defs &&
        (operand_wants_float(use->parent, (uint32_t)(use - use->parent->operands))
             ? draft_one_in(draft, 2)
             : draft_below(draft, 4) < quarters))
      abi_pass_in_other_bank(abi, function, reg_virtual(i));
  }
}

bool draft_finish(Draft *draft, const Material *material) {
  Function *function = draft->function;
  const ArgumentsAndResults *interface = &material->interface;
  if (!function->first->first)
    return false;
  drop_misplaced_flags(function);
  Dominators dominators = {0};
  if (function->first->next)
    dominators = dominators_build(draft->scratch, function);
  each_block (exit, function) {
    if (!exit->successors.count && !block_first_terminator(exit) &&
        !interface_add_return(interface, exit))
      return false;
    each_block (block, function)
      if (block_return(exit) && (block == exit || block_dominates(&dominators, block, exit)))
        return_unused(draft, block, exit->last);
  }
  function->cpu = material->cpu;
  function->features = material->features;
  function->legalized = material->aim == AIM_RULES && material->pass->answers.after_legalizer;
  function->module = &material->program.module;
  if (aim_is_pipeline(material->aim) && material->abi.registers)
    choose_banks(draft, &material->abi);
  return interface_close(interface, function) && verify_function(function, draft->scratch, NULL) &&
         material_admits(material, function);
}
