// Which physical registers are reserved. LLVM decides for each function, by rules that a target
// description cannot capture, so an uncertain register is assumed to be whichever is valid.
#include "verifier/context.h"

void set_reg_and_aliases(const Target *target, uint32_t *set, Reg reg, bool is_member) {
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
  return vec_any(object, &function->stack,
                 object->kind == STACK_VARIABLE_SIZED || object->stack_id.size) ||
         field_is_true(field_find(&function->header, "frameInfo"), "hasOpaqueSPAdjustment") ||
         field_is_true(&function->header, "hasEHFunclets");
}

static bool is_realigned(const Function *function) {
  uint64_t alignment = field_number(field_find(&function->header, "frameInfo"), "maxAlignment");
  vec_each (object, &function->stack)
    alignment = MAX(alignment, object->alignment);
  return alignment > target_stack_alignment(function->target) ||
         function_has_attribute(function, "stackrealign", NULL);
}

static uint32_t *reserved_set(Verifier *v, ReservedKind kind) {
  uint32_t *set = new_reg_set(v);
  target_reserved_regs(v->target, kind, v->function->features, set);
  if (v->hooks->adjust_reserved && kind == RESERVED_EVER)
    v->hooks->adjust_reserved(v, set);
  vec_each (reg, &v->function->reserved_regs)
    set_reg_and_aliases(v->target, set, *reg, true);
  return set;
}

// Beyond a frame pointer, a CPU reserves a base pointer and a register for hardening.
static bool may_reserve_more(const Verifier *v) {
  return !target_convention(v->target, CONVENTION_RESERVES_BY_FRAME) ||
         has_variable_frame(v->function) ||
         (target_convention(v->target, CONVENTION_RESERVES_TO_REALIGN) &&
          is_realigned(v->function)) ||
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
