#include "mirparse/successors.h"

static void add_once(Block *block, Arena *arena, bool *marks, Blocks *guessed) {
  if (!marks[block->number])
    vec_push(arena, guessed, block);
  marks[block->number] = true;
}

void guess_successors(const Block *block, Arena *arena, bool *marks, Blocks *guessed) {
  each_instr (instr, block) {
    instr_read_ahead(instr);
    if (instr_is_phi(instr) || instr->bundled_with_previous)
      continue;
    each_operand (operand, instr)
      if (operand->kind == OPERAND_BLOCK)
        add_once(operand->block, arena, marks, guessed);
  }
  if (block->next && block_can_fall_through(block))
    add_once(block->next, arena, marks, guessed);
  vec_each (successor, guessed)
    marks[(*successor)->number] = false;
}
