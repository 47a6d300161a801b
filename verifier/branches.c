// A block's successors against its branches.
//
// LLVM checks only blocks whose terminators the back end can analyze, which leaves out all generic
// code. The strict check needs no more than the descriptors, and covers every block.
#include "mir/cfg.h"
#include "verifier/context.h"

typedef enum Role { ROLE_OPAQUE, ROLE_JUMP, ROLE_CONDITIONAL, ROLE_IGNORED } Role;

static bool reads_undefined_flags(const Instr *instr) {
  return any_operand(operand, instr, operand_is_reg(operand) && (operand->state & REG_UNDEF));
}

static Role role_of(const Verifier *v, const Instr *instr) {
  uint32_t properties = target_instr_properties(v->target, instr->opcode);
  if (!opcode_is_target(instr->opcode) || (properties & (DESC_GENERIC | DESC_INDIRECT_BRANCH)))
    return ROLE_OPAQUE;
  Str name = target_opcode_name(v->target, instr->opcode);
  if (target_lists(v->target, CONVENTION_IGNORED_TERMINATORS, name))
    return ROLE_IGNORED;
  if (!(properties & DESC_BRANCH) || !instr_block_operand(instr) ||
      !target_lists(v->target, CONVENTION_BRANCHES, name) ||
      (target_convention(v->target, CONVENTION_NO_UNDEF_IN_BRANCHES) &&
       reads_undefined_flags(instr)))
    return ROLE_OPAQUE;
  return properties & DESC_BARRIER ? ROLE_JUMP : ROLE_CONDITIONAL;
}

// A block that ends in an optional conditional branch and then an optional jump.
typedef struct Exit {
  const Instr *conditional, *jump;
} Exit;

static bool analyze(const Verifier *v, const Block *block, Exit *exit) {
  if (!target_convention(v->target, CONVENTION_BRANCHES))
    return false;
  uint32_t count = 0;
  for (const Instr *instr = block->last; instr; instr = instr->previous) {
    if (instr->bundled_with_previous || instr_is_debug(instr))
      continue;
    if (!(bundle_properties(v, instr) & DESC_TERMINATOR))
      break;
    Role role = role_of(v, instr);
    if (role == ROLE_IGNORED)
      continue;
    if (role == ROLE_OPAQUE || exit->conditional || ++count > 2 ||
        (role == ROLE_JUMP && exit->jump &&
         target_convention(v->target, CONVENTION_NO_SECOND_JUMP)))
      return false;
    *(role == ROLE_JUMP ? &exit->jump : &exit->conditional) = instr;
  }
  return true;
}

static void check_last_instr(Verifier *v, const Block *block, Exit exit) {
  const Instr *last = last_bundle(block);
  bool ends_in_barrier = last && (bundle_properties(v, last) & DESC_BARRIER);
  const char *llvm = NULL;
  if (exit.jump && !ends_in_barrier)
    llvm =
        exit.conditional
            ? "MBB exits via conditional branch/branch but doesn't end with a barrier instruction!"
            : "MBB exits via unconditional branch but doesn't end with a barrier instruction!";
  else if (!exit.jump && ends_in_barrier)
    llvm =
        exit.conditional
            ? "MBB exits via conditional branch/fall-through but ends with a barrier instruction!"
            : "MBB exits via unconditional fall-through but ends with a barrier instruction!";
  else if (exit.conditional && !exit.jump && !(bundle_properties(v, last) & DESC_TERMINATOR))
    llvm = "MBB exits via conditional branch/fall-through but the branch isn't a terminator "
           "instruction!";
  if (llvm)
    fault(v, v->report ? at_block(block) : at_instr(last), llvm, "{block} cannot end with {op}: %s",
          ends_in_barrier ? "it is a barrier, but not a terminator"
                          : "it follows the block's branch");
}

static void check_target(Verifier *v, const Instr *branch, const Block *target, const char *llvm) {
  if (block_has_successor(branch->block, target))
    return;
  fault(v, v->report ? at_block(branch->block) : at_instr(branch), llvm,
        "{op} goes to %s, which is not among the successors of {block}", block_text(v, target));
  if (llvm != STRICT_ONLY || v->strict)
    plain_note(v, at_block(branch->block), "the successors are listed here");
}

static void check_fall_through(Verifier *v, const Instr *branch, bool as_llvm) {
  const Block *block = branch->block;
  Site site = v->report ? at_block(block) : at_instr(branch);
  if (!block->next)
    fault(v, site, as_llvm ? "MBB conditionally falls through out of function!" : STRICT_ONLY,
          "when this {op} is not taken, control runs off the end of the function");
  else if (!block_has_successor(block, block->next))
    fault(v, site,
          as_llvm ? "MBB exits via conditional branch/fall-through but the CFG successors don't "
                    "match the actual successors!"
                  : STRICT_ONLY,
          "when this {op} is not taken, control reaches %s, which is not among the successors of "
          "{block}",
          block_text(v, block->next));
}

