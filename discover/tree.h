// A small expression on scalars, cut out of a function, and optionally a replacement for it.
#pragma once

#include "mir/opcode_types.h"
#include "semantics/opcodes/sample.h"

enum {
  TREE_MAX_OPERATIONS = 4, // of the matched code
  TREE_MAX_OPERANDS = 3,
  TREE_MAX_NODES = 20,
  NO_NODE = UINT8_MAX,
  SMALL_CONSTANT_BITS = 12, // of one that is likely to fit in an instruction
};

typedef enum TreeKind {
  TREE_INPUT,
  TREE_CONSTANT,
  TREE_IMMEDIATE, // of a G_SEXT_INREG
  TREE_PREDICATE,
  TREE_OPERATION,
} TreeKind;

// It has no padding, so that a tree's bytes can be a key.
typedef struct TreeNode {
  Type type; // NO_TYPE for an immediate or a predicate
  union {
    uint64_t value; // of a constant, an immediate or a predicate
    uint64_t zero;  // of an input: the bits known to be 0
  };
  uint64_t one; // and to be 1
  Flags flags;
  uint16_t opcode;
  uint8_t kind;      // TreeKind
  uint8_t sign_bits; // of an input; 0 if nothing is known
  uint8_t operands[TREE_MAX_OPERANDS], operand_count;
  uint8_t group;     // nodes of one group have one type; it is the first such node
  bool is_condition; // an input that holds a truth value
  uint8_t unused[2];
} TreeNode;

typedef uint32_t NodeSet;

// Operands come before their users. The nodes up to `root` are the matched code, and the others
// belong to the replacement, whose value is `result`.
typedef struct Tree {
  uint8_t count, root, result;
  bool true_is_all_ones;
  uint8_t unused[4];
  TreeNode nodes[TREE_MAX_NODES];
} Tree;

#define each_node(i, tree) for (uint8_t i = 0; i < (tree)->count; i++)
#define each_matched(i, tree) for (uint8_t i = 0; i <= (tree)->root; i++)
#define each_built(i, tree) for (uint8_t i = (tree)->root + 1; i < (tree)->count; i++)

static inline NodeSet node_set(uint8_t node) { return UINT32_C(1) << node; }
static inline uint8_t tree_add(Tree *tree, TreeNode node) {
  tree->nodes[tree->count] = node;
  return tree->count++;
}
static inline Str tree_bytes(const Tree *tree) {
  return str_between((const char *)tree, (const char *)&tree->nodes[tree->count]);
}
static inline bool node_is(const TreeNode *node, Opcode opcode) {
  return node->kind == TREE_OPERATION && node->opcode == opcode;
}
// The type index of an operation's operand, or SLOT_UNTYPED.
static inline uint8_t node_type_index(const TreeNode *node, uint32_t operand) {
  return opcode_info(node->opcode)->slots[1 + operand].type_index;
}

// ---- Opcodes ----

typedef enum Repertoire {
  REPERTOIRE_NONE,    // trees stop at it
  REPERTOIRE_MATCHED, // a replacement has it only if the matched code does
  REPERTOIRE_ALONE,   // or else as its only operation
  REPERTOIRE_ALWAYS,
} Repertoire;

typedef struct TreeOpcode {
  uint8_t repertoire, cost;
  bool has_amount; // its last operand is a number of bits
  const char *infix;
} TreeOpcode;

const TreeOpcode *tree_opcode(uint32_t opcode);
// A rough cost of any instruction: 4 for an addition, less for what is often free.
uint32_t opcode_cost(uint32_t opcode);

// ---- Structure ----

// The node and all that it is computed from.
NodeSet tree_below(const Tree *tree, uint8_t node);
NodeSet tree_nodes_of_kind(const Tree *tree, TreeKind kind);
uint32_t tree_cost(const Tree *tree, NodeSet nodes);
static inline NodeSet tree_matched(const Tree *tree) { return node_set(tree->root + 1) - 1; }
// What the replacement saves if the matched operations have no other users.
int tree_gain(const Tree *tree);
// How often nodes of the set have it as an operand.
uint32_t tree_uses(const Tree *tree, uint8_t node, NodeSet users);
// Whether it serves only as a number of bits, or to compute one.
bool tree_is_amount(const Tree *tree, uint8_t node);
bool tree_group_is_of_amounts(const Tree *tree, uint8_t group);
bool tree_matches(const Tree *tree, Opcode opcode);
static inline bool tree_computes_addresses(const Tree *tree) {
  return tree_matches(tree, G_PTR_ADD) || tree_matches(tree, G_PTRTOINT) ||
         tree_matches(tree, G_INTTOPTR);
}
// By type index.
void tree_types(const Tree *tree, uint8_t node, Type *types);
bool tree_is_well_formed(const Tree *tree, uint8_t first, uint8_t end);
// The same for trees that differ only in their constants, flags and known bits.
uint64_t tree_shape(const Tree *tree);

// ---- Values ----

// The values of a tree's nodes for one choice of its inputs. Undef bits are unknown ones.
typedef struct TreeValues {
  Lane lanes[TREE_MAX_NODES];
} TreeValues;

// Forces the bits to agree with what is known of the input.
Term tree_fit_input(Domain *d, const Tree *tree, uint8_t input, Term bits);
// Computes the nodes from `first` up to but not including `end`, except for inputs. Gives the
// condition for undefined behaviour.
Term tree_evaluate(Domain *d, const Tree *tree, uint8_t first, uint8_t end, TreeValues *values);
