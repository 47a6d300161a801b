#include "discover/variants.h"

#include "discover/vocabulary.h"

enum { WIDEST = 8, USUAL_WIDTHS = 5, AMOUNT_BITS = 4, TYPE_TRIES = 20, RARELY = 8 };

Varier varier_new(const Proposal *proposal) {
  const Tree *tree = proposal->tree;
  Formulas *formulas = proposal->formulas;
  Varier varier = {proposal, .random = {tree_shape(tree)}};
  each_matched (i, tree) {
    const TreeNode *node = &tree->nodes[i];
    if (node->kind != TREE_CONSTANT && node->kind != TREE_IMMEDIATE)
      continue;
    varier.hints[i] = vocabulary_readings(formulas, i);
    vec_keep(id, &varier.hints[i], !(formula_at(formulas, *id)->reads & node_set(i)));
  }
  return varier;
}

// Beside pointers, equal widths stay equal.
static void draw_types(Varier *varier, Tree *variant) {
  const Tree *tree = varier->proposal->tree;
  Random *random = &varier->random;
  bool has_addresses = tree_computes_addresses(tree);
  each_node (i, tree) {
    const TreeNode *node = &tree->nodes[i];
    uint8_t model = node->group;
    for (uint8_t k = i; has_addresses && k--;)
      model = tree->nodes[k].type.bits == node->type.bits ? k : model;
    if (node->type.bits <= 1)
      continue;
    uint32_t choices = random_one_in(random, RARELY) ? WIDEST : USUAL_WIDTHS;
    variant->nodes[i].type.bits = model != i ? variant->nodes[model].type.bits
                                  : tree_group_is_of_amounts(tree, i)
                                      ? AMOUNT_BITS
                                      : WIDEST - random_below(random, choices);
  }
}

static uint32_t widest(const Tree *variant) {
  uint32_t width = 1;
  each_matched (i, variant)
    width = tree_is_amount(variant, i) ? width : MAX(width, variant->nodes[i].type.bits);
  return width;
}

static uint64_t draw_bits(Random *random, uint32_t width) {
  uint64_t run = word_mask(random_below(random, width + 1));
  const uint64_t choices[] = {run,
                              run,
                              ~run,
                              run + 1,
                              random_next(random) & run,
                              random_next(random) | ~run,
                              random_next(random),
                              random_next(random)};
  return choices[random_below(random, COUNT_OF(choices))] & word_mask(width);
}

static void draw_constant(Varier *varier, Tree *variant, uint8_t place) {
  Random *random = &varier->random;
  TreeNode *node = &variant->nodes[place];
  const FormulaIds *hints = &varier->hints[place];
  if (hints->count && random_one_in(random, 2))
    node->value =
        formula_value(varier->proposal->formulas,
                      hints->items[random_below(random, MIN(hints->count, RARELY))], variant);
  else if (tree_is_amount(variant, place))
    node->value = random_below(random, widest(variant) + random_one_in(random, 2));
  else
    node->value = draw_bits(random, node->type.bits);
  node->value &= node->kind == TREE_CONSTANT ? word_mask(node->type.bits) : UINT8_MAX;
}

static void draw_facts(Varier *varier, TreeNode *node, const TreeNode *seen) {
  Random *random = &varier->random;
  uint32_t width = node->type.bits;
  uint32_t free_bits = random_one_in(random, 4) ? 1 : random_below(random, width + 1);
  uint64_t high = word_mask(width) & ~word_mask(free_bits);
  node->sign_bits = seen->sign_bits ? width + 1 - MAX(free_bits, 1) : 0;
  node->zero = !seen->zero ? 0 : random_one_in(random, 2) ? high : draw_bits(random, width);
  node->one = seen->one ? draw_bits(random, width) & ~node->zero : 0;
  if (node->zero & ~word_mask(width - MAX(node->sign_bits, 1)))
    node->one &= word_mask(width - MAX(node->sign_bits, 1));
}

// False if there is nothing to vary in it.
static bool draw_node(Varier *varier, Tree *variant, uint8_t place) {
  const TreeNode *seen = &varier->proposal->tree->nodes[place];
  if (seen->kind == TREE_CONSTANT || seen->kind == TREE_IMMEDIATE)
    draw_constant(varier, variant, place);
  else if (seen->kind == TREE_INPUT && (seen->zero || seen->one || seen->sign_bits))
    draw_facts(varier, &variant->nodes[place], seen);
  else
    return false;
  return true;
}

bool variant_draw(Varier *varier, Tree *variant) {
  *variant = *varier->proposal->tree;
  each_matched (i, variant)
    variant->nodes[i].value = variant->nodes[i].kind == TREE_IMMEDIATE   ? 1
                              : variant->nodes[i].kind == TREE_PREDICATE ? variant->nodes[i].value
                                                                         : 0;
  uint32_t tries = 0;
  do
    draw_types(varier, variant);
  while (!tree_is_well_formed(variant, 0, variant->root + 1) && ++tries < TYPE_TRIES);
  each_matched (i, variant)
    draw_node(varier, variant, i);
  return tree_is_well_formed(variant, 0, variant->root + 1);
}

bool variant_mutate(Varier *varier, Tree *variant) {
  for (uint32_t tries = 0; tries < TREE_MAX_NODES; tries++)
    if (draw_node(varier, variant, random_below(&varier->random, variant->root)))
      break;
  return tree_is_well_formed(variant, 0, variant->root + 1);
}

TreeVerdict variant_test(Varier *varier, Tree *variant, uint32_t tests) {
  const Proposal *proposal = varier->proposal;
  each_built (i, variant) {
    TreeNode *node = &variant->nodes[i];
    if (proposal->values[i] == NO_FORMULA)
      continue;
    node->value = formula_value(proposal->formulas, proposal->values[i], variant);
    node->value &= node->kind == TREE_CONSTANT ? word_mask(node->type.bits) : UINT64_MAX;
  }
  if (!tree_is_well_formed(variant, variant->root + 1, variant->count))
    return TREE_WRONG;
  return tree_test(variant, tests, &varier->random, proposal->formulas->arena);
}
