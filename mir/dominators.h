// The dominator tree of a function's blocks, built in near-linear time without recursion.
//
// It stays right while blocks and edges are unchanged; instructions may come and go. As in LLVM,
// every block dominates an unreachable one, and an unreachable block dominates no reachable one.
#pragma once

#include "mir/function.h"

typedef struct DominatorNode {
  Block *parent;       // the immediate dominator; NULL for the entry and if unreachable
  uint32_t first, end; // the places of its subtree in a preorder walk, from 1; 0 if unreachable
} DominatorNode;

typedef struct Dominators {
  DominatorNode *nodes; // by block number
} Dominators;

Dominators dominators_build(Arena *arena, const Function *function);

static inline bool dominators_reach(const Dominators *tree, const Block *block) {
  return tree->nodes[block->number].first != 0;
}
// A block dominates itself. Constant time.
static inline bool block_dominates(const Dominators *tree, const Block *a, const Block *b) {
  const DominatorNode *outer = &tree->nodes[a->number], *inner = &tree->nodes[b->number];
  return !inner->first || (outer->first <= inner->first && inner->first < outer->end);
}
// An instruction dominates itself. Constant time.
static inline bool instr_dominates(const Dominators *tree, const Instr *a, const Instr *b) {
  return a->block == b->block ? !instr_precedes(b, a) : block_dominates(tree, a->block, b->block);
}
