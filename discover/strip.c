// Takes from one rewrite all that it does not rely on.
#include "discover/proposal.h"
#include "discover/refines.h"

// Keeps the changed node if the rewrite still holds.
static bool try_change(Tree *tree, uint8_t node, TreeNode changed, Arena *scratch) {
  if (!memcmp(&tree->nodes[node], &changed, sizeof changed))
    return true;
  SWAP(tree->nodes[node], changed);
  if (tree_may_hold(tree, NULL, scratch))
    return true;
  tree->nodes[node] = changed;
  return false;
}

static TreeNode knowing(const TreeNode *node, uint64_t zero, uint64_t one, uint32_t sign_bits) {
  TreeNode changed = *node;
  changed.zero = zero;
  changed.one = one;
  changed.sign_bits = sign_bits > 1 ? sign_bits : 0;
  return changed;
}

static uint64_t leading_run(uint64_t bits, uint32_t width) {
  return bits & ~word_mask(width - int_leading_ones(int_small(width, bits)));
}

// One kind of fact is better than two, and a run of bits better than a scattering.
static void forget_facts(Tree *tree, uint8_t input, Arena *scratch) {
  const TreeNode *node = &tree->nodes[input];
  uint64_t zero = node->zero, leading = leading_run(zero, node->type.bits);
  const TreeNode choices[] = {
      knowing(node, 0, 0, 0),           knowing(node, 0, 0, node->sign_bits),
      knowing(node, leading, 0, 0),     knowing(node, zero & ~(zero + 1), 0, 0),
      knowing(node, zero, 0, 0),        knowing(node, 0, node->one, 0),
      knowing(node, zero, node->one, 0)};
  for (size_t i = 0; i < COUNT_OF(choices) && !try_change(tree, input, choices[i], scratch); i++)
    continue;
}

// Makes the users of a built node read `heir`, which is an earlier one.
static void remove_built(Tree *tree, uint8_t gone, uint8_t heir) {
  memmove(&tree->nodes[gone], &tree->nodes[gone + 1], (--tree->count - gone) * sizeof(TreeNode));
  tree->result = tree->result == gone ? heir : tree->result - (tree->result > gone);
  each_built (i, tree)
    for (uint32_t k = 0; k < tree->nodes[i].operand_count; k++) {
      uint8_t *operand = &tree->nodes[i].operands[k];
      *operand = *operand == gone ? heir : *operand - (*operand > gone);
    }
}

// A constant that is at most passed on may as well be any register.
static void forget_constant(Tree *tree, uint8_t constant, Arena *scratch) {
  const TreeNode *node = &tree->nodes[constant];
  Tree wider = *tree;
  wider.nodes[constant] = (TreeNode){.type = node->type};
  each_built (i, tree)
    if (tree->nodes[i].kind == TREE_CONSTANT && tree->nodes[i].value == node->value &&
        type_identical(tree->nodes[i].type, node->type)) {
      remove_built(&wider, i, constant);
      break;
    }
  if (tree_may_hold(&wider, NULL, scratch))
    *tree = wider;
}

static void join(const Tree *tree, uint8_t *firsts, uint8_t a, uint8_t b) {
  uint8_t kept = MIN(firsts[a], firsts[b]), gone = MAX(firsts[a], firsts[b]);
  each_node (i, tree)
    firsts[i] = firsts[i] == gone ? kept : firsts[i];
}

void tree_tie_types(const Tree *tree, uint8_t end, uint8_t *firsts) {
  each_node (i, tree)
    firsts[i] = i;
  for (uint8_t i = 0; i < end; i++) {
    uint8_t holders[OPCODE_MAX_TYPES] = {i, NO_NODE, NO_NODE};
    for (uint32_t k = 0; k < tree->nodes[i].operand_count; k++) {
      uint8_t index = node_type_index(&tree->nodes[i], k), operand = tree->nodes[i].operands[k];
      if (index != SLOT_UNTYPED && holders[index] == NO_NODE)
        holders[index] = operand;
      else if (index != SLOT_UNTYPED)
        join(tree, firsts, holders[index], operand);
    }
  }
}

// A type that only the replacement has is that of a matched node, if possible one in a like role.
// Amounts of one type stay so, and beside addresses all values do.
static void set_groups(Tree *tree) {
  uint8_t firsts[TREE_MAX_NODES];
  tree_tie_types(tree, tree->count, firsts);
  join(tree, firsts, tree->root, tree->result);
  each_built (built, tree) {
    uint8_t model = NO_NODE;
    each_matched (i, tree)
      if (type_identical(tree->nodes[i].type, tree->nodes[built].type) &&
          (model == NO_NODE || tree_is_amount(tree, i) == tree_is_amount(tree, built)))
        model = i;
    if (firsts[built] > tree->root && model != NO_NODE && type_is_valid(tree->nodes[built].type))
      join(tree, firsts, built, model);
  }
  each_node (i, tree)
    for (uint8_t k = 0; k < i; k++)
      if (type_is_valid(tree->nodes[i].type) &&
          (tree_computes_addresses(tree) || (tree_is_amount(tree, i) && tree_is_amount(tree, k) &&
                                             k < tree->root && i < tree->root)) &&
          type_identical(tree->nodes[i].type, tree->nodes[k].type))
        join(tree, firsts, i, k);
  each_node (i, tree)
    tree->nodes[i].group = firsts[i];
}

