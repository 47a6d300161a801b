// Writes products and remainders as a legalizer does, so that both versions have the same unknown
// operations, and what is left to compare is sums. Each step keeps the goal's value.
#include "semantics/smt/decide.h"
#include "semantics/term/formula.h"

enum { LEAST_LIMB_BITS = 8, MOST_LIMBS = 4, CARRY_BITS = 3 };

typedef struct Products {
  uint32_t limb_bits;   // of the operands of the narrowest multiplication
  bool has_quotient[2]; // unsigned, signed
  bool has_wide;        // a multiplication that is wider than a limb
} Products;

static bool is_multiplication(const Node *node) {
  return is_abstracted(node) &&
         (node->op == TERM_MUL || node->op == TERM_UMULH || node->op == TERM_SMULH);
}

static uint32_t operand_bits(const Node *node) {
  return MAX(term_active_bits(node->operands[0]), term_active_bits(node->operands[1]));
}

static Products products_in(Domain *d, Term goal) {
  Formula formula = {0};
  formula_add(d->arena, &formula, goal);
  Products all = {.limb_bits = UINT32_MAX};
  vec_each (subterm, &formula.nodes) {
    const Node *node = subterm->term.node;
    if (is_multiplication(node))
      all.limb_bits = MIN(all.limb_bits, operand_bits(node));
    if (is_abstracted(node) && (node->op == TERM_UDIV || node->op == TERM_SDIV))
      all.has_quotient[node->op == TERM_SDIV] = true;
  }
  vec_each (subterm, &formula.nodes)
    all.has_wide |= is_multiplication(subterm->term.node) && subterm->term.width > all.limb_bits;
  return all;
}

static Term limb_of(Domain *d, Term a, uint32_t index, uint32_t bits) {
  return term_extract(d, term_zext(d, a, MAX(a.width, (index + 1) * bits)), index * bits, bits);
}

// The low `width` bits of the unsigned product, column by column.
static Term long_product(Domain *d, const Term *x, uint32_t width, uint32_t bits) {
  Term product = {0}, carry = term_word(CARRY_BITS, 0);
  for (uint32_t column = 0; column * bits < width; column++) {
    Term sum = term_u64(d, bits + CARRY_BITS, 0);
    for (uint32_t is_high = 0; is_high < 2; is_high++) {
      for (uint32_t i = 0; i + is_high <= column; i++) {
        Term a = limb_of(d, x[0], i, bits), b = limb_of(d, x[1], column - is_high - i, bits);
        sum = term_add(d, sum, term_zext(d, (is_high ? term_umulh : term_mul)(d, a, b), sum.width));
      }
    }
    sum = term_add(d, sum, term_zext(d, carry, sum.width));
    carry = term_extract(d, sum, bits, CARRY_BITS);
    sum = term_zext(d, sum, bits);
    product = column ? term_concat(d, sum, product) : sum;
  }
  return term_zext(d, product, width);
}

// Any bits may fill the last limb of a factor. A legalizer leaves those that were cut off.
static Term untruncated(Domain *d, Term a, uint32_t bits) {
  uint32_t whole = a.width - a.width % bits;
  const Node *last = whole && whole < a.width
                         ? term_as(term_extract(d, a, whole, a.width - whole), TERM_EXTRACT)
                         : NULL;
  if (!last || last->detail + bits > last->operands[0].width)
    return a;
  return term_concat(d, term_extract(d, last->operands[0], last->detail, bits),
                     term_zext(d, a, whole));
}

static Term split_product(Domain *d, const Node *node, uint32_t bits) {
  const Term *x = node->operands;
  uint32_t width = node->width;
  if (node->op == TERM_MUL)
    return long_product(d, (Term[]){untruncated(d, x[0], bits), untruncated(d, x[1], bits)}, width,
                        bits);
  Term high = term_extract(d, long_product(d, x, 2 * width, bits), width, width);
  for (unsigned i = 0; i < 2 && node->op == TERM_SMULH; i++)
    high = term_sub(d, high, term_and(d, x[!i], term_sext(d, term_sign(d, x[i]), width)));
  return high;
}

static Term lower(Rewriter *rewriter, Term original, const Node *node) {
  Domain *d = rewriter->d;
  const Products *all = rewriter->context;
  const Term *x = node->operands;
  bool is_signed = node->op == TERM_SREM;
  if (is_abstracted(node) && (is_signed || node->op == TERM_UREM) && all->has_quotient[is_signed]) {
    Term multiple = term_mul(d, (is_signed ? term_sdiv : term_udiv)(d, x[0], x[1]), x[1]);
    return term_add(d, x[0], term_neg(d, multiple)); // a difference would simplify to the remainder
  }
  if (is_multiplication(node) && all->has_wide && all->limb_bits >= LEAST_LIMB_BITS &&
      node->width >= all->limb_bits && node->width <= MOST_LIMBS * all->limb_bits)
    return split_product(d, node, all->limb_bits);
  return graph_rebuild(d, original, node);
}

Term lower_products(Domain *d, Term goal) {
  if (!(term_holds(goal) & HOLDS_PRODUCT))
    return goal;
  Products all = products_in(d, goal);
  return graph_rewrite(&(Rewriter){d, HOLDS_PRODUCT, lower, .context = &all}, goal);
}