static void mark_asm_targets(Verifier *v, const Block *block, uint32_t mark) {
  each_instr (instr, block)
    for (uint32_t i = 0; instr->opcode == OP_INLINEASM_BR && i < instr->operand_count; i++)
      if (instr->operands[i].kind == OPERAND_BLOCK)
        v->block_marks[instr->operands[i].block->number] = mark;
}

// The blocks that branches name carry `mark`.
static void check_successors_taken(Verifier *v, const Block *block, uint32_t mark, bool falls,
                                   const char *llvm) {
  bool knows_asm_targets = !v->strict; // the strict check of INLINEASM_BR says more of those
  vec_each (edge, &block->successors) {
    const Block *successor = edge->block;
    if (v->block_marks[successor->number] == mark || (falls && successor == block->next) ||
        successor->is_landing_pad || successor->is_inline_asm_target)
      continue;
    if (!knows_asm_targets)
      mark_asm_targets(v, block, mark);
    knows_asm_targets = true;
    if (v->block_marks[successor->number] != mark)
      fault(v, at_block(block), llvm, "%s is a successor of {block}, but no branch goes there",
            block_text(v, successor));
  }
}

static void check_as_llvm(Verifier *v, const Block *block, Exit exit) {
  check_last_instr(v, block, exit);
  uint32_t mark = verifier_new_mark(v);
  const Instr *branches[] = {exit.conditional ? exit.conditional : exit.jump,
                             exit.conditional ? exit.jump : NULL};
  for (size_t i = 0; i < COUNT_OF(branches) && branches[i]; i++) {
    const Block *target = instr_block_operand(branches[i]);
    v->block_marks[target->number] = mark;
    check_target(
        v, branches[i], target,
        i == 0 ? "MBB exits via jump or conditional branch, but its target isn't a CFG successor!"
               : "MBB exits via conditional branch, but its target isn't a CFG successor!");
  }
  if (exit.conditional && !exit.jump)
    check_fall_through(v, exit.conditional, true);
  check_successors_taken(v, block, mark, !exit.jump,
                         "MBB has unexpected successors which are not branch targets, fallthrough, "
                         "EHPads, or inlineasm_br targets.");
}

static void check_named_targets(Verifier *v, const Instr *branch, uint32_t mark) {
  each_operand (operand, branch) {
    Block *const *targets = &operand->block;
    uint32_t count = operand->kind == OPERAND_BLOCK;
    if (operand->kind == OPERAND_JUMP_TABLE &&
        (uint32_t)operand->index < v->function->jump_tables.count) {
      targets = v->function->jump_tables.items[operand->index].items;
      count = v->function->jump_tables.items[operand->index].count;
    }
    for (uint32_t i = 0; i < count; i++) {
      if (v->block_marks[targets[i]->number] != mark)
        check_target(v, branch, targets[i], STRICT_ONLY);
      v->block_marks[targets[i]->number] = mark;
    }
  }
}

static void check_strictly(Verifier *v, const Block *block) {
  uint32_t mark = verifier_new_mark(v), all = 0;
  const Instr *last = NULL;
  for (const Instr *instr = block->last; instr; instr = instr->previous) {
    uint32_t properties = target_instr_properties(v->target, instr->opcode);
    if (!(properties & DESC_TERMINATOR) && !instr_is_debug(instr) && !instr->bundled_with_previous)
      break;
    if (!(properties & DESC_TERMINATOR))
      continue;
    if (!(properties & DESC_RETURN))
      check_named_targets(v, instr, mark);
    if (last && (properties & DESC_BARRIER) && opcode_is_generic(instr->opcode))
      fault(v, at_instr(last), STRICT_ONLY, "this {op} follows a jump, so it is never reached");
    last = last ? last : instr;
    all |= properties;
  }
  if (last && last->opcode == G_BRCOND && !(all & DESC_BARRIER))
    check_fall_through(v, last, false);
  if (!(all & (DESC_INDIRECT_BRANCH | DESC_EH_SCOPE_RETURN)))
    check_successors_taken(v, block, mark, !(all & DESC_BARRIER), STRICT_ONLY);
}

void check_branches(Verifier *v, const Block *block) {
  Exit exit = {0};
  if (analyze(v, block, &exit))
    check_as_llvm(v, block, exit);
  else if (v->strict)
    check_strictly(v, block);
}
