// Symbolically executes the instructions that a rule would build, and states what must be proved.
#include "prove/denote.h"
#include "prove/undef.h"

// The other lanes could be anything, and poison is the worst.
static Value keep_one_lane(Path *path, Value whole) {
  Domain *d = &path->domain;
  Value kept = whole;
  kept.lanes = arena_copy(d->arena, whole.lanes, value_lane_count(whole) * sizeof *whole.lanes);
  for (uint32_t i = 0; i < value_lane_count(whole); i++) {
    Term is_kept =
        term_and_not(d, term_below(d, path->kept_lane, i + 1), term_below(d, path->kept_lane, i));
    kept.lanes[i].poison = term_or(d, kept.lanes[i].poison, term_not(d, is_kept));
  }
  return kept;
}

static Value use_planned(Path *path, Register value, uint64_t *inputs) {
  if (value.planned)
    return side_use(path, &path->planned, value.planned, inputs);
  Value used = side_use_register(path, &path->after, value.reg, inputs);
  if (!value.in_one_lane)
    return used;
  const Plan *plan = &path->plan;
  if (plan->steps.count != 1 || plan->steps.items[0].opcode != G_EXTRACT_VECTOR_ELT)
    path->obstacle = "lane_source can be proved only in a result that is one G_EXTRACT_VECTOR_ELT";
  return keep_one_lane(path, used);
}

static Value planned_operand(Path *path, const PlannedOperand *operand, uint64_t *inputs) {
  Domain *d = &path->domain;
  const Datum *datum = &operand->datum;
  if (operand->slot == SLOT_REGISTER)
    return use_planned(path, datum->value, inputs);
  if (operand->slot != SLOT_SHUFFLE_MASK)
    return value_of_content(d, operand->slot, datum->term);
  Value mask = mask_new(d, datum->list.count);
  for (uint32_t i = 0; i < datum->list.count; i++)
    mask.lanes[i] = mask_lane(d, datum->list.items[i].term);
  return mask;
}

// By planned register: whether a result needs it. The combiner erases the rest, or never builds it.
static const bool *find_live(const Path *path) {
  const Plan *plan = &path->plan;
  bool *is_live = arena_array(path->domain.arena, bool, plan->planned_count + 1);
  vec_each (replacement, &plan->replacements)
    is_live[replacement->new.planned] = true;
  for (uint32_t i = plan->steps.count; i-- > 0;) {
    const PlanStep *step = &plan->steps.items[i];
    bool is_store = true,
         *is_needed = step->defs.count ? &is_live[step->defs.items->planned] : &is_store;
    vec_each (def, &step->defs)
      *is_needed |= def->reg || is_live[def->planned];
    vec_each (operand, &step->operands)
      if (operand->slot == SLOT_REGISTER)
        is_live[operand->datum.value.planned] |= *is_needed;
  }
  return is_live;
}

static bool denote_step(Path *path, const PlanStep *step, Term *ill_formed) {
  Domain *d = &path->domain;
  Application application = {step->opcode, .flags = step->flags,
                             .access = {.type = step->access.type, .offset = step->access.offset}};
  vec_each (def, &step->defs)
    vec_push(d->arena, &application.results, value_new(d, def->type));
  vec_each (operand, &step->operands) {
    if (operand->slot == SLOT_INTRINSIC) {
      application.intrinsic = int_to_u64(evaluation_settle(&path->evaluation, operand->datum.term));
      continue;
    }
    if (operand->slot != SLOT_REGISTER && opcode_is_own(step->opcode))
      application.immediates |= 1U << application.operands.count;
    vec_push(d->arena, &application.operands, planned_operand(path, operand, &application.inputs));
  }
  if (opcode_is_own(step->opcode) && !path_step_has_constants(path, step, application.intrinsic))
    return false;
  path_note_wide_conditions(path, &application);
  if (!path_apply(path, &application, &path->after, ill_formed))
    return false;
  for (uint32_t i = 0; i < step->defs.count; i++) {
    path->planned.values[step->defs.items[i].planned] = application.results.items[i];
    path->planned.inputs[step->defs.items[i].planned] = application.inputs;
  }
  return true;
}

static void claim_register(Path *path, Claim *claim, Reg reg, Value after) {
  vec_push(path->domain.arena, &path->claimed, reg);
  claim_value(&path->domain, claim, path_value(path, reg), after);
}

static void claim_result(Path *path, Claim *claim, Reg old, Register new) {
  if (function_def(path->worklist.function, old) == instance_root(&path->instance))
    claim_register(path, claim, old, use_planned(path, new, &(uint64_t){0}));
}

// Others may read a frozen value, and must go on seeing the one that the result came from.
static void claim_shared_values(Path *path, Claim *claim) {
  vec_each (built, &path->instance.built) {
    if (built->instr->opcode != G_FREEZE || instance_owns(&path->instance, built->instr))
      continue;
    Reg reg = instr_reg(built->instr, 0);
    claim_register(path, claim, reg, side_value(path, &path->after, reg));
  }
}

// Reading two inputs that may be one is reading that one twice.
static void note_aliased_reads(Path *path) {
  uint64_t read = 0;
  for (uint32_t i = 0; i < path->inputs.count; i++)
    read |= path->after.is_used[reg_virtual_index(path->inputs.items[i])] ? input_bit(i) : 0;
  read &= path->aliased;
  if (read & (read - 1))
    path_note_rereads(path, path->aliased);
}

bool path_denote_plan(Path *path, Claim *claim, Term *ill_formed) {
  const Plan *plan = &path->plan;
  path->planned = side_new(path, plan->planned_count + 1);
  *claim = claim_new();
  *ill_formed = term_bool(false);
  const bool *is_live = find_live(path);
  vec_each (step, &plan->steps) {
    Term undefined = path->after.undefined;
    if (!denote_step(path, step, ill_formed))
      return false;
    if (!opcode_is_access(step->opcode) && !is_live[step->defs.items->planned])
      path->after.undefined = undefined;
  }
  vec_each (step, &plan->steps)
    vec_each (def, &step->defs)
      if (def->reg)
        claim_result(path, claim, def->reg, *def);
  vec_each (replacement, &plan->replacements)
    claim_result(path, claim, replacement->old.reg, replacement->new);
  if (path->stored)
    claim_register(path, claim, path->stored,
                   path->after.stored.lanes
                       ? path->after.stored
                       : path->after.values[reg_virtual_index(path->instance.memory)]);
  claim_shared_values(path, claim);
  note_aliased_reads(path);
  claim->assumed = path->assumed;
  claim->before_undefined = path->before.undefined;
  claim->after_undefined = path->after.undefined;
  return true;
}
