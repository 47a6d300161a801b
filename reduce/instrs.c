// Steps that remove instructions and operands.
#include "reduce/edit.h"

typedef bool InstrFilter(const Instr *instr);

// The end of a call sequence goes together with its start.
static Instr *call_frame_end(const Instr *instr) {
  const Target *target = instr->block->function->target;
  if (instr->opcode != target_call_frame_setup(target))
    return NULL;
  Instr *end = instr->next;
  while (end && end->opcode != target_call_frame_destroy(target))
    end = end->next;
  return end;
}

static void remove_instrs(Edit *edit, Function *function, InstrFilter *filter, Orphans orphans) {
  Instrs taken = {0};
  each_block (block, function) {
    const Instr *frame_end = NULL;
    each_instr (instr, block) {
      if (instr->bundled_with_previous || instr == frame_end)
        continue;
      if (call_frame_end(instr))
        frame_end = call_frame_end(instr);
      if (filter(instr) && edit_takes(edit))
        vec_push(edit->arena, &taken, instr);
    }
  }
  if (!taken.count)
    return;
  Repair repair = repair_begin(edit, function);
  vec_each (instr, &taken) {
    if (call_frame_end(*instr))
      repair_erase(&repair, call_frame_end(*instr));
    repair_erase(&repair, *instr);
  }
  repair_end(&repair, orphans);
}

static bool is_work(const Instr *instr) {
  return !instr_has_property(instr, DESC_TERMINATOR) && !instr_is_leaf(instr) &&
         !instr_is_argument(instr) && !instr_is_result(instr);
}

// Constants are left to go with their users, and what the removed code read stays alive. So any
// run of instructions can go, and a few that matter are found by halving.
void cut_instrs(Edit *edit, Function *function) {
  remove_instrs(edit, function, is_work, ORPHANS_KEPT);
}

static bool is_unused_work(const Instr *instr) {
  if (instr_has_property(instr, DESC_TERMINATOR))
    return !instr->block->successors.count && instr != block_return(instr->block);
  return instr_is_unused(instr);
}

void drop_unused_instrs(Edit *edit, Function *function) {
  remove_instrs(edit, function, is_unused_work, ORPHANS_ERASED);
}

static bool is_used_value(const Instr *instr) {
  return !instr_is_unused(instr) && !instr_is_argument(instr) &&
         !instr_has_property(instr, DESC_TERMINATOR);
}

void make_arguments(Edit *edit, Function *function) {
  remove_instrs(edit, function, is_used_value, ORPHANS_ERASED);
}

static bool is_required(const Instr *instr, const Operand *operand) {
  InstrDesc desc = target_instr(instr->block->function->target, instr->opcode);
  RegList required = operand_is_def(operand) ? desc.implicit_defs : desc.implicit_uses;
  return each_finds(each_reg (reg, required), reg == operand->reg) || operand->tied_to ||
         instr->opcode == OP_BUNDLE;
}

void drop_implicit_operands(Edit *edit, Function *function) {
  Repair repair = repair_begin(edit, function);
  each_function_instr (instr, function) {
    bool has_results = instr->previous && instr_is_result(instr->previous);
    for (uint32_t i = instr->operand_count; i-- > 0;) {
      const Operand *operand = &instr->operands[i];
      if (operand_is_implicit(operand) && operand_is_reg(operand) && !is_required(instr, operand) &&
          (!has_results || operand_is_vreg(operand)) && edit_takes(edit))
        instr_remove_operand(instr, i);
    }
  }
  repair_end(&repair, ORPHANS_ERASED);
}

static bool can_stand_for(const Function *function, const Operand *stand_in, const Operand *value) {
  if (!operand_is_vreg(stand_in) || !operand_is_vreg(value) || operand_is_def(stand_in) ||
      stand_in->subreg || stand_in->reg == value->reg)
    return false;
  const VReg *a = function_vreg(function, stand_in->reg), *b = function_vreg(function, value->reg);
  return type_identical(a->type, b->type) && a->bank == b->bank &&
         (a->reg_class == b->reg_class ||
          (a->reg_class != REG_CLASS_NONE && b->reg_class != REG_CLASS_NONE &&
           target_is_subclass_or_equal(function->target, a->reg_class, b->reg_class)));
}

static void clear_kills(Function *function, Reg reg) {
  each_use (use, function, reg)
    use->state &= ~REG_KILLED;
}

// Replaces a value by one of those that it is computed from.
void bypass_instrs(Edit *edit, Function *function) {
  Repair repair = repair_begin(edit, function);
  each_function_instr (instr, function) {
    if (!instr_def_count(instr) || instr_is_unused(instr))
      continue;
    each_operand (operand, instr) {
      if (can_stand_for(function, operand, &instr->operands[0]) && edit_takes(edit)) {
        function_replace_uses(function, instr_reg(instr, 0), operand->reg);
        clear_kills(function, operand->reg);
      }
    }
  }
  repair_end(&repair, ORPHANS_ERASED);
}

// Gives the lanes of a vector, or the parts of a value, one source.
void repeat_operands(Edit *edit, Function *function) {
  Repair repair = repair_begin(edit, function);
  each_function_instr (instr, function) {
    if (!opcode_is_generic(instr->opcode) || opcode_info(instr->opcode)->variadic != VARIADIC_USES)
      continue;
    for (uint32_t i = 1; i < instr->operand_count; i++) {
      const Operand *neighbour = &instr->operands[i > 1 ? i - 1 : instr->operand_count - 1];
      if (can_stand_for(function, neighbour, &instr->operands[i]) && edit_takes(edit))
        instr_set_reg(instr, i, neighbour->reg);
    }
  }
  repair_end(&repair, ORPHANS_ERASED);
}
