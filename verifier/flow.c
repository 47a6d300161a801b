#include "verifier/flow.h"

#include "mir/cfg.h"

enum { WORD_BITS = 64 };

static uint32_t word_count(const Flow *flow) { return flow->order.count / WORD_BITS + 1; }

Flow flow_new(Arena *arena, const Function *function) {
  CfgWalk walk = cfg_walk(arena, function);
  Flow flow = {.arena = arena, .order = walk.post_order};
  for (Block *block = function->last; block; block = block->previous)
    if (!walk.place[block->number])
      vec_push(arena, &flow.order, block);
  flow.nodes = arena_array(arena, FlowNode, function->block_number_count);
  for (uint32_t i = 0; i < flow.order.count; i++)
    flow.nodes[flow.order.items[i]->number].place = i;
  flow.pending = arena_array(arena, uint64_t, word_count(&flow));
  return flow;
}

static FlowNode *touch(Flow *flow, const Block *block) {
  FlowNode *node = &flow->nodes[block->number];
  if (!node->is_touched)
    vec_push(flow->arena, &flow->touched, flow->order.items[node->place]);
  node->is_touched = true;
  return node;
}

void flow_stop(Flow *flow, const Block *block, Bits bits) { touch(flow, block)->stopped |= bits; }

void flow_start(Flow *flow, const Block *block, Bits bits) {
  FlowNode *node = touch(flow, block);
  if (bits & ~node->leaving)
    flow->pending[node->place / WORD_BITS] |= UINT64_C(1) << node->place % WORD_BITS;
  node->leaving |= bits;
}

void flow_arrive(Flow *flow, const Block *block, Bits bits) {
  FlowNode *node = &flow->nodes[block->number];
  node->arrived |= bits;
  flow_start(flow, block, bits & ~node->stopped);
}

static void pass_on(Flow *flow, const Block *block, bool forward) {
  Bits bits = flow_at(flow, block)->leaving;
  uint32_t count = forward ? block->successors.count : block->predecessors.count;
  for (uint32_t i = 0; i < count; i++)
    flow_arrive(flow, forward ? block->successors.items[i].block : block->predecessors.items[i],
                bits);
}

// Sweeps in the direction of the flow, so that only a cycle calls for another sweep.
void flow_run(Flow *flow, bool forward) {
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t i = 0, count = word_count(flow); i < count; i++) {
      uint32_t word = forward ? count - 1 - i : i;
      for (uint64_t *pending = &flow->pending[word]; *pending; changed = true) {
        int bit = forward ? WORD_BITS - 1 - __builtin_clzll(*pending) : __builtin_ctzll(*pending);
        *pending &= ~(UINT64_C(1) << bit);
        pass_on(flow, flow->order.items[word * WORD_BITS + bit], forward);
      }
    }
  }
}

void flow_clear(Flow *flow) {
  vec_each (block, &flow->touched) {
    FlowNode *node = &flow->nodes[(*block)->number];
    *node = (FlowNode){.place = node->place};
  }
  flow->touched.count = 0;
}
