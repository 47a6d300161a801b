// Replaces float arithmetic and multiplication by uninterpreted functions.
#include "semantics/smt/z3.h"

enum { MAX_CALLS = 32 }; // each pair of them costs a clause

// The result of an operation is an uninterpreted function of the node's operands.
typedef struct Unknown {
  Node node;
  bool commutes; // in the first two
  Term result;
} Unknown;

typedef struct Abstraction {
  bool of_products;
  VEC(Unknown) unknowns;
  Term consistent;
} Abstraction;

bool is_abstracted(const Node *node) {
  return node->op == TERM_FLOAT || node->op == TERM_APPLY ||
         (node_is_product(node) && !term_is_constant(node->operands[1]));
}

static Term have_equal_operands(Domain *d, const Unknown *a, const Unknown *b) {
  const Term *x = a->node.operands, *y = b->node.operands;
  if (a->node.op != b->node.op || a->node.detail != b->node.detail ||
      a->node.width != b->node.width)
    return term_bool(false);
  Term straight = term_bool(true), crossed = term_bool(a->commutes);
  for (unsigned i = 0; i < a->node.operand_count; i++) {
    if (x[i].width != y[i].width)
      return term_bool(false);
    straight = term_and(d, straight, term_eq(d, x[i], y[i]));
    if (a->commutes)
      crossed = term_and(d, crossed, term_eq(d, x[i], y[i < 2 ? !i : i]));
  }
  return term_or(d, straight, crossed);
}

static bool is_signed_division(TermOp op) { return op == TERM_SDIV || op == TERM_SREM; }

// What holds of one product or division at two widths: the low bits of a product depend only on the
// operands' low bits, and a division of extended operands is extended too.
static Term agree_across_widths(Domain *d, const Unknown *narrow, const Unknown *wide) {
  TermOp op = narrow->node.op;
  const Term *x = narrow->node.operands, *y = wide->node.operands;
  uint32_t few = narrow->node.width, many = wide->node.width;
  Term low_bits_agree = term_eq(d, narrow->result, term_zext(d, wide->result, few));
  if (op == TERM_MUL) {
    Unknown low = *narrow;
    for (unsigned i = 0; i < 2; i++)
      low.node.operands[i] = term_zext(d, y[i], few);
    return term_implies(d, have_equal_operands(d, narrow, &low), low_bits_agree);
  }
  Term (*extend)(Domain *, Term, uint32_t) = is_signed_division(op) ? term_sext : term_zext;
  Term is_extended =
      term_and(d, term_eq(d, extend(d, x[0], many), y[0]), term_eq(d, extend(d, x[1], many), y[1]));
  // Only these quotients need more bits than the narrow one has.
  Term may_not_fit = op == TERM_UDIV ? term_is_zero(d, x[1])
                     : op == TERM_SDIV
                         ? term_or(d, term_is_zero(d, x[1]),
                                   term_and(d, term_eq(d, x[0], term_signed_min(d, few)),
                                            term_eq(d, x[1], term_like(d, x[1], -1))))
                         : term_bool(false);
  Term all_agree = term_eq(d, extend(d, narrow->result, many), wide->result);
  return term_implies(d, is_extended,
                      term_and(d, low_bits_agree, term_or(d, may_not_fit, all_agree)));
}

static bool differ_in_width(const Node *a, const Node *b) {
  return a->op == b->op && a->width != b->width && node_is_product(a) && a->op != TERM_UMULH &&
         a->op != TERM_SMULH;
}

static Term unknown_result(Domain *d, Abstraction *all, Node node, bool commutes) {
  Unknown new = {node, commutes, term_variable(d, node.width)};
  for (uint32_t i = 0; i < MIN(all->unknowns.count, MAX_CALLS); i++) {
    const Unknown *old = &all->unknowns.items[i];
    Term are_alike = have_equal_operands(d, old, &new);
    if (term_is_true(are_alike))
      return old->result;
    if (!term_is_false(are_alike))
      all->consistent = term_and(d, all->consistent,
                                 term_implies(d, are_alike, term_eq(d, old->result, new.result)));
    if (differ_in_width(&old->node, &node))
      all->consistent = term_and(d, all->consistent,
                                 old->node.width < node.width ? agree_across_widths(d, old, &new)
                                                              : agree_across_widths(d, &new, old));
  }
  vec_push(d->arena, &all->unknowns, new);
  return new.result;
}

