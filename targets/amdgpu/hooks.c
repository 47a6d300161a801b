#include "targets/amdgpu/hooks.h"

#include "verifier/context.h"

static void check_image(Verifier *v) {
  if ((v->desc.properties & (DESC_MAY_LOAD | DESC_MAY_STORE)) && !v->instr->memory_count &&
      str_starts_with(target_opcode_name(v->target, v->instr->opcode), "IMAGE_"))
    instr_fault(v, "missing memory operand from image instruction.", "{op} needs a memory operand");
}

// The fewest registers that an attribute can leave a function, unless it gives a number.
enum { FEWEST_VECTOR_REGS = 24, FEWEST_SCALAR_REGS = 40, SPECIAL_SCALAR_REGS = 8 };

static void reserve_from(Verifier *v, uint32_t *set, const char *prefix, uint64_t first) {
  Reg reg;
  for (uint32_t number = (uint32_t)first;
       target_find_reg(v->target, str_format(v->arena, "%s%u", prefix, number), &reg); number++)
    set_reg_and_aliases(v->target, set, reg, true);
}

static uint64_t attribute_number(const Function *function, const char *name) {
  Str text = {0};
  uint64_t number;
  return function_has_attribute(function, name, &text) && str_to_u64(text, &number) && number
             ? number
             : UINT64_MAX;
}

static void reserve_beyond_budget(Verifier *v, uint32_t *set) {
  const Function *function = v->function;
  uint64_t vector = attribute_number(function, "amdgpu-num-vgpr");
  uint64_t scalar = attribute_number(function, "amdgpu-num-sgpr");
  if (vector == UINT64_MAX && scalar == UINT64_MAX &&
      !function_has_attribute(function, "amdgpu-waves-per-eu", NULL) &&
      !function_has_attribute(function, "amdgpu-agpr-alloc", NULL))
    return;
  reserve_from(v, set, "vgpr", MIN(vector, FEWEST_VECTOR_REGS));
  reserve_from(v, set, "agpr", 0);
  reserve_from(v, set, "sgpr", MIN(scalar - MIN(scalar, SPECIAL_SCALAR_REGS), FEWEST_SCALAR_REGS));
}

// The description's samples have the usual frame registers, but a file names its own.
static void adjust_reserved(Verifier *v, uint32_t *set) {
  static const char NAMES[][24] = {"sgpr0_sgpr1_sgpr2_sgpr3", "sgpr32", "sgpr33"};
  Reg reg;
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    if (target_find_reg(v->target, str_from(NAMES[i]), &reg))
      set_reg_and_aliases(v->target, set, reg, false);
  reserve_beyond_budget(v, set);
}

const TargetHooks amdgpu_hooks = {
    .info_keys = AMDGPU_INFO_KEYS,
    .finish_reading = amdgpu_finish_reading,
    .spelled_opcode = "S_DELAY_ALU",
    .read_immediate = amdgpu_read_delay,
    .print_immediate = amdgpu_print_delay,
    .verify_instr = check_image,
    .adjust_reserved = adjust_reserved,
    .known_bits = amdgpu_known_bits,
    .sign_bits = amdgpu_sign_bits,
    .rule_functions = AMDGPU_RULE_FUNCTIONS,
};
