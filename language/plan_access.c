// A new load or store may touch only the bytes that the matched one did. It is made at the same
// point of the program, so no other access need be looked at.
#include "combiner/access.h"
#include "language/plan.h"

// The step that defines a planned register, if it has this opcode; else NULL.
static PlanStep *step_with_opcode(Plan *plan, Register value, Opcode opcode) {
  vec_each (step, &plan->steps)
    if (step->opcode == opcode && step->defs.items->planned == value.planned)
      return step;
  return NULL;
}

// False unless the address is the matched one, or that with constants added by earlier steps.
static bool find_offset(Evaluation *evaluation, Plan *plan, Register address, uint32_t *offset) {
  uint32_t size = (uint32_t)type_bytes(access_of(plan->access)->type);
  bool is_load = plan->access->opcode != G_STORE;
  for (*offset = 0; address.planned;) {
    PlanStep *sum = step_with_opcode(plan, address, G_PTR_ADD);
    PlanStep *addend =
        sum ? step_with_opcode(plan, sum->operands.items[1].datum.value, G_CONSTANT) : NULL;
    if (!addend)
      return false;
    sum->is_early = addend->is_early = is_load;
    *offset += evaluation_settle_number(evaluation, sum->action->operands.items[2].expr,
                                        addend->operands.items->datum.term, 0, size);
    address = sum->operands.items[0].datum.value;
  }
  return address.reg == instr_reg(plan->access, 1);
}

const char *plan_place_access(Evaluation *evaluation, Plan *plan) {
  PlanStep *step = &vec_last(&plan->steps);
  Type whole = access_of(plan->access)->type, part = step->access.type;
  Type value = step->defs.count ? step->defs.items->type : step->operands.items->datum.value.type;
  step->is_early = step->opcode != G_STORE;
  if (!find_offset(evaluation, plan, vec_last(&step->operands).datum.value, &step->access.offset))
    return "a new access must be at the matched address, or at a G_PTR_ADD of it and a constant";
  if (!access_is_plain(step->opcode, value, part))
    return "the type in memory does not suit the value of this load or store";
  if (part.scalable != whole.scalable || step->access.offset + type_bytes(part) > type_bytes(whole))
    return "a new access reaches past the end of the matched one";
  return NULL;
}
