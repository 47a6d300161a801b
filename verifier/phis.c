// A phi has one value for each predecessor of its block.
#include "mir/cfg.h"
#include "verifier/context.h"

static void check_no_marks(Verifier *v, uint32_t index) {
  const Operand *operand = &v->instr->operands[index];
  if (operand->tied_to ||
      (operand->state & (REG_IMPLICIT | REG_INTERNAL | REG_EARLY_CLOBBER | REG_DEBUG)))
    operand_fault(
        v, index, "Unexpected flag on PHI operand",
        "an operand of {op} cannot be implicit, internal, early-clobber, tied or for debugging");
}

static bool check_result(Verifier *v) {
  if (!operand_is(v, 0, OPERAND_REG) || !operand_is_def(&v->instr->operands[0])) {
    fault_again(v, at_operand(v->instr, 0), "Expected first PHI operand to be a register def");
    return false;
  }
  check_no_marks(v, 0);
  if (!reg_is_virtual(reg_at(v, 0)))
    operand_fault(v, 0, "Expected first PHI operand to be a virtual register",
                  "{op} must define a virtual register, not {0}");
  return true;
}

// The predecessor that the pair at `index` is for, or NULL if the pair is malformed.
static const Block *check_pair(Verifier *v, uint32_t index) {
  if (!operand_is(v, index, OPERAND_REG)) {
    operand_fault(v, index, "Expected PHI operand to be a register",
                  "{op} needs a register here, not {.}");
    return NULL;
  }
  check_no_marks(v, index);
  if (!operand_is(v, index + 1, OPERAND_BLOCK)) {
    operand_fault(v, index + 1, "Expected PHI operand to be a basic block",
                  "{op} needs a block after %s", reg_text(v, reg_at(v, index)));
    return NULL;
  }
  const Block *from = v->instr->operands[index + 1].block;
  if (block_has_successor(from, v->instr->block))
    return from;
  fault_again(v, at_operand(v->instr, index + 1), "PHI input is not a predecessor block");
  return NULL;
}

// `first_pair` holds, for each block that carries the phi's mark, the index of its first value.
static void check_phi(Verifier *v, uint32_t *first_pair, bool *told_untracked) {
  const Instr *phi = v->instr;
  const Dominators *tree = verifier_dominators(v);
  bool is_reached = dominators_reach(tree, phi->block);
  uint32_t mark = verifier_new_mark(v);
  for (uint32_t i = 1; i < phi->operand_count; i += 2) {
    const Block *from = check_pair(v, i);
    const Operand *value = &phi->operands[i];
    if (!from)
      continue;
    if (v->block_marks[from->number] != mark)
      first_pair[from->number] = i;
    else if (value->reg != instr_reg(phi, first_pair[from->number]))
      operand_fault(v, i, STRICT_ONLY, "{op} has two different values for %s", block_text(v, from));
    v->block_marks[from->number] = mark;
    if (operand_is_vreg(value) && operand_reads(value) && v->facts)
      virtual_note_phi_input(v, value, from);
    if ((value->state & REG_UNDEF) || !dominators_reach(tree, from))
      continue;
    const char *not_live = "PHI operand is not live-out from predecessor";
    if (!v->function->tracks_liveness && *told_untracked) {
      fault_again(v, at_operand(phi, i), not_live);
    } else if (!v->function->tracks_liveness) {
      operand_fault(v, i, not_live, "LLVM accepts a phi only with tracksRegLiveness: true");
      *told_untracked = true;
    } else if (!reg_is_virtual(value->reg)) {
      operand_fault(v, i, not_live, "{op} needs a virtual register here, not {.}");
    }
  }
  vec_each (predecessor, &phi->block->predecessors) {
    if (!is_reached || v->block_marks[(*predecessor)->number] == mark)
      continue;
    instr_fault(v, "Missing PHI operand", "{op} has no value for %s, a predecessor of {block}",
                block_text(v, *predecessor));
    llvm_detail(v, "%%bb.%u is a predecessor according to the CFG.", (*predecessor)->number);
    plain_note(v, at_block(*predecessor), "the edge leaves from here");
  }
}

void check_phis(Verifier *v) {
  uint32_t *first_pair = arena_array(v->arena, uint32_t, v->function->block_number_count);
  bool told_untracked = false;
  each_block (block, v->function) {
    for (v->instr = block->first; v->instr && instr_is_phi(v->instr); v->instr = v->instr->next)
      if (check_result(v))
        check_phi(v, first_pair, &told_untracked);
  }
}
