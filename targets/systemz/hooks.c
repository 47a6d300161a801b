#include "mirparse/schema_keys.h"
#include "verifier/context.h"

static void check_addresses(Verifier *v) {
  for (uint32_t i = 0; i < MIN(v->desc.operand_count, v->instr->operand_count); i++) {
    const OperandDesc *desc = &v->desc.operands[i];
    bool wants_register = desc->reg_class != REG_CLASS_NONE;
    if (desc->kind != DESC_OPERAND_MEMORY ||
        (wants_register ? operand_is(v, i, OPERAND_REG) || operand_is(v, i, OPERAND_FRAME_INDEX)
                        : operand_is(v, i, OPERAND_IMMEDIATE)))
      continue;
    instr_fault(v, "Addressing mode operands corrupt!",
                "operand %u of {op} is part of an address, and must be a %s", i,
                wants_register ? "register" : "number");
    return;
  }
}

const TargetHooks systemz_hooks = {(const Key[]){END}, .verify_instr = check_addresses};
