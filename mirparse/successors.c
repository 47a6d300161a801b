#include "mirparse/successors.h"

static bool can_fall_through(const Block *block) {
  const Instr *instr = block->last;
  while (instr && !instr->bundled_with_previous &&
         (instr_is_debug(instr) || instr->opcode == OP_PSEUDO_PROBE))
    instr = instr->previous;
  for (; instr; instr = instr->bundled_with_previous ? instr->previous : NULL)
    if (instr_has_property(instr, DESC_BARRIER))
      return false;
  return true;
}

static void add_once(Block *block, Arena *arena, bool *marks, Blocks *guessed) {
  if (!marks[block->number])
    vec_push(arena, guessed, block);
  marks[block->number] = true;
}

void guess_successors(const Block *block, Arena *arena, bool *marks, Blocks *guessed) {
  each_instr (instr, block) {
    if (instr_is_phi(instr) || instr->bundled_with_previous)
      continue;
    each_operand (operand, instr)
      if (operand->kind == OPERAND_BLOCK)
        add_once(operand->block, arena, marks, guessed);
  }
  if (block->next && can_fall_through(block))
    add_once(block->next, arena, marks, guessed);
  vec_each (successor, guessed)
    marks[(*successor)->number] = false;
}

void normalize_probabilities(Successor *successors, uint32_t count) {
  uint64_t sum = 0, unknown = 0;
  for (uint32_t i = 0; i < count; i++) {
    bool is_known = successors[i].probability != PROBABILITY_UNKNOWN;
    sum += is_known ? successors[i].probability : 0;
    unknown += !is_known;
  }
  for (uint32_t i = 0; i < count; i++) {
    uint32_t *probability = &successors[i].probability;
    if (*probability == PROBABILITY_UNKNOWN)
      *probability = sum < PROBABILITY_ONE ? (uint32_t)((PROBABILITY_ONE - sum) / unknown) : 0;
    if (unknown && sum <= PROBABILITY_ONE)
      continue;
    *probability = (uint32_t)(sum ? ((uint64_t)*probability * PROBABILITY_ONE + sum / 2) / sum
                                  : ((uint64_t)PROBABILITY_ONE + count / 2) / count);
  }
}
