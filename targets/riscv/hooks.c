#include "mirparse/schema_keys.h"
#include "verifier/context.h"

static const Key INFO_KEYS[] = {
    {NAME("varArgsFrameIndex"), KEY_SIGNED, KEY_ALWAYS, .fallback = "0"},
    {NAME("varArgsSaveSize"), KEY_SIGNED, KEY_ALWAYS, .fallback = "0"},
    END,
};

// Each operand of a kind of RISC-V's own that has no class is a number or a symbol.
static void check_immediates(Verifier *v) {
  for (uint32_t i = 0; i < v->desc.operand_count; i++) {
    const OperandDesc *desc = &v->desc.operands[i];
    if (desc->kind != DESC_OPERAND_TARGET || desc->reg_class != REG_CLASS_NONE ||
        !operand_is(v, i, OPERAND_REG))
      continue;
    instr_fault(v, "Expected a non-register operand.", "operand %u of {op} cannot be a register",
                i);
    return;
  }
}

const TargetHooks riscv_hooks = {INFO_KEYS, .verify_instr = check_immediates};
