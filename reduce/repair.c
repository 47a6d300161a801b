// Makes a function valid again after a step has removed something from it.
#include "mir/dominators.h"
#include "mir/reg_set.h"
#include "reduce/edit.h"

Repair repair_begin(Edit *edit, Function *function) {
  uint32_t count = function->vregs.count;
  Repair repair = {edit,
                   function,
                   count,
                   arena_array(edit->arena, bool, count),
                   arena_array(edit->arena, bool, count),
                   arena_array(edit->arena, uint32_t, target_reg_set_words(function->target))};
  for (uint32_t i = 0; i < count; i++) {
    repair.was_defined[i] = function->vregs.items[i].defs;
    repair.was_used[i] = function->vregs.items[i].use_count;
  }
  return repair;
}

static void add_overlapping(const Target *target, uint32_t *set, Reg reg) {
  reg_set_add_with_parts(target, set, reg);
  each_reg (whole, target_super_regs(target, reg))
    reg_set_add(set, whole);
}

void repair_erase(Repair *repair, Instr *instr) {
  while (instr->next && instr->next->bundled_with_previous && !instr->bundled_with_previous)
    repair_erase(repair, instr->next);
  if (instr_is_argument(instr)) {
    erase_argument(instr);
  } else if (instr_is_result(instr)) {
    erase_result(instr);
  } else {
    each_operand (operand, instr)
      if (operand_is_def(operand) && reg_is_physical(operand->reg))
        add_overlapping(repair->function->target, repair->lost, operand->reg);
    instr_erase(instr);
  }
}

bool instr_is_leaf(const Instr *instr) {
  return !any_operand(operand, instr,
                      operand_is_reg(operand) &&
                          !(operand_is_def(operand) && operand_is_vreg(operand))) &&
         instr_def_count(instr) == 1 && !instr_has_property(instr, DESC_SIDE_EFFECTS);
}

bool instr_is_unused(const Instr *instr) {
  return !any_operand(operand, instr,
                      operand_is_def(operand) && operand_is_vreg(operand) &&
                          function_use_count(instr->block->function, operand->reg));
}

static bool is_dead(const Instr *instr) {
  each_operand (operand, instr)
    if (operand_is_def(operand) && !operand_is_vreg(operand) && !(operand->state & REG_DEAD))
      return false;
  return instr_is_unused(instr) && !instr->bundled_with_previous &&
         !instr_has_property(instr,
                             DESC_MAY_STORE | DESC_SIDE_EFFECTS | DESC_CALL | DESC_TERMINATOR);
}

// ---- Physical registers ----

// Whether something before the instruction gives the register a value. `*is_clobbered` says
// whether a call took it away.
static bool is_available(const Instr *instr, Reg reg, bool *is_clobbered) {
  const Target *target = instr->block->function->target;
  for (const Instr *earlier = instr->previous; earlier; earlier = earlier->previous) {
    each_operand (operand, earlier)
      if (operand_is_def(operand) && reg_is_physical(operand->reg) &&
          target_regs_overlap(target, operand->reg, reg)) {
        operand->state &= ~REG_DEAD;
        return true;
      }
    each_operand (operand, earlier) {
      if (operand->kind == OPERAND_REG_MASK && !reg_set_has(operand->regs.set, reg))
        *is_clobbered = true;
      else if (operand_is_use(operand) && reg_is_physical(operand->reg) &&
               target_regs_overlap(target, operand->reg, reg))
        operand->state &= ~REG_KILLED;
    }
    if (*is_clobbered)
      return false;
  }
  return vec_any(live_in, &instr->block->live_ins, target_regs_overlap(target, live_in->reg, reg));
}

static void mend_physical_uses(Repair *repair, Instr *instr) {
  Block *block = instr->block;
  for (uint32_t i = instr->operand_count; i-- > 0;) {
    Operand *use = &instr->operands[i];
    bool is_clobbered = false;
    if (!operand_is_use(use) || !reg_is_physical(use->reg) ||
        !reg_set_has(repair->lost, use->reg) || is_available(instr, use->reg, &is_clobbered))
      continue;
    if (instr->opcode == OP_COPY && operand_is_vreg(&instr->operands[0])) {
      instr_erase(instr);
      return;
    }
    if (operand_is_implicit(use) && instr_has_property(instr, DESC_CALL | DESC_RETURN))
      instr_remove_operand(instr, i);
    else if (block == repair->function->first && !is_clobbered)
      vec_push(&repair->function->arena, &block->live_ins, (LiveIn){use->reg, ALL_LANES});
    else
      use->state = (use->state | REG_UNDEF) & ~REG_KILLED;
  }
}

