#include "discover/tree.h"

enum { FREE = 1, EXTENSION = 3, PLAIN = 4, DEAR = 5, CHOICE = 8, PRODUCT = 10, QUOTIENT = 30 };

static const TreeOpcode OPCODES[OPCODE_TARGET_FIRST] = {
    [G_IMPLICIT_DEF] = {REPERTOIRE_MATCHED, .cost = 0},
    [G_TRUNC] = {REPERTOIRE_ALWAYS, .cost = FREE},
    [G_ANYEXT] = {REPERTOIRE_ALWAYS, .cost = FREE},
    [G_PTRTOINT] = {REPERTOIRE_MATCHED, .cost = FREE},
    [G_INTTOPTR] = {REPERTOIRE_MATCHED, .cost = FREE},
    [G_ZEXT] = {REPERTOIRE_ALWAYS, .cost = EXTENSION},
    [G_SEXT] = {REPERTOIRE_ALWAYS, .cost = EXTENSION},
    [G_SEXT_INREG] = {REPERTOIRE_ALWAYS, PLAIN, .has_amount = true},
    [G_ADD] = {REPERTOIRE_ALWAYS, PLAIN, .infix = "+"},
    [G_SUB] = {REPERTOIRE_ALWAYS, PLAIN, .infix = "-"},
    [G_AND] = {REPERTOIRE_ALWAYS, PLAIN, .infix = "&"},
    [G_OR] = {REPERTOIRE_ALWAYS, PLAIN, .infix = "|"},
    [G_XOR] = {REPERTOIRE_ALWAYS, PLAIN, .infix = "^"},
    [G_SHL] = {REPERTOIRE_ALWAYS, PLAIN, true, "<<"},
    [G_LSHR] = {REPERTOIRE_ALWAYS, PLAIN, true, "u>>"},
    [G_ASHR] = {REPERTOIRE_ALWAYS, PLAIN, true, "s>>"},
    [G_ICMP] = {REPERTOIRE_ALWAYS, .cost = PLAIN},
    [G_PTR_ADD] = {REPERTOIRE_MATCHED, .cost = PLAIN},
    [G_ROTL] = {REPERTOIRE_ALONE, PLAIN, .has_amount = true},
    [G_ROTR] = {REPERTOIRE_ALONE, PLAIN, .has_amount = true},
    [G_FSHL] = {REPERTOIRE_ALONE, DEAR + 1, .has_amount = true},
    [G_FSHR] = {REPERTOIRE_ALONE, DEAR + 1, .has_amount = true},
    [G_SMIN] = {REPERTOIRE_ALONE, .cost = DEAR},
    [G_SMAX] = {REPERTOIRE_ALONE, .cost = DEAR},
    [G_UMIN] = {REPERTOIRE_ALONE, .cost = DEAR},
    [G_UMAX] = {REPERTOIRE_ALONE, .cost = DEAR},
    [G_ABS] = {REPERTOIRE_ALONE, .cost = DEAR},
    [G_BSWAP] = {REPERTOIRE_MATCHED, .cost = DEAR},
    [G_BITREVERSE] = {REPERTOIRE_MATCHED, .cost = DEAR},
    [G_CTPOP] = {REPERTOIRE_MATCHED, .cost = DEAR},
    [G_CTLZ] = {REPERTOIRE_MATCHED, .cost = DEAR},
    [G_CTTZ] = {REPERTOIRE_MATCHED, .cost = DEAR},
    [G_SELECT] = {REPERTOIRE_MATCHED, .cost = CHOICE},
    [G_MUL] = {REPERTOIRE_MATCHED, PRODUCT, .infix = "*"},
    [G_UMULH] = {REPERTOIRE_MATCHED, .cost = PRODUCT},
    [G_SMULH] = {REPERTOIRE_MATCHED, .cost = PRODUCT},
    [G_UDIV] = {REPERTOIRE_MATCHED, .cost = QUOTIENT},
    [G_UREM] = {REPERTOIRE_MATCHED, .cost = QUOTIENT},
    [G_SDIV] = {REPERTOIRE_MATCHED, .cost = QUOTIENT + 1},
    [G_SREM] = {REPERTOIRE_MATCHED, .cost = QUOTIENT + 1},
};

const TreeOpcode *tree_opcode(uint32_t opcode) {
  return &OPCODES[opcode_is_target(opcode) ? OP_COPY : opcode];
}

uint32_t opcode_cost(uint32_t opcode) {
  if (tree_opcode(opcode)->repertoire)
    return tree_opcode(opcode)->cost;
  return opcode == OP_COPY || opcode == G_CONSTANT ? 0 : PLAIN;
}

NodeSet tree_below(const Tree *tree, uint8_t node) {
  NodeSet set = node_set(node);
  for (uint32_t i = 0; i < tree->nodes[node].operand_count; i++)
    set |= tree_below(tree, tree->nodes[node].operands[i]);
  return set;
}

NodeSet tree_nodes_of_kind(const Tree *tree, TreeKind kind) {
  NodeSet set = 0;
  each_node (i, tree)
    set |= tree->nodes[i].kind == kind ? node_set(i) : 0;
  return set;
}

uint32_t tree_cost(const Tree *tree, NodeSet nodes) {
  uint32_t cost = 0;
  each_node (i, tree)
    if (nodes & node_set(i) && tree->nodes[i].kind == TREE_OPERATION)
      cost += opcode_cost(tree->nodes[i].opcode);
  return cost;
}

