#include "combiner/commit.h"

#include "base/limits.h"
#include "combiner/access.h"
#include "combiner/builder.h"

typedef struct Commit {
  Worklist *worklist;
  Builder builder;
  const Plan *plan;
  const MemoryOperand *memory; // of the matched access, as it was
  Reg *planned;                // by Register.planned
  const PlanStep **deferred;   // the same, for the steps that wait for a use
} Commit;

static void take_step(Commit *commit, const PlanStep *step);

Reg plan_obstacle(const Worklist *worklist, const Plan *plan) {
  vec_each (reg, &plan->abandoned)
    if (function_use_count(worklist->function, *reg))
      return *reg;
  vec_each (replacement, &plan->replacements)
    if (!replacement->new.planned &&
        !worklist_can_replace(worklist, replacement->old.reg, replacement->new.reg))
      return replacement->old.reg;
  return REG_NONE;
}

// ---- The matched load or store ----

// The matched load and what leads from it to the root, in that order. Empty if another instruction
// reads one of them, or if the root is the access itself.
static Instrs list_load_chain(Worklist *worklist, const Plan *plan, const Instr *root) {
  Instrs chain = {0};
  for (Instr *link = plan->access; link && link != root;
       link = worklist_only_user(worklist, instr_reg(link, 0))) {
    if (instr_def_count(link) != 1 || !worklist_only_user(worklist, instr_reg(link, 0)) ||
        chain.count == LIMIT_NESTING)
      return (Instrs){0};
    vec_push(&worklist->scratch, &chain, link);
  }
  return chain;
}

static bool is_in_chain(const Instrs *chain, Register value) {
  return !value.planned && vec_any(link, chain, instr_reg(*link, 0) == value.reg);
}

static bool reads_chain(const Plan *plan, const Instrs *chain) {
  vec_each (step, &plan->steps)
    vec_each (operand, &step->operands)
      if (operand->slot == SLOT_REGISTER && is_in_chain(chain, operand->datum.value))
        return true;
  return vec_any(replacement, &plan->replacements, is_in_chain(chain, replacement->new));
}

bool plan_disturbs_access(Worklist *worklist, const Plan *plan, const Instr *root) {
  if (memory_is_simple(access_of(plan->access)))
    return false;
  uint32_t count = 0;
  vec_each (step, &plan->steps) {
    if (!opcode_is_access(step->opcode))
      continue;
    if (count++ || type_bits(step->access.type) != type_bits(access_of(plan->access)->type))
      return true;
  }
  Instrs chain = list_load_chain(worklist, plan, root);
  return !count || (plan->access != root && (!chain.count || reads_chain(plan, &chain)));
}

// A range bounds each integer that is loaded, so it says nothing of the same bytes in other lanes.
static bool keeps_lanes(const PlanStep *step) {
  return step->opcode == G_STORE || (step->defs.items->type.lanes == step->access.type.lanes &&
                                     !type_has_pointers(step->defs.items->type));
}

// A load that is given a type loses its aliasing information and its range, as in LLVM.
static const MemoryOperand *memory_of(const Commit *commit, const PlanStep *step) {
  Function *function = commit->worklist->function;
  if (!step->action->memory && keeps_lanes(step))
    return commit->memory;
  MemoryOperand part =
      access_part(function, commit->memory, step->access.offset, step->access.type);
  if (step->action->memory && step->opcode != G_STORE)
    part = access_resized(function, &part, part.type);
  return arena_copy(&function->arena, &part, sizeof part);
}

// ---- Steps ----

static Reg reg_of(Commit *commit, Register value) {
  if (value.planned && !commit->planned[value.planned])
    take_step(commit, commit->deferred[value.planned]);
  return value.planned ? commit->planned[value.planned] : value.reg;
}

static Operand mask_operand(Commit *commit, const Datum *mask) {
  int32_t *lanes = arena_array(&commit->worklist->function->arena, int32_t, mask->list.count);
  for (uint32_t i = 0; i < mask->list.count; i++)
    lanes[i] = (int32_t)int_to_i64(term_int(mask->list.items[i].term));
  return (Operand){.kind = OPERAND_SHUFFLE_MASK, .mask = {lanes, mask->list.count}};
}

static Operand operand_of(Commit *commit, const PlannedOperand *operand) {
  const Datum *datum = &operand->datum;
  switch (operand->slot) {
  case SLOT_REGISTER: return operand_use(reg_of(commit, datum->value));
  case SLOT_IMMEDIATE: return operand_immediate(int_to_i64(term_int(datum->term)));
  case SLOT_INTEGER:
    return operand_int(int_copy(&commit->worklist->function->arena, term_int(datum->term)));
  case SLOT_INTRINSIC:
    return (Operand){.kind = OPERAND_INTRINSIC, .intrinsic = (Intrinsic)datum->term.word};
  case SLOT_SHUFFLE_MASK: return mask_operand(commit, datum);
  default: return operand_predicate(predicate_of(*datum));
  }
}

static Destination destination_of(Register def) {
  return def.reg ? into_reg(def.reg) : into_new(def.type);
}

static Flags flags_of(const PlanStep *step) { return (Flags)int_to_u64(term_int(step->flags)); }

