// Which physical registers are reserved. LLVM decides for each function, by rules that no
// description holds in full, so a register is given the benefit of the doubt in each direction.
#include "verifier/context.h"

// Adds or removes the register and all that contain it or that it contains.
static void set_with_aliases(const Target *target, uint32_t *set, Reg reg, bool is_member) {
  RegList parts = target_sub_regs(target, reg);
  for (uint32_t i = 0; i <= parts.count; i++) {
    Reg part = i < parts.count ? reg_list_at(parts, i) : reg;
    RegList wholes = target_super_regs(target, part);
    for (uint32_t k = 0; k <= wholes.count; k++)
      (is_member ? reg_set_add : reg_set_remove)(set,
                                                 k < wholes.count ? reg_list_at(wholes, k) : part);
  }
}

static bool has_variable_frame(const Function *function) {
  vec_each (object, &function->stack)
    if (object->kind == STACK_VARIABLE_SIZED || object->stack_id.size)
      return true;
  return field_is_true(field_find(&function->header, "frameInfo"), "hasOpaqueSPAdjustment") ||
         field_is_true(&function->header, "hasEHFunclets");
}

static bool is_realigned(const Function *function) {
  uint64_t alignment = field_number(field_find(&function->header, "frameInfo"), "maxAlignment");
  vec_each (object, &function->stack)
    alignment = MAX(alignment, object->alignment);
  return alignment > target_stack_alignment(function->target) ||
         function_has_attribute(function, "stackrealign", NULL);
}

// ---- AMDGPU ----

// The fewest registers that an attribute can leave a function, unless it gives a number.
enum { FEWEST_VECTOR_REGS = 24, FEWEST_SCALAR_REGS = 40, SPECIAL_SCALAR_REGS = 8 };

static void reserve_from(Verifier *v, uint32_t *set, const char *prefix, uint64_t first) {
  Reg reg;
  for (uint32_t number = (uint32_t)first;
       target_find_reg(v->target, str_format(v->arena, "%s%u", prefix, number), &reg); number++)
    set_with_aliases(v->target, set, reg, true);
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
static void release_frame_registers(const Verifier *v, uint32_t *set) {
  static const char NAMES[][24] = {"sgpr0_sgpr1_sgpr2_sgpr3", "sgpr32", "sgpr33"};
  Reg reg;
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    if (target_find_reg(v->target, str_from(NAMES[i]), &reg))
      set_with_aliases(v->target, set, reg, false);
}

// ---- All targets ----

static uint32_t *reserved_set(Verifier *v, ReservedKind kind) {
  uint32_t *set = new_reg_set(v);
  target_reserved_regs(v->target, kind, v->function->features, set);
  if (v->back_end == BACK_END_AMDGPU && kind == RESERVED_EVER) {
    release_frame_registers(v, set);
    reserve_beyond_budget(v, set);
  }
  vec_each (reg, &v->function->reserved_regs)
    set_with_aliases(v->target, set, *reg, true);
  return set;
}

// Beyond a frame pointer, a CPU reserves a base pointer and a register for hardening.
static bool may_reserve_more(const Verifier *v) {
  return v->back_end == BACK_END_AMDGPU || v->back_end == BACK_END_OTHER ||
         has_variable_frame(v->function) ||
         (v->back_end == BACK_END_RISCV && is_realigned(v->function)) ||
         function_has_attribute(v->function, "speculative_load_hardening", NULL);
}

bool reg_may_be_reserved(Verifier *v, Reg reg) {
  if (!v->may_be_reserved)
    v->may_be_reserved = reserved_set(v, may_reserve_more(v) ? RESERVED_EVER : RESERVED_WITH_FRAME);
  return reg_set_has(v->may_be_reserved, reg);
}

bool reg_is_surely_reserved(Verifier *v, Reg reg) {
  if (!v->surely_reserved)
    v->surely_reserved = reserved_set(v, RESERVED_ALWAYS);
  return reg_set_has(v->surely_reserved, reg);
}

bool reg_is_allocatable(Verifier *v, Reg reg) {
  return target_reg_in_allocatable_class(v->target, reg) && !reg_may_be_reserved(v, reg);
}