const Tree *tree_stripped(const Tree *original, Arena *arena) {
  Tree *tree = arena_copy(arena, original, sizeof *original);
  each_matched (i, tree)
    for (Flags rest = tree->nodes[i].flags; rest; rest &= rest - 1) {
      TreeNode changed = tree->nodes[i];
      changed.flags &= ~(rest & -rest);
      try_change(tree, i, changed, arena);
    }
  each_matched (i, tree)
    if (tree->nodes[i].kind == TREE_CONSTANT && !tree_is_amount(tree, i) && tree_gain(tree) > 0)
      forget_constant(tree, i, arena);
  each_matched (i, tree)
    if (tree->nodes[i].kind == TREE_INPUT)
      forget_facts(tree, i, arena);
  set_groups(tree);
  return tree;
}

// Without `one_use`, it would add code wherever the matched operations stay.
Proposal proposal_begin(const Tree *tree, Arena *arena) {
  return (Proposal){tree, arena_copy(arena, &(Formulas){arena, .tree = tree}, sizeof(Formulas)),
                    .predicate = NO_NODE, .needs_true_value = tree_needs_true_value(tree, arena),
                    .needs_one_use = tree_cost(tree, ~tree_matched(tree)) >
                                     tree_cost(tree, node_set(tree->root))};
}

bool proposal_want_small_constants(Proposal *proposal) {
  const Tree *tree = proposal->tree;
  Formulas *formulas = proposal->formulas;
  uint32_t count = proposal->guards.count;
  each_built (i, tree) {
    if (tree->nodes[i].kind != TREE_CONSTANT || proposal->wants_small_constants)
      continue;
    Formula value = *formula_at(formulas, proposal->values[i]);
    if (!value.is_constant || value.op == FORMULA_CONSTANT)
      continue;
    FormulaId fits = formula_apply(formulas, FORMULA_FITS_SIGNED, proposal->values[i],
                                   formula_literal(formulas, SMALL_CONSTANT_BITS));
    if (formula_at(formulas, fits)->seen)
      vec_push(formulas->arena, &proposal->guards, fits);
  }
  proposal->wants_small_constants = true;
  return proposal->guards.count > count;
}

// ---- The exact rule ----

typedef enum Run { RUN_SIGN_BITS, RUN_LEADING_ZEROS, RUN_TRAILING_ZEROS } Run;

static TreeNode with_run(const TreeNode *node, Run run, uint32_t length) {
  uint32_t width = node->type.bits;
  uint64_t zero =
      run == RUN_LEADING_ZEROS ? word_mask(width) & ~word_mask(width - length) : word_mask(length);
  return run == RUN_SIGN_BITS ? knowing(node, node->zero, node->one, length)
                              : knowing(node, zero, node->one, node->sign_bits);
}

// Adds a guard for the shortest such run that will do.
static void guard_run(Proposal *proposal, Tree *tree, uint8_t input, Run run) {
  static const FormulaOp OPS[] = {FORMULA_SIGN_BITS, FORMULA_KNOWN_LEADING_ZEROS,
                                  FORMULA_KNOWN_TRAILING_ZEROS};
  Formulas *formulas = proposal->formulas;
  FormulaId length = formula_of_node(formulas, OPS[run], input, NO_FORMULA);
  uint32_t too_few = 0, enough = formula_at(formulas, length)->seen;
  while (too_few + 1 < enough) {
    uint32_t middle = (too_few + enough) / 2;
    bool holds =
        try_change(tree, input, with_run(&tree->nodes[input], run, middle), formulas->arena);
    *(holds ? &enough : &too_few) = middle;
  }
  vec_push(formulas->arena, &proposal->guards,
           formula_apply(formulas, FORMULA_AT_LEAST, length, formula_literal(formulas, enough)));
}

static void guard_bits(Proposal *proposal, uint8_t input, FormulaOp op) {
  Formulas *formulas = proposal->formulas;
  FormulaId known = formula_of_node(formulas, op, input, NO_FORMULA);
  int64_t bits = formula_at(formulas, known)->seen;
  if (!bits)
    return;
  FormulaId wanted =
      formula_of_node(formulas, FORMULA_CONVERTED, input, formula_literal(formulas, bits));
  vec_push(formulas->arena, &proposal->guards, formula_apply(formulas, FORMULA_HAS, known, wanted));
}

static void guard_facts(Proposal *proposal, Tree *tree, uint8_t input) {
  const TreeNode *node = &tree->nodes[input];
  if (node->sign_bits)
    guard_run(proposal, tree, input, RUN_SIGN_BITS);
  if (node->zero && node->zero == leading_run(node->zero, node->type.bits))
    guard_run(proposal, tree, input, RUN_LEADING_ZEROS);
  else if (node->zero && !(node->zero & (node->zero + 1)))
    guard_run(proposal, tree, input, RUN_TRAILING_ZEROS);
  else
    guard_bits(proposal, input, FORMULA_KNOWN_ZERO);
  guard_bits(proposal, input, FORMULA_KNOWN_ONE);
}

Proposal propose_exact(const Tree *stripped, Arena *arena) {
  Tree *tree = arena_copy(arena, stripped, sizeof *stripped);
  Proposal proposal = proposal_begin(tree, arena);
  proposal.scope = TYPES_AS_SEEN;
  each_node (i, tree) {
    const TreeNode *node = &tree->nodes[i];
    proposal.values[i] = NO_FORMULA;
    if (node->kind == TREE_INPUT)
      guard_facts(&proposal, tree, i);
    else if (node->kind == TREE_CONSTANT && node->type.bits > 1)
      proposal.values[i] =
          formula_literal(proposal.formulas, word_signed(node->value, node->type.bits));
    else if (node->kind == TREE_CONSTANT || node->kind == TREE_IMMEDIATE)
      proposal.values[i] = formula_literal(proposal.formulas, (int64_t)node->value);
  }
  return proposal;
}
