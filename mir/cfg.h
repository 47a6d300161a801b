// Orders of a function's blocks, and edits that keep edges, branches and phis in agreement.
//
// The edits expect a valid function and leave it valid. One that gives false or NULL has changed
// nothing. They invalidate walks and dominator trees.
#pragma once

#include "mir/function.h"

// A depth-first walk from the entry, taking successors in the order listed, as LLVM's depth_first
// and post_order do. It holds the reachable blocks only.
typedef struct CfgWalk {
  Blocks pre_order, post_order;
  uint32_t *place; // by block number: its index in pre_order plus 1, or 0 if it is unreachable
  Block **parent;  // by block number: the block from which the walk first reached it
} CfgWalk;

CfgWalk cfg_walk(Arena *arena, const Function *function);
Blocks cfg_post_order(Arena *arena, const Function *function);
Blocks cfg_reverse_post_order(Arena *arena, const Function *function);

bool block_has_successor(const Block *block, const Block *successor);
// Whether control can run off its end: its last instruction is no barrier.
bool block_can_fall_through(const Block *block);
// The first block among the operands, or NULL.
Block *instr_block_operand(const Instr *instr);
// Scales the probabilities so that they add up to about PROBABILITY_ONE, as LLVM rounds them.
void normalize_probabilities(Successor *successors, uint32_t count);

// Moves `position` and what follows it (nothing, if it is NULL) to a new block, which the rest
// falls into, and returns that. An edge stays with the half that takes it, or with both: the first
// keeps the targets of its INLINEASM_BR and the landing pad of its call.
// Fails before a phi, inside a bundle or the terminators, and where a value, a physical register
// or a call frame could not cross an edge.
Block *cfg_split_block(Block *block, Instr *position);

// Puts an empty block, with the next number, before the entry, which must have no phi.
void cfg_add_entry(Function *function);

// Removes the edge, its phi entries, and the branch that took it; a conditional branch that is left
// with one way becomes unconditional. Fails for a target of an INLINEASM_BR or of a shared jump
// table, and among terminators that do more than branch.
bool cfg_remove_edge(Block *block, Block *successor);
// The same for the edge and its phi entries alone: the caller rewrites the branch.
void cfg_forget_edge(Block *block, Block *successor);

// Moves `first` and what follows it to the end of another block, keeping the bundles.
void cfg_move_instrs(Instr *first, Block *to);
void phi_become_copy(Instr *phi); // of its first value
// Appends the block's only successor to it, turning that one's phis into copies. Fails if the
// successor has another predecessor or can be entered in another way.
bool cfg_merge_blocks(Block *block);

// Erases the blocks that the entry does not reach, and returns whether there were any.
bool cfg_remove_unreachable(Function *function);
