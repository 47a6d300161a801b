// Detects code that a pass left unchanged, which refines itself whatever it contains.
#include "equiv/compare.h"
#include "semantics/interpreter/access.h"
#include "semantics/interpreter/execute.h"

typedef struct Matching {
  const Function *functions[2];
  uint32_t *vregs[2], *blocks[2]; // each is numbered from 1, in the order of meeting
  uint32_t count;
} Matching;

static bool correspond(Matching *m, uint32_t *a, uint32_t *b) {
  if (!*a && !*b)
    *a = *b = ++m->count;
  return *a == *b;
}

static bool same_block(Matching *m, const Block *a, const Block *b) {
  return correspond(m, &m->blocks[0][a->number], &m->blocks[1][b->number]);
}

static bool same_vreg(Matching *m, Reg a, Reg b) {
  const VReg *first = function_vreg(m->functions[0], a);
  const VReg *second = function_vreg(m->functions[1], b);
  return type_identical(first->type, second->type) &&
         (first->type.bits || first->reg_class == second->reg_class) &&
         correspond(m, &m->vregs[0][reg_virtual_index(a)], &m->vregs[1][reg_virtual_index(b)]);
}

static bool same_operand(Matching *m, const Operand *a, const Operand *b) {
  if (a->kind != b->kind || a->subreg != b->subreg ||
      (a->state ^ b->state) & (REG_DEF | REG_IMPLICIT | REG_UNDEF))
    return false;
  if (a->kind == OPERAND_BLOCK)
    return same_block(m, a->block, b->block);
  if (operand_is_vreg(a) && operand_is_vreg(b))
    return same_vreg(m, a->reg, b->reg);
  return operand_identity(m->functions[0], a) == operand_identity(m->functions[1], b);
}

static bool same_instr(Matching *m, const Instr *a, const Instr *b) {
  bool same = a->opcode == b->opcode && !(a->flags & ~b->flags & ~FLAGS_NEUTRAL) &&
              !(b->flags & ~a->flags & ~FLAGS_WITHOUT_PROMISE) &&
              a->operand_count == b->operand_count && a->memory_count == b->memory_count;
  for (uint32_t i = 0; same && i < a->operand_count; i++)
    same = same_operand(m, &a->operands[i], &b->operands[i]);
  for (uint32_t i = 0; same && i < a->memory_count; i++)
    same = memory_operand_identity(m->functions[0], a->memory[i]) ==
           memory_operand_identity(m->functions[1], b->memory[i]);
  return same;
}

static const Instr *skip_debug(const Instr *instr) {
  while (instr && instr_is_debug(instr))
    instr = instr->next;
  return instr;
}

static bool same_content(Matching *m, const Block *first, const Block *second) {
  bool same = same_block(m, first, second) && first->is_landing_pad == second->is_landing_pad &&
              first->successors.count == second->successors.count;
  for (uint32_t i = 0; same && i < first->successors.count; i++)
    same = same_block(m, first->successors.items[i].block, second->successors.items[i].block);
  const Instr *a = skip_debug(first->first);
  const Instr *b = skip_debug(second->first);
  for (; same && a && b; a = skip_debug(a->next), b = skip_debug(b->next))
    same = same_instr(m, a, b);
  return same && !a && !b;
}

static bool same_tables(Matching *m, const Function *before, const Function *after) {
  bool same = before->jump_tables.count == after->jump_tables.count;
  for (uint32_t i = 0; same && i < before->jump_tables.count; i++) {
    const Blocks *a = &before->jump_tables.items[i];
    const Blocks *b = &after->jump_tables.items[i];
    same = a->count == b->count;
    for (uint32_t k = 0; same && k < a->count; k++)
      same = same_block(m, a->items[k], b->items[k]);
  }
  return same;
}

bool compare_same_code(Arena *arena, const Function *before, const Function *after) {
  Matching m = {.functions = {before, after}};
  for (size_t i = 0; i < COUNT_OF(m.functions); i++) {
    m.vregs[i] = arena_array(arena, uint32_t, m.functions[i]->vregs.count);
    m.blocks[i] = arena_array(arena, uint32_t, m.functions[i]->block_number_count);
  }
  const Block *a = before->first;
  const Block *b = after->first;
  for (; a && b; a = a->next, b = b->next)
    if (!same_content(&m, a, b))
      return false;
  return !a && !b && same_tables(&m, before, after) &&
         interpreter_granted_flags(before) == interpreter_granted_flags(after) &&
         interpreter_float_mode(before) == interpreter_float_mode(after);
}