int tree_gain(const Tree *tree) {
  return (int)tree_cost(tree, tree_matched(tree)) -
         (int)tree_cost(tree, tree_below(tree, tree->result));
}

uint32_t tree_uses(const Tree *tree, uint8_t node, NodeSet users) {
  uint32_t uses = 0;
  each_node (i, tree)
    for (uint32_t k = 0; users & node_set(i) && k < tree->nodes[i].operand_count; k++)
      uses += tree->nodes[i].operands[k] == node;
  return uses;
}

static bool is_amount_operand(const TreeNode *user, uint32_t operand) {
  return tree_opcode(user->opcode)->has_amount && operand + 1 == user->operand_count;
}

bool tree_is_amount(const Tree *tree, uint8_t node) {
  if (node == tree->root || node == tree->result)
    return false;
  uint8_t end = node < tree->root ? tree->root + 1 : tree->count;
  for (uint8_t i = node + 1; i < end; i++)
    for (uint32_t k = 0; k < tree->nodes[i].operand_count; k++)
      if (tree->nodes[i].operands[k] == node && !is_amount_operand(&tree->nodes[i], k) &&
          !(node_type_index(&tree->nodes[i], k) == 0 && tree_is_amount(tree, i)))
        return false;
  return true;
}

bool tree_group_is_of_amounts(const Tree *tree, uint8_t group) {
  each_node (i, tree)
    if (tree->nodes[i].group == group && !tree_is_amount(tree, i))
      return false;
  return true;
}

bool tree_matches(const Tree *tree, Opcode opcode) {
  each_matched (i, tree)
    if (node_is(&tree->nodes[i], opcode))
      return true;
  return false;
}

void tree_types(const Tree *tree, uint8_t node, Type *types) {
  const TreeNode *operation = &tree->nodes[node];
  memset(types, 0, OPCODE_MAX_TYPES * sizeof *types);
  types[0] = operation->type;
  for (uint32_t i = 0; i < operation->operand_count; i++)
    if (node_type_index(operation, i) != SLOT_UNTYPED)
      types[node_type_index(operation, i)] = tree->nodes[operation->operands[i]].type;
}

bool tree_is_well_formed(const Tree *tree, uint8_t first, uint8_t end) {
  for (uint8_t i = first; i < end; i++) {
    const TreeNode *node = &tree->nodes[i];
    if (node->kind != TREE_OPERATION)
      continue;
    Type types[OPCODE_MAX_TYPES];
    tree_types(tree, i, types);
    if (!opcode_accepts_types(node->opcode, types, TYPES_VALID, NULL) ||
        (node->opcode == G_SEXT_INREG &&
         tree->nodes[node->operands[1]].value - 1 >= node->type.bits - 1U))
      return false;
  }
  return true;
}

uint64_t tree_shape(const Tree *tree) {
  uint64_t hash = tree->result;
  each_node (i, tree) {
    const TreeNode *node = &tree->nodes[i];
    hash = hash_combine(hash_combine(hash, node->type.packed), node->opcode);
    hash = hash_combine(hash, node->kind == TREE_PREDICATE ? node->value : node->kind);
    for (uint32_t k = 0; k < node->operand_count; k++)
      hash = hash_combine(hash, node->operands[k]);
  }
  return hash;
}

Term tree_fit_input(Domain *d, const Tree *tree, uint8_t input, Term bits) {
  const TreeNode *node = &tree->nodes[input];
  uint32_t width = node->type.bits, free_bits = width - MAX(node->sign_bits, 1);
  if (node->is_condition)
    return (tree->true_is_all_ones ? term_sext : term_zext)(d, term_bit(d, bits, 0), width);
  uint64_t signs = ~word_mask(free_bits);
  uint64_t zero = node->zero | (node->zero & signs ? signs : 0);
  uint64_t one = node->one | (node->one & signs ? signs : 0);
  bits = term_sext(d, term_extract(d, bits, 0, free_bits + 1), width);
  return term_or(d, term_and(d, bits, term_word(width, ~zero)), term_word(width, one));
}

Term tree_evaluate(Domain *d, const Tree *tree, uint8_t first, uint8_t end, TreeValues *values) {
  Term undefined = term_bool(false);
  for (uint8_t i = first; i < end; i++) {
    const TreeNode *node = &tree->nodes[i];
    if (node->kind == TREE_INPUT)
      continue;
    if (node->kind != TREE_OPERATION) {
      values->lanes[i] =
          lane_of(term_word(node->kind == TREE_CONSTANT ? node->type.bits : 64, node->value));
      continue;
    }
    Value operands[TREE_MAX_OPERANDS], result = {node->type, &values->lanes[i]};
    for (uint32_t k = 0; k < node->operand_count; k++) {
      Type type = tree->nodes[node->operands[k]].type;
      operands[k] =
          (Value){type_is_valid(type) ? type : type_scalar(64), &values->lanes[node->operands[k]]};
    }
    Operation operation = {node->opcode,
                           flags_term(node->flags),
                           operands,
                           &result,
                           node->operand_count,
                           1,
                           .true_is_all_ones = tree->true_is_all_ones};
    meaning_apply(d, &operation, &undefined);
  }
  return undefined;
}
