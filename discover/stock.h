// What the replacements of a tree are made of.
#pragma once

#include "discover/tree.h"

enum { MOST_TYPES = 8 };

typedef VEC(uint64_t) ValuePool;

typedef struct Stock {
  NodeSet inputs_below[TREE_MAX_NODES];
  NodeSet usable, repeatable, amounts, conditions; // of the nodes, as operands
  Type types[MOST_TYPES], amount_type;
  uint32_t type_count;
  ValuePool constants[MOST_TYPES], amount_pool;
} Stock;

// Fills in a zeroed stock. It also puts the tree's nodes of one type in one group.
void stock_gather(Stock *stock, Tree *tree, Arena *arena);
const ValuePool *stock_constants(const Stock *stock, Type type);