static void mend_physical_registers(Repair *repair) {
  Function *function = repair->function;
  uint32_t words = target_reg_set_words(function->target);
  uint32_t *reserved = arena_array(repair->edit->arena, uint32_t, words);
  target_reserved_regs(function->target, RESERVED_PLAIN, function->features, reserved);
  for (uint32_t word = 0; word < words; word++)
    repair->lost[word] &= ~reserved[word];
  each_block (block, function)
    each_instr_safe (instr, block)
      if (function->tracks_liveness && !instr_is_debug(instr))
        mend_physical_uses(repair, instr);
}

// ---- Virtual registers ----

// An argument that is only returned, or only described to a debugger, shows nothing.
static void drop_idle_uses(Function *function, Reg reg) {
  for (Operand *use = function_vreg(function, reg)->uses; use;) {
    Instr *user = use->parent;
    if (instr_is_debug(user)) {
      instr_erase(user);
    } else if (instr_is_result(user)) {
      erase_result(user);
    } else if (operand_is_implicit(use) && user == block_return(user->block)) {
      instr_remove_operand(user, (uint32_t)(use - user->operands));
    } else {
      use = use->next;
      continue;
    }
    use = function_vreg(function, reg)->uses;
  }
}

static bool is_trivial(const Instr *instr) {
  if (instr_is_leaf(instr) || instr_is_argument(instr))
    return true;
  const Instr *source = instr->opcode == G_TRUNC && instr->operand_count == 2
                            ? function_def(instr->block->function, instr_reg(instr, 1))
                            : NULL;
  return source && instr_is_argument(source);
}

static void keep_alive(Repair *repair, const Dominators *dominators, Instr *def, Reg reg) {
  each_block (block, repair->function) {
    if (block_return(block) && dominators_reach(dominators, block) &&
        block_dominates(dominators, def->block, block)) {
      add_result_value(repair->edit->interface, block->last, reg);
      return;
    }
  }
  interface_add_sink(repair->edit->interface, def->block, reg);
}

static void erase_with_operands(Repair *repair, Instr *first) {
  Instrs pending = {0};
  vec_push(repair->edit->arena, &pending, first);
  while (pending.count) {
    Instr *instr = vec_pop(&pending);
    if (!instr || !instr->block || !is_dead(instr))
      continue;
    repair_erase(repair, instr);
    each_operand (operand, instr)
      if (operand_is_use(operand))
        vec_push(repair->edit->arena, &pending, function_def(repair->function, operand->reg));
  }
}

static void settle_orphans(Repair *repair, Orphans orphans) {
  Function *function = repair->function;
  Dominators dominators = dominators_build(repair->edit->arena, function);
  for (uint32_t i = 0; i < repair->vreg_count; i++) {
    Instr *def = function_def(function, reg_virtual(i));
    if (!def || !repair->was_used[i] || function_use_count(function, reg_virtual(i)))
      continue;
    if (orphans == ORPHANS_KEPT && !is_trivial(def))
      keep_alive(repair, &dominators, def, reg_virtual(i));
    else
      erase_with_operands(repair, def);
  }
}

static void define_lost_values(Repair *repair) {
  Function *function = repair->function;
  for (uint32_t i = 0; i < repair->vreg_count; i++) {
    Reg reg = reg_virtual(i);
    if (!repair->was_defined[i] || function_def(function, reg))
      continue;
    drop_idle_uses(function, reg);
    each_use (use, function, reg)
      use->state &= ~REG_KILLED;
    if (function_use_count(function, reg) && !add_argument(repair->edit->interface, function, reg))
      insert_instr(function->first, function->first->first,
                   type_is_valid(function_type(function, reg)) ? G_IMPLICIT_DEF : OP_IMPLICIT_DEF,
                   reg, NULL, 0);
  }
}

void repair_end(Repair *repair, Orphans orphans) {
  if (!repair->function->first || repair->edit->first == repair->edit->end)
    return;
  mend_physical_registers(repair);
  settle_orphans(repair, orphans);
  define_lost_values(repair);
}
