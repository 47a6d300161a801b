#include "discover/vocabulary.h"

// Formulas being listed.
typedef struct Listing {
  Formulas *formulas;
  FormulaIds ids;
} Listing;

static FormulaId list(Listing *listing, FormulaId id) {
  vec_push(listing->formulas->arena, &listing->ids, id);
  return id;
}

// A condition is listed only if it holds.
static void list_applied(Listing *listing, FormulaOp op, FormulaId a, FormulaId b) {
  FormulaId id = formula_apply(listing->formulas, op, a, b);
  if (op < FORMULA_EQUAL || formula_at(listing->formulas, id)->seen)
    list(listing, id);
  else
    listing->formulas->list.count--;
}

static FormulaId of_node(Formulas *formulas, FormulaOp op, uint8_t node) {
  return formula_of_node(formulas, op, node, NO_FORMULA);
}

static FormulaId unary(Formulas *formulas, FormulaOp op, FormulaId a) {
  return formula_apply(formulas, op, a, NO_FORMULA);
}

// Those of one size keep their order.
static FormulaIds sorted(const Listing *listing) {
  Listing result = {.formulas = listing->formulas};
  for (uint32_t size = 0; result.ids.count < listing->ids.count; size++)
    vec_each (id, &listing->ids)
      if (formula_at(listing->formulas, *id)->size == size)
        list(&result, *id);
  return result.ids;
}

static bool is_value_constant(const Tree *tree, uint8_t node) {
  return tree->nodes[node].kind == TREE_CONSTANT && !tree_is_amount(tree, node);
}

// Whether it is the first of its group that is no amount.
static bool stands_for_width(const Tree *tree, uint8_t node) {
  for (uint8_t i = 0; i < node; i++)
    if (tree->nodes[i].group == tree->nodes[node].group && !tree_is_amount(tree, i))
      return false;
  return tree->nodes[node].type.bits > 1 && !tree_is_amount(tree, node);
}

// ---- Numbers ----

// The amounts and widths that the code itself has.
static Listing list_stated_numbers(Formulas *formulas) {
  const Tree *tree = formulas->tree;
  Listing numbers = {.formulas = formulas};
  each_matched (i, tree) {
    if (tree->nodes[i].kind == TREE_IMMEDIATE)
      list(&numbers, of_node(formulas, FORMULA_IMMEDIATE, i));
    else if (tree->nodes[i].kind == TREE_CONSTANT && tree_is_amount(tree, i))
      list(&numbers, unary(formulas, FORMULA_AMOUNT, of_node(formulas, FORMULA_CONSTANT, i)));
    else if (stands_for_width(tree, i))
      list(&numbers, of_node(formulas, FORMULA_BITS, i));
  }
  return numbers;
}

static Listing list_numbers(Formulas *formulas, bool for_guard) {
  const Tree *tree = formulas->tree;
  Listing numbers = {.formulas = formulas}, stated = list_stated_numbers(formulas);
  each_matched (i, tree) {
    const TreeNode *node = &tree->nodes[i];
    if (for_guard && node->kind == TREE_INPUT && node->sign_bits)
      list(&numbers, of_node(formulas, FORMULA_SIGN_BITS, i));
    if (for_guard && node->kind == TREE_INPUT && node->zero >> (node->type.bits - 1))
      list(&numbers, of_node(formulas, FORMULA_KNOWN_LEADING_ZEROS, i));
    if (for_guard && node->kind == TREE_INPUT && node->zero & 1)
      list(&numbers, of_node(formulas, FORMULA_KNOWN_TRAILING_ZEROS, i));
  }
  vec_each (number, &stated.ids)
    if (formula_at(formulas, *number)->op != FORMULA_BITS)
      list(&numbers, *number);
  each_matched (i, tree) {
    if (!is_value_constant(tree, i))
      continue;
    FormulaId constant = of_node(formulas, FORMULA_CONSTANT, i);
    list(&numbers, unary(formulas, FORMULA_TRAILING_ZEROS, constant));
    list(&numbers, unary(formulas, FORMULA_ACTIVE_BITS, constant));
    if (for_guard)
      list(&numbers, unary(formulas, FORMULA_TRAILING_ONES, constant));
  }
  vec_each (number, &stated.ids)
    if (formula_at(formulas, *number)->op == FORMULA_BITS)
      list(&numbers, *number);
  return numbers;
}

FormulaIds vocabulary_amounts(Formulas *formulas) {
  Listing amounts = {.formulas = formulas}, numbers = list_numbers(formulas, false);
  FormulaId one = list(&amounts, formula_literal(formulas, 1));
  vec_each (a, &numbers.ids) {
    list(&amounts, *a);
    if (formula_at(formulas, *a)->op == FORMULA_BITS)
      list_applied(&amounts, FORMULA_DIFFERENCE, *a, one);
    vec_each (b, &numbers.ids) {
      // Two measures of one constant say little together.
      if (a == b || formula_at(formulas, *a)->reads & formula_at(formulas, *b)->reads)
        continue;
      list_applied(&amounts, FORMULA_DIFFERENCE, *a, *b);
      if (a < b) {
        list_applied(&amounts, FORMULA_SUM, *a, *b);
        list_applied(&amounts, FORMULA_LEAST, *a, *b);
      }
    }
  }
  return sorted(&amounts);
}

