// Sums and products, multiplied out. Neither a SAT solver nor a diagram can show at a real width
// that x * 3 is (x << 1) + x, or that multiplication distributes.
#include "semantics/smt/decide.h"

enum { MOST_MONOMIALS = 32, MOST_FACTORS = 4, MOST_VISITS = 200 };

// A product of the unsigned values of some nodes.
typedef struct Monomial {
  Term coefficient;
  uint32_t degree;
  uint32_t factors[MOST_FACTORS]; // ids, in ascending order
} Monomial;

typedef struct Polynomial {
  uint32_t count;
  Monomial monomials[MOST_MONOMIALS];
} Polynomial;

typedef struct Expander {
  Domain *d;
  uint32_t visits;
  bool gave_up;
} Expander;

static void add_monomial(Expander *e, Polynomial *sum, Monomial added) {
  uint32_t i = 0;
  while (i < sum->count &&
         (sum->monomials[i].degree != added.degree ||
          memcmp(sum->monomials[i].factors, added.factors, sizeof added.factors) != 0))
    i++;
  if (i < sum->count) {
    added.coefficient = term_add(e->d, added.coefficient, sum->monomials[i].coefficient);
    sum->monomials[i] = sum->monomials[--sum->count];
  }
  e->gave_up |= sum->count == MOST_MONOMIALS;
  if (!e->gave_up && !int_is_zero(term_int(added.coefficient)))
    sum->monomials[sum->count++] = added;
}

static Monomial times_node(Expander *e, Monomial product, uint32_t id) {
  e->gave_up |= product.degree == MOST_FACTORS;
  if (e->gave_up)
    return product;
  uint32_t i = product.degree++;
  for (; i > 0 && product.factors[i - 1] > id; i--)
    product.factors[i] = product.factors[i - 1];
  product.factors[i] = id;
  return product;
}

static Monomial times_constant(Expander *e, Monomial product, Term constant) {
  product.coefficient =
      term_mul(e->d, product.coefficient, term_zext(e->d, constant, product.coefficient.width));
  return product;
}

static Monomial negated(Expander *e, Monomial product) {
  product.coefficient = term_neg(e->d, product.coefficient);
  return product;
}

static void expand(Expander *e, Polynomial *sum, Monomial scale, Term a);

static void expand_product(Expander *e, Polynomial *sum, Monomial scale, Term a, Term b) {
  Polynomial left = {0};
  expand(e, &left, scale, a);
  for (uint32_t i = 0; i < left.count; i++)
    expand(e, sum, left.monomials[i], b);
}

// False if `a` is not made of anything simpler, in its low `needed` bits.
static bool expand_operands(Expander *e, Polynomial *sum, Monomial scale, Term a, uint32_t needed) {
  Domain *d = e->d;
  const Term *x = a.node->operands;
  TermOp op = a.node->op;
  if (op == TERM_CONCAT) {
    expand(e, sum, scale, x[1]);
    Term weight = term_like(d, scale.coefficient, 1);
    if (needed > x[1].width)
      expand(e, sum,
             times_constant(e, scale, term_shl(d, weight, term_like(d, weight, x[1].width))), x[0]);
    return true;
  }
  // The rest wrap, which shows unless the bits past their width do not matter.
  if (a.width < needed)
    return false;
  if (op == TERM_ADD || op == TERM_SUB) {
    expand(e, sum, scale, x[0]);
    expand(e, sum, op == TERM_SUB ? negated(e, scale) : scale, x[1]);
  } else if (op == TERM_MUL) {
    expand_product(e, sum, scale, x[0], x[1]);
  } else if (op == TERM_SHL && !term_identical(x[0], term_like(d, a, 1))) {
    expand_product(e, sum, scale, x[0], term_shl(d, term_like(d, a, 1), x[1]));
  } else if (op == TERM_XOR && term_identical(x[1], term_like(d, a, -1))) {
    expand(e, sum, negated(e, scale), x[0]);
    add_monomial(e, sum, negated(e, scale));
  } else if ((op == TERM_EXTRACT && !a.node->detail) || (op == TERM_SEXT && x[0].width >= needed) ||
             (op == TERM_AND && term_is_constant(x[1]) &&
              int_trailing_ones(term_int(x[1])) >= needed)) {
    expand(e, sum, scale, x[0]);
  } else {
    return false;
  }
  return true;
}

// Adds `scale` times `a` to the sum, modulo 2 to the width of the coefficients.
static void expand(Expander *e, Polynomial *sum, Monomial scale, Term a) {
  Int coefficient = term_int(scale.coefficient);
  e->gave_up |= ++e->visits > MOST_VISITS;
  if (e->gave_up || int_is_zero(coefficient))
    return;
  if (term_is_constant(a))
    add_monomial(e, sum, times_constant(e, scale, a));
  else if (!expand_operands(e, sum, scale, a, coefficient.width - int_trailing_zeros(coefficient)))
    add_monomial(e, sum, times_node(e, scale, a.node->id));
}

// The bits above these are plainly zero.
static uint32_t significant_bits(Term a) {
  const Node *masked = term_as(a, TERM_AND);
  return masked && term_is_constant(masked->operands[1])
             ? MIN(term_active_bits(masked->operands[0]), term_active_bits(masked->operands[1]))
             : term_active_bits(a);
}

bool polynomial_difference(Domain *d, Term a, Term b, Term *difference) {
  uint32_t width = MAX(significant_bits(a), significant_bits(b));
  a = term_zext(d, a, width);
  b = term_zext(d, b, width);
  Expander e = {.d = d};
  Polynomial sum = {0};
  Monomial one = {.coefficient = term_like(d, a, 1)};
  expand(&e, &sum, one, a);
  expand(&e, &sum, negated(&e, one), b);
  *difference = sum.count ? sum.monomials[0].coefficient : term_like(d, a, 0);
  return !e.gave_up && (!sum.count || (sum.count == 1 && !sum.monomials[0].degree));
}
