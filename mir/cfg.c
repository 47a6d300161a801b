// Walks and queries. mir/cfg_edit.c has the edits.
#include "mir/cfg.h"

typedef struct Visit {
  Block *block;
  uint32_t next_successor;
} Visit;

static Blocks with_room(Arena *arena, uint32_t capacity) {
  return (Blocks){arena_array(arena, Block *, capacity), 0, capacity};
}

CfgWalk cfg_walk(Arena *arena, const Function *function) {
  uint32_t size = function->block_number_count, depth = 0;
  CfgWalk walk = {.pre_order = with_room(arena, size),
                  .post_order = with_room(arena, size),
                  .place = arena_array(arena, uint32_t, size),
                  .parent = arena_array(arena, Block *, size)};
  Visit *path = arena_array(arena, Visit, size);
  for (Block *reached = function->first; reached || depth;) {
    if (reached && !walk.place[reached->number]) {
      walk.pre_order.items[walk.pre_order.count++] = reached;
      walk.place[reached->number] = walk.pre_order.count;
      walk.parent[reached->number] = depth ? path[depth - 1].block : NULL;
      path[depth++] = (Visit){reached, 0};
    }
    Visit *top = &path[depth - 1];
    if (top->next_successor < top->block->successors.count) {
      reached = top->block->successors.items[top->next_successor++].block;
    } else {
      walk.post_order.items[walk.post_order.count++] = top->block;
      reached = NULL;
      depth--;
    }
  }
  return walk;
}

Blocks cfg_post_order(Arena *arena, const Function *function) {
  return cfg_walk(arena, function).post_order;
}

Blocks cfg_reverse_post_order(Arena *arena, const Function *function) {
  Blocks order = cfg_post_order(arena, function);
  for (uint32_t i = 0; i < order.count / 2; i++)
    SWAP(order.items[i], order.items[order.count - 1 - i]);
  return order;
}

bool block_has_successor(const Block *block, const Block *successor) {
  // Either end records the edge, and one of the two lists is nearly always short.
  if (successor->predecessors.count < block->successors.count)
    return vec_any(predecessor, &successor->predecessors, *predecessor == block);
  return vec_any(edge, &block->successors, edge->block == successor);
}

bool block_can_fall_through(const Block *block) {
  const Instr *last = block->last;
  while (last && !last->bundled_with_previous &&
         (instr_is_debug(last) || last->opcode == OP_PSEUDO_PROBE))
    last = last->previous;
  for (; last; last = last->bundled_with_previous ? last->previous : NULL)
    if (instr_has_property(last, DESC_BARRIER))
      return false;
  return true;
}

Block *instr_block_operand(const Instr *instr) {
  each_operand (operand, instr)
    if (operand->kind == OPERAND_BLOCK)
      return operand->block;
  return NULL;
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