// Negating the product and the addend negates the result, unless that is exactly zero.
static Term abstract_fused(Domain *d, Abstraction *all, Node node, Term product_sign) {
  Term *addend = &node.operands[2], sign = term_sign(d, *addend);
  *addend = term_insert(d, *addend, term_xor(d, sign, product_sign), addend->width - 1);
  node.width++;
  Term result = unknown_result(d, all, node, true);
  uint32_t size = addend->width - 1;
  return term_ite(d, term_sign(d, result),
                  term_concat(d, term_and(d, sign, product_sign), term_u64(d, size, 0)),
                  term_concat(d, term_xor(d, sign, term_bit(d, result, size)),
                              term_extract(d, result, 0, size)));
}

// Only the product of the two signs matters.
static Term abstract_scaling(Domain *d, Abstraction *all, Node node, FloatOp op) {
  Term *x = node.operands;
  Term sign = term_xor(d, term_sign(d, x[0]), term_sign(d, x[1]));
  for (unsigned i = 0; i < 2; i++)
    x[i] = term_float_magnitude(d, x[i]);
  if (op == FLOAT_FMA)
    return abstract_fused(d, all, node, sign);
  node.width--;
  return term_concat(d, sign, unknown_result(d, all, node, op == FLOAT_MUL));
}

// The sign is that of the larger operand. The magnitude depends only on whether the signs differ,
// and opposites give zero or a NaN.
static Term abstract_sum(Domain *d, Abstraction *all, Node node, FloatFormat format) {
  Term *x = node.operands;
  Term has_no_size = term_float_is(d, format, x[0], FLOAT_ANY_NAN | FLOAT_ANY_INFINITY);
  Term signs[] = {term_sign(d, x[0]), term_sign(d, x[1])};
  for (unsigned i = 0; i < 2; i++)
    x[i] = term_float_magnitude(d, x[i]);
  x[node.operand_count++] = term_xor(d, signs[0], signs[1]);
  node.width--;
  Term sign = term_ite(d, term_eq(d, x[0], x[1]), term_and(d, signs[0], signs[1]),
                       term_ite(d, term_ult(d, x[0], x[1]), signs[1], signs[0]));
  Term magnitude =
      term_ite(d, term_and(d, x[2], term_eq(d, x[0], x[1])), term_sext(d, has_no_size, node.width),
               unknown_result(d, all, node, true));
  for (unsigned i = 0; i < 2; i++)
    magnitude = term_ite(d, term_is_zero(d, x[i]), x[!i], magnitude);
  return term_concat(d, sign, magnitude);
}

static Term abstract_node(Rewriter *rewriter, Term original, const Node *node) {
  Domain *d = rewriter->d;
  Abstraction *all = rewriter->context;
  if (node->op != TERM_FLOAT)
    return all->of_products && is_abstracted(node)
               ? unknown_result(d, all, *node, node->op <= TERM_LAST_COMMUTATIVE)
               : graph_rebuild(d, original, node);
  FloatCall call = {.packed = node->detail};
  bool applies = call.kind == CALL_APPLY;
  if (applies && (call.how == FLOAT_MUL || call.how == FLOAT_DIV || call.how == FLOAT_FMA))
    return abstract_scaling(d, all, *node, call.how);
  return applies && call.how == FLOAT_ADD ? abstract_sum(d, all, *node, call.from)
                                          : unknown_result(d, all, *node, false);
}

Term abstract_functions(Domain *d, Term goal, bool of_products) {
  Abstraction all = {of_products, .consistent = term_bool(true)};
  Rewriter rewriter = {d, HOLDS_FLOAT | (of_products ? HOLDS_PRODUCT | HOLDS_APPLICATION : 0),
                       abstract_node, .context = &all};
  goal = graph_rewrite(&rewriter, goal);
  return term_and(d, goal, all.consistent);
}
