// Forgets what float arithmetic computes, so that a formula has bit vectors alone.
#include "semantics/smt.h"

enum { MAX_CALLS = 32 }; // each pair of them costs a clause

// The result of an operation is an unknown function of `arguments`.
typedef struct Unknown {
  uint64_t function;
  Term arguments, result;
} Unknown;

typedef struct Abstraction {
  VEC(Unknown) unknowns;
  Term consistent;
} Abstraction;

static Term unknown_result(Domain *d, Abstraction *all, uint64_t function, Term arguments,
                           uint32_t width) {
  Unknown new = {function, arguments, term_variable(d, width)};
  for (uint32_t i = 0; i < MIN(all->unknowns.count, MAX_CALLS); i++) {
    const Unknown *old = &all->unknowns.items[i];
    if (old->function != function || old->arguments.width != arguments.width ||
        old->result.width != width)
      continue;
    if (term_identical(old->arguments, arguments))
      return old->result;
    Term agree =
        term_implies(d, term_eq(d, old->arguments, arguments), term_eq(d, old->result, new.result));
    all->consistent = term_and(d, all->consistent, agree);
  }
  vec_push(d->arena, &all->unknowns, new);
  return new.result;
}

static Term in_any_order(Domain *d, Term a, Term b) {
  return term_ite(d, term_ult(d, a, b), term_concat(d, a, b), term_concat(d, b, a));
}

// What is kept is that sums and products commute, and that only the product of two signs matters.
static Term abstract_arithmetic(Domain *d, Abstraction *all, const Node *node, FloatOp op) {
  const Term *x = node->operands;
  if (op == FLOAT_ADD)
    return unknown_result(d, all, node->detail, in_any_order(d, x[0], x[1]), node->width);
  Term sign = term_xor(d, term_sign(d, x[0]), term_sign(d, x[1]));
  Term factors = (op == FLOAT_DIV ? term_concat : in_any_order)(d, term_float_magnitude(d, x[0]),
                                                                term_float_magnitude(d, x[1]));
  if (op != FLOAT_FMA)
    return term_concat(d, sign, unknown_result(d, all, node->detail, factors, node->width - 1));
  return unknown_result(d, all, node->detail, term_concat(d, term_concat(d, sign, factors), x[2]),
                        node->width);
}

static Term abstract_node(Rewriter *rewriter, Term original, const Node *node) {
  Domain *d = rewriter->d;
  if (node->op != TERM_FLOAT)
    return graph_rebuild(d, original, node);
  FloatCall call = {.packed = node->detail};
  if (call.kind == CALL_APPLY && (call.how == FLOAT_ADD || call.how == FLOAT_MUL ||
                                  call.how == FLOAT_DIV || call.how == FLOAT_FMA))
    return abstract_arithmetic(d, rewriter->context, node, call.how);
  Term arguments = node->operands[0];
  for (unsigned i = 1; i < node->operand_count; i++)
    arguments = term_concat(d, arguments, node->operands[i]);
  return unknown_result(d, rewriter->context, node->detail, arguments, node->width);
}

Term abstract_floats(Domain *d, Term goal) {
  Abstraction all = {.consistent = term_bool(true)};
  Rewriter rewriter = {.d = d, .holding = HOLDS_FLOAT, .replace = abstract_node, .context = &all};
  goal = graph_rewrite(&rewriter, goal);
  return term_and(d, goal, all.consistent);
}
