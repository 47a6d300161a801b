#include "equiv/check/valid.h"

#include "verifier/verifier.h"

enum { MOST_USES_WALKED = 256 };

static bool reaches(const Dominators *tree, const Function *function, const Operand *use) {
  const Instr *user = use->parent, *def = function_def(function, use->reg);
  if (instr_is_debug(user) || (use->state & REG_UNDEF))
    return true;
  if (def && instr_is_phi(user))
    return use + 1 < user->operands + user->operand_count && use[1].kind == OPERAND_BLOCK &&
           block_dominates(tree, def->block, use[1].block);
  return def && def != user && instr_dominates(tree, def, user);
}

// For a register whose def is new, moved or gone.
static Validity validity_of_uses(const Dominators *tree, const Function *function, Reg reg) {
  const Operand *def = function_vreg(function, reg)->defs;
  if (def ? def->next != NULL : function_use_count(function, reg) > 0)
    return VALIDITY_UNLIKELY;
  uint32_t walked = 0;
  each_use (use, function, reg) {
    if (++walked > MOST_USES_WALKED)
      return VALIDITY_LIKELY;
    if (!reaches(tree, function, use))
      return VALIDITY_UNLIKELY;
  }
  return VALIDITY_KEPT;
}

// Edges, phis, call frames and the liveness of physical registers are checked across instructions.
static bool concerns_others(const Instr *instr) {
  return any_operand(operand, instr, operand_is_physical(operand)) || instr_is_phi(instr) ||
         instr_has_property(instr, DESC_TERMINATOR) ||
         !(opcode_is_generic(instr->opcode) || instr->opcode == OP_COPY);
}

static Validity validity_of_version(const Dominators *tree, const Function *function,
                                    const Instr *instr) {
  Validity worst = concerns_others(instr) ? VALIDITY_LIKELY : VALIDITY_KEPT;
  each_operand (operand, instr) {
    if (!operand_is_vreg(operand))
      continue;
    Validity validity = VALIDITY_KEPT;
    if (operand_is_def(operand))
      validity = validity_of_uses(tree, function, operand->reg);
    else if (instr->block->function == function && !reaches(tree, function, operand))
      validity = VALIDITY_UNLIKELY;
    worst = MAX(worst, validity);
  }
  return worst;
}

static bool are_alike(const VReg *old, const VReg *new) {
  return type_identical(old->type, new->type) && old->reg_class == new->reg_class &&
         old->bank == new->bank;
}

Validity validity_after_rewrite(const Journal *journal, Worklist *worklist, Arena *arena) {
  const Dominators *tree = worklist_dominators(worklist);
  const Function *function = journal->after;
  Validity worst = VALIDITY_KEPT;
  vec_each (instr, &journal->edited) {
    const Instr *old = journal_old(journal, (*instr)->id),
                *new = journal_new(journal, (*instr)->id);
    if (new && !verify_instr_alone(new, arena))
      return VALIDITY_UNLIKELY;
    Validity of_old = old ? validity_of_version(tree, function, old) : VALIDITY_KEPT,
             of_new = new ? validity_of_version(tree, function, new) : VALIDITY_KEPT;
    worst = MAX(worst, MAX(of_old, of_new));
  }
  Rewirings rewirings = journal_rewirings(journal, arena);
  vec_each (use, &rewirings) {
    const Operand *new = &use->instr->operands[use->index];
    if (!operand_is_vreg(new))
      continue; // a debug instruction
    Reg old = instr_reg(journal_old(journal, use->instr->id), use->index);
    if (!reaches(tree, function, new) ||
        (!are_alike(function_vreg(journal->before, old), function_vreg(function, new->reg)) &&
         !verify_instr_alone(use->instr, arena)))
      return VALIDITY_UNLIKELY;
  }
  return worst;
}

bool function_marks_ends_of_values(const Function *function) {
  return any_instr(
      instr, function,
      any_operand(operand, instr,
                  operand_is_vreg(operand) && (operand->state & (REG_KILLED | REG_DEAD))));
}
