#include "discover/stock.h"

#include "discover/vocabulary.h"

static ValuePool pool_from(const Formulas *formulas, FormulaIds ids, uint64_t least,
                           uint64_t most) {
  ValuePool pool = {0};
  vec_each (id, &ids) {
    uint64_t value = formula_at(formulas, *id)->seen & (least ? UINT64_MAX : most);
    if (value >= least && value <= most && !vec_any(other, &pool, *other == value))
      vec_push(formulas->arena, &pool, value);
  }
  return pool;
}

void stock_gather(Stock *stock, Tree *tree, Arena *arena) {
  NodeSet inputs = tree_nodes_of_kind(tree, TREE_INPUT);
  stock->usable = (inputs | tree_nodes_of_kind(tree, TREE_OPERATION)) & ~node_set(tree->root);
  each_matched (i, tree) {
    TreeNode *node = &tree->nodes[i];
    while (!type_identical(tree->nodes[node->group].type, node->type))
      node->group++;
    stock->inputs_below[i] = tree_below(tree, i) & inputs;
    // More uses of an undef could see more values.
    stock->repeatable |= tree_uses(tree, i, tree_matched(tree)) > 1 ? node_set(i) : 0;
    if (node->type.bits == 1 || node->is_condition || node_is(node, G_ICMP))
      stock->conditions |= node_set(i);
    if (type_is_valid(node->type) && tree_is_amount(tree, i)) {
      stock->amounts |= node_set(i);
      stock->amount_type = node->type;
    }
  }
  Formulas formulas = {arena, .tree = tree};
  uint32_t widest = 0;
  each_matched (i, tree) {
    Type type = tree->nodes[i].type;
    if (tree->nodes[i].group != i || !type_is_valid(type) || stock->type_count == MOST_TYPES)
      continue;
    widest = MAX(widest, type.bits);
    if (!type_is_pointer(type))
      stock->constants[stock->type_count] =
          pool_from(&formulas, vocabulary_constants(&formulas, i), 0, word_mask(type.bits));
    stock->types[stock->type_count++] = type;
  }
  uint32_t amount_bits = stock->amount_type.bits ? stock->amount_type.bits : widest;
  stock->amount_pool = pool_from(&formulas, vocabulary_amounts(&formulas), 1,
                                 MIN(widest - 1, word_mask(amount_bits)));
}

const ValuePool *stock_constants(const Stock *stock, Type type) {
  static const ValuePool NONE;
  for (uint32_t i = 0; i < stock->type_count; i++)
    if (type_identical(stock->types[i], type))
      return &stock->constants[i];
  return &NONE;
}