// ---- Constants ----

typedef struct Ingredients {
  Listing given; // the code's constants, in the type
  Listing masks;
  Listing shifted;
} Ingredients;

static Ingredients list_ingredients(Formulas *formulas, uint8_t node) {
  const Tree *tree = formulas->tree;
  Ingredients all = {{.formulas = formulas}, {.formulas = formulas}, {.formulas = formulas}};
  each_matched (i, tree) {
    if (!is_value_constant(tree, i))
      continue;
    FormulaId constant = of_node(formulas, FORMULA_CONSTANT, i);
    if (tree->nodes[i].group == tree->nodes[node].group) {
      list(&all.given, constant);
      continue;
    }
    list(&all.given, formula_of_node(formulas, FORMULA_CONVERTED, node, constant));
    if (tree->nodes[i].type.bits < tree->nodes[node].type.bits)
      list(&all.given, formula_of_node(formulas, FORMULA_SIGN_EXTENDED, node, constant));
  }
  FormulaId width = of_node(formulas, FORMULA_BITS, node);
  Listing numbers = list_stated_numbers(formulas);
  vec_each (number, &numbers.ids) {
    Formula formula = *formula_at(formulas, *number);
    if (formula.op == FORMULA_BITS && tree->nodes[formula.node].group == tree->nodes[node].group)
      continue;
    list(&all.masks, formula_of_node(formulas, FORMULA_LOW_BITS, node, *number));
    if (formula.op != FORMULA_AMOUNT)
      continue;
    list(&all.masks, formula_of_node(formulas, FORMULA_LOW_BITS, node,
                                     formula_apply(formulas, FORMULA_DIFFERENCE, width, *number)));
    vec_each (constant, &all.given.ids) {
      list_applied(&all.shifted, FORMULA_SHIFTED_LEFT, *constant, *number);
      list_applied(&all.shifted, FORMULA_SHIFTED_RIGHT, *constant, *number);
    }
  }
  return all;
}

static void list_pairs(Listing *values, const FormulaIds *given) {
  static const FormulaOp COMMUTATIVE[] = {FORMULA_SUM, FORMULA_AND, FORMULA_OR, FORMULA_XOR,
                                          FORMULA_PRODUCT};
  vec_each (a, given)
    vec_each (b, given) {
      if (formula_at(values->formulas, *a)->reads == formula_at(values->formulas, *b)->reads)
        continue;
      list_applied(values, FORMULA_DIFFERENCE, *a, *b);
      for (size_t i = 0; a < b && i < COUNT_OF(COMMUTATIVE); i++)
        list_applied(values, COMMUTATIVE[i], *a, *b);
    }
}

FormulaIds vocabulary_constants(Formulas *formulas, uint8_t node) {
  Listing values = {.formulas = formulas};
  list(&values, formula_literal(formulas, 0));
  FormulaId one = list(&values, formula_literal(formulas, 1));
  list(&values, formula_literal(formulas, -1));
  list(&values, of_node(formulas, FORMULA_SIGN_MASK, node));
  Ingredients all = list_ingredients(formulas, node);
  vec_each (constant, &all.given.ids) {
    list(&values, *constant);
    list_applied(&values, FORMULA_NEGATED, *constant, NO_FORMULA);
    list_applied(&values, FORMULA_INVERTED, *constant, NO_FORMULA);
    list_applied(&values, FORMULA_SUM, *constant, one);
    list_applied(&values, FORMULA_DIFFERENCE, *constant, one);
    vec_each (mask, &all.masks.ids)
      list_applied(&values, FORMULA_AND, *constant, *mask);
  }
  vec_each (mask, &all.masks.ids) {
    list(&values, *mask);
    list_applied(&values, FORMULA_INVERTED, *mask, NO_FORMULA);
  }
  vec_append(formulas->arena, &values.ids, &all.shifted.ids);
  list_pairs(&values, &all.given.ids);
  return sorted(&values);
}

FormulaIds vocabulary_readings(Formulas *formulas, uint8_t node) {
  const TreeNode *read = &formulas->tree->nodes[node];
  FormulaIds ids = tree_is_amount(formulas->tree, node) ? vocabulary_amounts(formulas)
                                                        : vocabulary_constants(formulas, node);
  uint64_t mask = read->kind == TREE_CONSTANT ? word_mask(read->type.bits) : UINT64_MAX;
  vec_keep(id, &ids, (formula_at(formulas, *id)->seen & mask) == read->value);
  return ids;
}

// ---- Conditions ----

