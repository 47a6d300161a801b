// What particular back ends ask of their own instructions, beyond the descriptors.
#include "verifier/context.h"

// An X86 address is a base, a scale, an index, a displacement and a segment.
enum {
  X86_SCALE = 1,
  X86_INDEX = 2,
  X86_DISPLACEMENT = 3,
  X86_ADDRESS_SIZE = 5,
  X86_MOST_SCALE = 8
};

static void check_x86_address(Verifier *v) {
  uint32_t base = 0, size = 0;
  for (uint32_t i = 0; i < v->desc.operand_count && size < X86_ADDRESS_SIZE; i++) {
    size = v->desc.operands[i].kind == DESC_OPERAND_MEMORY ? size + 1 : 0;
    base = i + 1 - size;
  }
  // LLVM does not look into a pseudo-instruction, nor at an address with a symbolic part.
  if (size < X86_ADDRESS_SIZE || (v->desc.properties & DESC_PSEUDO) ||
      !operand_is(v, base, OPERAND_REG) ||
      !operand_is(v, base + X86_DISPLACEMENT, OPERAND_IMMEDIATE))
    return;
  int64_t scale = immediate_at(v, base + X86_SCALE);
  if (reg_at(v, base + X86_INDEX) && (scale < 1 || scale > X86_MOST_SCALE || (scale & (scale - 1))))
    instr_fault(v, "Scale factor in address must be 1, 2, 4 or 8",
                "the scale of an address is 1, 2, 4 or 8, not %lld", (long long)scale);
  else if (!immediate_within(v, base + X86_DISPLACEMENT, INT32_MIN, INT32_MAX))
    instr_fault(v, "Displacement in address must fit into 32-bit signed integer",
                "the displacement of an address must fit in 32 bits");
}

static void check_systemz_addresses(Verifier *v) {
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

// Each operand of a kind of RISC-V's own that has no class is a number or a symbol.
static void check_riscv_immediates(Verifier *v) {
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

static void check_amdgpu_image(Verifier *v) {
  if ((v->desc.properties & (DESC_MAY_LOAD | DESC_MAY_STORE)) && !v->instr->memory_count &&
      str_starts_with(target_opcode_name(v->target, v->instr->opcode), "IMAGE_"))
    instr_fault(v, "missing memory operand from image instruction.", "{op} needs a memory operand");
}

void check_target_rules(Verifier *v) {
  if (v->back_end == BACK_END_X86)
    check_x86_address(v);
  else if (v->back_end == BACK_END_SYSTEMZ)
    check_systemz_addresses(v);
  else if (v->back_end == BACK_END_RISCV)
    check_riscv_immediates(v);
  else if (v->back_end == BACK_END_AMDGPU)
    check_amdgpu_image(v);
}
