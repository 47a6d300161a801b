// Expressions of the rule language about a tree: the constants that a replacement may have, and the
// conditions that a guard may have. Each can be computed for any tree of the same shape.
#pragma once

#include "discover/tree.h"

typedef enum FormulaOp {
#define FORMULA(name, ...) FORMULA_##name,
#include "discover/formulas.def"
} FormulaOp;

typedef uint32_t FormulaId; // a place in Formulas.list
#define NO_FORMULA UINT32_MAX

typedef struct Formula {
  uint8_t op;       // FormulaOp
  uint8_t node;     // that it is about; of a constant, one that has its type
  bool is_constant; // otherwise a number or a condition
  uint8_t size;     // how hard it is to read
  NodeSet reads;    // the constants, immediates and inputs that it depends on
  FormulaId a, b;
  int64_t seen; // its value for Formulas.tree; the value of a literal
} Formula;

typedef VEC(FormulaId) FormulaIds;

typedef struct Formulas {
  Arena *arena;
  const Tree *tree;  // whose groups are set
  VEC(Formula) list; // operands come before their users
} Formulas;

static inline const Formula *formula_at(const Formulas *formulas, FormulaId id) {
  return &formulas->list.items[id];
}

FormulaId formula_literal(Formulas *formulas, int64_t value);
// One that takes the node's value, type or known bits; `a` may be NO_FORMULA.
FormulaId formula_of_node(Formulas *formulas, FormulaOp op, uint8_t node, FormulaId a);
// `b` is NO_FORMULA for an operation with one operand.
FormulaId formula_apply(Formulas *formulas, FormulaOp op, FormulaId a, FormulaId b);

// The values of the first `count`, for another tree.
void formulas_evaluate(const Formulas *formulas, uint32_t count, const Tree *tree, int64_t *values);
int64_t formula_value(const Formulas *formulas, FormulaId id, const Tree *tree);

// Whether it says that a constant or an immediate equals a literal.
bool formula_fixes_node(const Formulas *formulas, FormulaId id);

// How a rule spells a node and its type. `bits` is the number to write for a width, or 0.
typedef struct Spelling {
  const char *name, *type;
  uint32_t bits;
} Spelling;

// Gives the nodes whose types it named. `spellings` goes by node.
NodeSet formula_print(Buf *out, const Formulas *formulas, FormulaId id, const Spelling *spellings);
// Whether it needs brackets as an operand.
bool formula_is_compound(const Formulas *formulas, FormulaId id);
