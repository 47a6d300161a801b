// Which physical registers hold a value, tracked through each block from its live-ins.
#include "mir/reg_set.h"
#include "verifier/context.h"

// How far a note looks for the def that a read came too early for.
enum { NOTE_SEARCH_LIMIT = 64 };

// Callee-saved registers that the function does not save hold the caller's values throughout.
static uint32_t *pristine_regs(Verifier *v) {
  const Function *function = v->function;
  uint32_t *kept = new_reg_set(v), *pristine = new_reg_set(v);
  RegList usual = target_callee_saved(v->target);
  for (uint32_t i = 0; !function->has_callee_saved_regs && i < usual.count; i++)
    reg_set_add(kept, reg_list_at(usual, i));
  vec_each (reg, &function->callee_saved_regs)
    reg_set_add(kept, *reg);
  vec_each (reg, &function->saved_regs)
    reg_set_remove_with_parts(v->target, kept, *reg);
  for (Reg reg = 1; reg < target_reg_count(v->target); reg++)
    if (reg_set_has(kept, reg))
      reg_set_add_with_parts(v->target, pristine, reg);
  return pristine;
}

void physical_enter_block(Verifier *v, const Block *block) {
  size_t size = target_reg_set_words(v->target) * sizeof *v->live_regs;
  if (!v->live_regs) {
    v->live_regs = arena_alloc_uninitialized(v->arena, size);
    v->pristine_regs = v->function->callee_saved_info_valid ? pristine_regs(v) : NULL;
  }
  if (v->pristine_regs)
    memcpy(v->live_regs, v->pristine_regs, size);
  else
    memset(v->live_regs, 0, size);
  vec_each (live_in, &block->live_ins) {
    if (reg_is_physical(live_in->reg))
      reg_set_add_with_parts(v->target, v->live_regs, live_in->reg);
    else
      fault(v, at_block(block), "MBB live-in list contains non-physical register",
            "only physical registers can be live into {block}");
  }
}

static bool any_part_is_live(const Verifier *v, Reg reg) {
  return each_finds(each_reg (part, target_sub_regs(v->target, reg)),
                    reg_set_has(v->live_regs, part));
}

static bool covers_units(const Target *target, Reg whole, Reg part) {
  RegList outer = target_reg_units(target, whole), inner = target_reg_units(target, part);
  uint32_t found = 0;
  for (uint32_t i = 0; i < outer.count && found < inner.count; i++)
    found += reg_list_at(outer, i) == reg_list_at(inner, found);
  return found == inner.count;
}

static void list_implicit_regs(Verifier *v) {
  v->implicit_owner = v->instr;
  v->implicit_regs.count = 0;
  each_operand (operand, v->instr)
    if (operand_is_physical(operand) && operand_is_implicit(operand) &&
        !vec_any(reg, &v->implicit_regs, *reg == operand->reg))
      vec_push(v->arena, &v->implicit_regs, operand->reg);
}

// Then it is that operand which is checked.
static bool is_within_implicit_operand(Verifier *v, Reg reg) {
  if (v->implicit_owner != v->instr)
    list_implicit_regs(v);
  return vec_any(other, &v->implicit_regs, *other != reg && covers_units(v->target, *other, reg));
}

// Points at the nearest instruction, in the direction given, that ends or begins the value.
static bool note_cause(Verifier *v, Reg reg, bool forward) {
  const Instr *instr = v->instr;
  for (int distance = 0; distance < NOTE_SEARCH_LIMIT; distance++) {
    instr = forward ? instr->next : instr->previous;
    for (uint32_t i = 0; instr && i < instr->operand_count; i++) {
      const Operand *operand = &instr->operands[i];
      bool overlaps =
          operand_is_physical(operand) && target_regs_overlap(v->target, operand->reg, reg);
      const char *cause = NULL;
      if (forward && overlaps && operand_is_def(operand))
        cause = "defined later, by this";
      else if (!forward && overlaps && (operand->state & (REG_KILLED | REG_DEAD)))
        cause = operand->state & REG_KILLED ? "killed by this" : "marked dead by this";
      else if (!forward && operand->kind == OPERAND_REG_MASK &&
               !reg_set_has(operand->regs.set, reg))
        cause = "clobbered by this";
      if (cause) {
        plain_note(v, at_operand(instr, i), "it is %s {op}", cause);
        return true;
      }
    }
    if (!instr)
      break;
  }
  return false;
}

void physical_check_read(Verifier *v, uint32_t index) {
  Reg reg = reg_at(v, index);
  if (reg_set_has(v->live_regs, reg) || reg_may_be_reserved(v, reg) || any_part_is_live(v, reg) ||
      is_within_implicit_operand(v, reg))
    return;
  operand_fault(v, index, "Using an undefined physical register",
                "{.} is read, but holds no value here");
  if (v->diags && fault_is_shown(v) && !note_cause(v, reg, false) && !note_cause(v, reg, true))
    plain_note(v, at_block(v->instr->block), "it is not among the live-ins of {block}");
}

// All that a bundle ends comes before all that it defines.
void physical_step(Verifier *v, const Instr *first, const Instr *end) {
  for (const Instr *instr = first; instr != end; instr = instr->next) {
    each_operand (operand, instr) {
      if (operand->kind == OPERAND_REG_MASK)
        for (uint32_t i = 0, words = target_reg_set_words(v->target); i < words; i++)
          v->live_regs[i] &= operand->regs.set[i];
      else if (operand_is_physical(operand) && operand_ends_value(operand) &&
               !instr_is_debug(instr))
        reg_set_remove_with_parts(v->target, v->live_regs, operand->reg);
    }
  }
  for (const Instr *instr = first; instr != end; instr = instr->next)
    each_operand (operand, instr)
      if (operand_is_physical(operand) && (operand->state & (REG_DEF | REG_DEAD)) == REG_DEF &&
          !instr_is_debug(instr))
        reg_set_add_with_parts(v->target, v->live_regs, operand->reg);
}

// Only a register such as the condition codes must be live out of every predecessor.
static bool stands_alone(Verifier *v, Reg reg) {
  return reg_is_physical(reg) && !target_reg_in_allocatable_class(v->target, reg) &&
         !target_sub_regs(v->target, reg).count && !target_super_regs(v->target, reg).count &&
         !reg_may_be_reserved(v, reg);
}

void physical_leave_block(Verifier *v, const Block *block) {
  vec_each (edge, &block->successors)
    vec_each (live_in, &edge->block->live_ins)
      if (!reg_set_has(v->live_regs, live_in->reg) && stands_alone(v, live_in->reg))
        vec_push(v->arena, &v->missing_live_outs,
                 (MissingLiveOut){block, edge->block, live_in->reg});
}

void check_live_ins(Verifier *v) {
  vec_each (missing, &v->missing_live_outs) {
    fault(v, at_block(missing->to), "Live in register not found to be live out from predecessor.",
          "%s is live into {block}, but holds no value at the end of %s", reg_text(v, missing->reg),
          block_text(v, missing->from));
    Str name = str_in_case(v->arena, target_reg_name(v->target, missing->reg), true);
    llvm_detail(v, "%s not found to be live out from %%bb.%u", name.data, missing->from->number);
  }
}