static void list_number_conditions(Listing *conditions) {
  static const FormulaOp ORDERS[] = {FORMULA_EQUAL, FORMULA_LESS, FORMULA_AT_MOST, FORMULA_GREATER,
                                     FORMULA_AT_LEAST};
  Formulas *formulas = conditions->formulas;
  Listing numbers = list_numbers(formulas, true), bounds = {.formulas = formulas};
  list(&bounds, formula_literal(formulas, 0));
  FormulaId one = list(&bounds, formula_literal(formulas, 1));
  vec_each (a, &numbers.ids) {
    Listing others = {.formulas = formulas};
    vec_append(formulas->arena, &others.ids, &bounds.ids);
    // Each relation is spelt with its earliest number on the left, where known bits come first.
    for (const FormulaId *b = a + 1; b <= &vec_last(&numbers.ids); b++) {
      list(&others, *b);
      if (formula_at(formulas, *b)->op == FORMULA_BITS)
        list_applied(&others, FORMULA_DIFFERENCE, *b, one);
      for (const FormulaId *c = a + 1; c <= &vec_last(&numbers.ids); c++)
        if (b != c)
          list_applied(&others, FORMULA_DIFFERENCE, *b, *c);
      for (const FormulaId *c = b + 1; c <= &vec_last(&numbers.ids); c++)
        list_applied(&others, FORMULA_SUM, *b, *c);
    }
    vec_each (other, &others.ids)
      for (size_t i = 0; i < COUNT_OF(ORDERS); i++)
        list_applied(conditions, ORDERS[i], *a, *other);
  }
}

static void list_constant_conditions(Listing *conditions, uint8_t node) {
  Formulas *formulas = conditions->formulas;
  FormulaId constant = of_node(formulas, FORMULA_CONSTANT, node);
  FormulaId mask = of_node(formulas, FORMULA_SIGN_MASK, node);
  FormulaIds values = vocabulary_constants(formulas, node);
  vec_push(formulas->arena, &values, unary(formulas, FORMULA_INVERTED, mask));
  vec_each (value, &values) {
    Formula formula = *formula_at(formulas, *value);
    if (!(formula.reads & node_set(node)))
      list_applied(conditions, FORMULA_EQUAL, constant, *value);
    if (!formula.reads || formula.op == FORMULA_CONSTANT)
      list_applied(conditions, FORMULA_UNEQUAL, constant, *value);
  }
  list_applied(conditions, FORMULA_DISJOINT, constant, mask);
  list_applied(conditions, FORMULA_HAS, constant, mask);
  list_applied(conditions, FORMULA_IS_POWER, constant, NO_FORMULA);
  list_applied(conditions, FORMULA_IS_MASK, constant, NO_FORMULA);
  list_applied(conditions, FORMULA_IS_MASK, unary(formulas, FORMULA_INVERTED, constant),
               NO_FORMULA);
  Listing numbers = list_stated_numbers(formulas);
  vec_each (number, &numbers.ids)
    if (formula_at(formulas, *number)->op != FORMULA_AMOUNT)
      list_applied(conditions, FORMULA_FITS_SIGNED, constant, *number);
}

// Relations between the sets of bits that have the node's type.
static void list_bit_conditions(Listing *conditions, uint8_t node) {
  Formulas *formulas = conditions->formulas;
  const Tree *tree = formulas->tree;
  Ingredients all = list_ingredients(formulas, node);
  Listing sets = {.formulas = formulas}, bounds = {.formulas = formulas};
  each_matched (i, tree) {
    const TreeNode *input = &tree->nodes[i];
    if (input->kind != TREE_INPUT || input->group != tree->nodes[node].group)
      continue;
    if (input->zero)
      list_applied(&bounds, FORMULA_INVERTED, list(&sets, of_node(formulas, FORMULA_KNOWN_ZERO, i)),
                   NO_FORMULA);
    if (input->one)
      list(&bounds, list(&sets, of_node(formulas, FORMULA_KNOWN_ONE, i)));
  }
  vec_append(formulas->arena, &bounds.ids, &all.given.ids);
  vec_append(formulas->arena, &sets.ids, &all.given.ids);
  vec_append(formulas->arena, &sets.ids, &all.masks.ids);
  vec_append(formulas->arena, &sets.ids, &all.shifted.ids);
  vec_each (a, &sets.ids)
    vec_each (b, &sets.ids) {
      if (a != b)
        list_applied(conditions, FORMULA_HAS, *a, *b);
      if (a < b) {
        list_applied(conditions, FORMULA_DISJOINT, *a, *b);
        list_applied(conditions, FORMULA_COVERS, *a, *b);
      }
    }
  vec_each (a, &bounds.ids)
    vec_each (b, &bounds.ids)
      for (FormulaOp op = FORMULA_UNSIGNED_LESS; a != b && op <= FORMULA_SIGNED_AT_MOST; op++)
        list_applied(conditions, op, *a, *b);
}

FormulaIds vocabulary_conditions(Formulas *formulas) {
  const Tree *tree = formulas->tree;
  Listing conditions = {.formulas = formulas};
  each_matched (i, tree) {
    if (is_value_constant(tree, i))
      list_constant_conditions(&conditions, i);
    else if (tree->nodes[i].kind == TREE_CONSTANT)
      list_applied(&conditions, FORMULA_EQUAL, of_node(formulas, FORMULA_CONSTANT, i),
                   formula_literal(formulas, 0));
    if (stands_for_width(tree, i))
      list_bit_conditions(&conditions, i);
  }
  list_number_conditions(&conditions);
  return sorted(&conditions);
}