static void build_constant(Commit *commit, const PlanStep *step) {
  const Datum *constant = &step->operands.items[0].datum;
  Destination to = destination_of(step->defs.items[0]);
  commit->planned[step->defs.items[0].planned] =
      step->opcode == G_CONSTANT
          ? build_int(&commit->builder, to, term_int(constant->term))
          : build_float(&commit->builder, to, datum_format(*constant), term_int(constant->term));
}

static void build_step(Commit *commit, const PlanStep *step) {
  Arena *scratch = &commit->worklist->scratch;
  Destination *destinations = arena_array(scratch, Destination, step->defs.count);
  Operand *sources = arena_array(scratch, Operand, step->operands.count);
  for (uint32_t i = 0; i < step->defs.count; i++)
    destinations[i] = destination_of(step->defs.items[i]);
  for (uint32_t i = 0; i < step->operands.count; i++)
    sources[i] = operand_of(commit, &step->operands.items[i]);
  Instr *built = build_instr(&commit->builder, step->opcode, destinations, step->defs.count,
                             sources, step->operands.count, flags_of(step));
  if (opcode_is_access(step->opcode))
    instr_add_memory(commit->worklist->function, built, memory_of(commit, step));
  for (uint32_t i = 0; i < step->defs.count; i++) {
    Register def = step->defs.items[i];
    commit->planned[def.planned] = def.reg ? def.reg : instr_reg(built, i);
  }
}

static void set_operand(Function *function, Instr *instr, uint32_t index, Operand operand) {
  if (index == instr->operand_count)
    instr_add_operand(function, instr, operand);
  else if (operand_is_reg(&operand) && operand_is_reg(&instr->operands[index]))
    instr_set_reg(instr, index, operand.reg);
  else
    instr_set_operand(instr, index, operand);
}

static void edit_step(Commit *commit, const PlanStep *step) {
  Instr *instr = step->edited;
  Function *function = commit->worklist->function;
  worklist_changing(commit->worklist, instr);
  // Its new operands may be defined as late as the root.
  instr_move(instr, commit->builder.block, commit->builder.position);
  instr->opcode = step->opcode;
  instr->flags = flags_of(step);
  uint32_t count = 0;
  vec_each (def, &step->defs) {
    commit->planned[def->planned] = def->reg ? def->reg : function_new_vreg(function, def->type);
    instr_set_reg(instr, count++, commit->planned[def->planned]);
  }
  vec_each (operand, &step->operands)
    set_operand(function, instr, count++, operand_of(commit, operand));
  while (instr->operand_count > count)
    instr_remove_operand(instr, instr->operand_count - 1);
  instr->memory = NULL; // a clone may share the list
  instr->memory_count = 0;
  if (step->opcode == G_STORE)
    instr_add_memory(function, instr, memory_of(commit, step));
  worklist_changed(commit->worklist, instr);
  if (instr == commit->builder.position)
    commit->builder.position = instr->next;
}

static void take_step(Commit *commit, const PlanStep *step) {
  Builder outer = commit->builder;
  Style style = commit->plan->arm->style;
  if (step->is_early)
    commit->builder = builder_before(commit->worklist, commit->plan->access, outer.style);
  commit->builder.style = step->action->is_private || style == STYLE_PRIVATE ? BUILD_PRIVATE
                          : style == STYLE_PATTERN                           ? BUILD_PATTERN
                                                                             : BUILD_SHARED;
  commit->builder.bank = step->bank;
  if (step->edited)
    edit_step(commit, step);
  else if (step->opcode == G_CONSTANT || step->opcode == G_FCONSTANT)
    build_constant(commit, step);
  else
    build_step(commit, step);
  if (!step->is_early)
    outer.position = commit->builder.position;
  commit->builder = outer;
}

// A new def of a matched register has uses already.
static bool waits_for_use(const PlanStep *step) {
  return step->action->is_on_demand && step->defs.count == 1 && !step->defs.items[0].reg;
}

void plan_commit(Worklist *worklist, const Plan *plan, Instr *root) {
  Commit commit = {worklist,
                   builder_before(worklist, root, BUILD_SHARED),
                   plan,
                   plan->access ? access_of(plan->access) : NULL,
                   arena_array(&worklist->scratch, Reg, plan->planned_count + 1),
                   arena_array(&worklist->scratch, const PlanStep *, plan->planned_count + 1)};
  Instrs chain = list_load_chain(worklist, plan, root);
  bool keeps_root = false;
  vec_each (step, &plan->steps) {
    keeps_root |= step->edited == root;
    if (waits_for_use(step))
      commit.deferred[step->defs.items[0].planned] = step;
    else
      take_step(&commit, step);
  }
  vec_each (replacement, &plan->replacements)
    worklist_replace_reg(worklist, replacement->old.reg, reg_of(&commit, replacement->new));
  if (!keeps_root)
    worklist_erase(worklist, root);
  // A volatile load is never dead, and some passes leave dead code.
  while (chain.count && !function_use_count(worklist->function, instr_reg(vec_last(&chain), 0)))
    worklist_erase(worklist, vec_pop(&chain));
}
