#include "discover/formula.h"

// What a formula gives: a constant of its node's type, or the same as its first operand.
typedef enum Yield { NUMBER, TYPED, ALIKE, CONDITION } Yield;

static const struct {
  uint8_t yield, size;
  const char *spelling;
} OPS[] = {
#define FORMULA(name, yield, size, spelling, value) {yield, size, spelling},
#include "discover/formulas.def"
};

static inline int64_t compute(const Formulas *formulas, const Formula *formula, const Tree *tree,
                              int64_t a, int64_t b) {
  const TreeNode *node = &tree->nodes[formula->node];
  uint32_t width = node->type.bits;
  if (formula->a != NO_FORMULA) {
    const Formula *first = formula_at(formulas, formula->a);
    width = first->is_constant ? tree->nodes[first->node].type.bits : INT_WORD_BITS;
  }
  uint64_t result = 0;
  switch ((FormulaOp)formula->op) {
#define FORMULA(name, yield, size, spelling, value)                                                \
  case FORMULA_##name:                                                                             \
    result = (value);                                                                              \
    break;
#include "discover/formulas.def"
  }
  return (int64_t)(formula->is_constant ? result & word_mask(node->type.bits) : result);
}

static FormulaId add(Formulas *formulas, Formula formula) {
  int64_t operands[2] = {0};
  formula.size = OPS[formula.op].size;
  formula.is_constant = OPS[formula.op].yield == TYPED;
  for (int i = 0; i < 2; i++) {
    FormulaId id = i ? formula.b : formula.a;
    if (id == NO_FORMULA)
      continue;
    const Formula *operand = formula_at(formulas, id);
    operands[i] = operand->seen;
    formula.size += operand->size;
    formula.reads |= operand->reads;
    if (OPS[formula.op].yield == ALIKE && !i) {
      formula.is_constant = operand->is_constant;
      formula.node = operand->node;
    }
  }
  formula.seen = compute(formulas, &formula, formulas->tree, operands[0], operands[1]);
  vec_push(formulas->arena, &formulas->list, formula);
  // That becomes part of the pattern.
  if (formula_fixes_node(formulas, formulas->list.count - 1))
    vec_last(&formulas->list).size = 1;
  return formulas->list.count - 1;
}

FormulaId formula_literal(Formulas *formulas, int64_t value) {
  return add(formulas, (Formula){FORMULA_LITERAL, .a = NO_FORMULA, .b = NO_FORMULA, .seen = value});
}

FormulaId formula_of_node(Formulas *formulas, FormulaOp op, uint8_t node, FormulaId a) {
  NodeSet reads = strstr(OPS[op].spelling, "$n") ? node_set(node) : 0;
  return add(formulas, (Formula){op, node, .reads = reads, .a = a, .b = NO_FORMULA});
}

FormulaId formula_apply(Formulas *formulas, FormulaOp op, FormulaId a, FormulaId b) {
  return add(formulas, (Formula){op, .a = a, .b = b});
}

void formulas_evaluate(const Formulas *formulas, uint32_t count, const Tree *tree,
                       int64_t *values) {
  for (uint32_t i = 0; i < count; i++) {
    const Formula *formula = formula_at(formulas, i);
    values[i] = compute(formulas, formula, tree, formula->a == NO_FORMULA ? 0 : values[formula->a],
                        formula->b == NO_FORMULA ? 0 : values[formula->b]);
  }
}

int64_t formula_value(const Formulas *formulas, FormulaId id, const Tree *tree) {
  if (id == NO_FORMULA)
    return 0;
  const Formula *formula = formula_at(formulas, id);
  return compute(formulas, formula, tree, formula_value(formulas, formula->a, tree),
                 formula_value(formulas, formula->b, tree));
}

bool formula_fixes_node(const Formulas *formulas, FormulaId id) {
  const Formula *formula = formula_at(formulas, id);
  if (formula->op != FORMULA_EQUAL || formula_at(formulas, formula->b)->op != FORMULA_LITERAL)
    return false;
  FormulaOp left = formula_at(formulas, formula->a)->op;
  return left == FORMULA_CONSTANT || left == FORMULA_IMMEDIATE || left == FORMULA_AMOUNT;
}

// ---- Printing ----

bool formula_is_compound(const Formulas *formulas, FormulaId id) {
  return str_starts_with(str_from(OPS[formula_at(formulas, id)->op].spelling), "$a ");
}

static bool is_sum(const Formula *formula) {
  return formula->op == FORMULA_SUM || formula->op == FORMULA_DIFFERENCE;
}

static bool needs_brackets(const Formulas *formulas, FormulaId id, FormulaId operand) {
  const Formula *user = formula_at(formulas, id);
  if (!formula_is_compound(formulas, operand) || strchr(OPS[user->op].spelling, '('))
    return false;
  if (OPS[user->op].yield == CONDITION)
    return user->op == FORMULA_DISJOINT || user->op == FORMULA_COVERS;
  return !(is_sum(user) && is_sum(formula_at(formulas, operand)) && operand == user->a);
}

static void print_literal(Buf *out, int64_t value) {
  enum { MOST_DECIMAL = 4096 };
  if (value > -MOST_DECIMAL && value < MOST_DECIMAL)
    buf_i64(out, value);
  else
    buf_format(out, "%s0x%llx", value < 0 ? "-" : "",
               value < 0 ? -(unsigned long long)value : (unsigned long long)value);
}

NodeSet formula_print(Buf *out, const Formulas *formulas, FormulaId id, const Spelling *spellings) {
  const Formula *formula = formula_at(formulas, id);
  const Spelling *spelling = &spellings[formula->node];
  if (formula->op == FORMULA_LITERAL || (formula->op == FORMULA_BITS && spelling->bits)) {
    print_literal(out, formula->op == FORMULA_BITS ? spelling->bits : formula->seen);
    return 0;
  }
  NodeSet typed = 0;
  for (const char *c = OPS[formula->op].spelling; *c; c++) {
    if (*c != '$') {
      buf_char(out, *c);
    } else if (*++c == 'n') {
      buf_text(out, spelling->name);
    } else if (*c == 't') {
      buf_text(out, spelling->type);
      typed |= node_set(formula->node);
    } else {
      FormulaId operand = *c == 'a' ? formula->a : formula->b;
      bool has_brackets = needs_brackets(formulas, id, operand);
      buf_text(out, has_brackets ? "(" : "");
      typed |= formula_print(out, formulas, operand, spellings);
      buf_text(out, has_brackets ? ")" : "");
    }
  }
  return typed;
}
