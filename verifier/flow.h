// Propagates up to 64 dataflow facts along the CFG at once, one bit each, to a fixed point. The
// work depends on how far they spread, not on the size of the function.
#pragma once

#include "mir/function.h"

typedef uint64_t Bits;
enum { FLOW_WIDTH = 64 };

typedef struct FlowNode {
  Bits arrived; // from a neighbour, or by flow_arrive
  Bits stopped; // these arrive, but go no further
  Bits leaving; // what has arrived and is not stopped, or was started here
  uint32_t place;
  bool is_touched;
} FlowNode;

typedef struct Flow {
  Arena *arena;
  FlowNode *nodes; // by block number
  Blocks order;    // successors before predecessors, as far as cycles allow
  Blocks touched;
  uint64_t *pending; // a bit for each place in the order
} Flow;

Flow flow_new(Arena *arena, const Function *function);
// Call flow_stop for a block before anything arrives there.
void flow_stop(Flow *flow, const Block *block, Bits bits);
void flow_start(Flow *flow, const Block *block, Bits bits);
void flow_arrive(Flow *flow, const Block *block, Bits bits);
// Forward is from a block to its successors.
void flow_run(Flow *flow, bool forward);
void flow_clear(Flow *flow);

static inline const FlowNode *flow_at(const Flow *flow, const Block *block) {
  return &flow->nodes[block->number];
}
