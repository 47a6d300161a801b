// The identities applied to symbolic terms as they are made. They let two versions of a function
// that only move bits about become one formula, and keep paths and addresses easy to tell apart.
// Each rule looks a fixed depth into its operands, or descends through concatenations.
#include "semantics/term/graph.h"

static const Term NO_TERM = {0};

static bool is_zero(Term a) { return term_is_constant(a) && int_is_zero(term_int(a)); }
static bool is_one(Term a) { return term_is_constant(a) && int_is_one(term_int(a)); }
static bool is_all_ones(Term a) { return term_is_constant(a) && int_is_all_ones(term_int(a)); }
static bool is_power_of_two(Term a) {
  return term_is_constant(a) && int_is_power_of_two(term_int(a));
}
static Term exponent_of(Domain *d, Term power) { return term_trailing_zeros(d, power); }

// The node, if the term is `x op constant`.
static const Node *with_constant(Term a, TermOp op) {
  const Node *node = term_as(a, op);
  return node && term_is_constant(node->operands[1]) ? node : NULL;
}

static bool is_not_of(Term a, Term b) {
  const Node *node = term_as(a, TERM_XOR);
  return node && is_all_ones(node->operands[1]) && term_identical(node->operands[0], b);
}

static bool are_opposite(Term a, Term b) { return is_not_of(a, b) || is_not_of(b, a); }

// If `a` is `known op x` in either order, x.
static Term other_operand(Term a, TermOp op, Term known) {
  const Node *node = term_as(a, op);
  for (unsigned i = 0; node && i < 2; i++)
    if (term_identical(node->operands[i], known))
      return node->operands[!i];
  return NO_TERM;
}

// Gathers the constants of an associative operation at its top.
static Term gather_constants(Domain *d, TermOp op, Term a, Term b) {
  if (!with_constant(a, op))
    SWAP(a, b);
  const Node *inner = with_constant(a, op);
  if (!inner)
    return NO_TERM;
  if (term_is_constant(b))
    return term_binary(d, op, inner->operands[0], term_binary(d, op, inner->operands[1], b));
  return term_binary(d, op, term_binary(d, op, inner->operands[0], b), inner->operands[1]);
}

// a - a / b * b, as a target without the instruction computes it.
static Term as_remainder(Domain *d, Term a, Term product) {
  const Node *factors = term_as(product, TERM_MUL);
  for (unsigned i = 0; factors && i < 2; i++) {
    Term quotient = factors->operands[i], divisor = factors->operands[!i];
    const Node *node = quotient.kind == TERM_SYMBOLIC ? quotient.node : NULL;
    if (node && (node->op == TERM_UDIV || node->op == TERM_SDIV) &&
        term_identical(node->operands[0], a) && term_identical(node->operands[1], divisor))
      return term_binary(d, node->op == TERM_UDIV ? TERM_UREM : TERM_SREM, a, divisor);
  }
  return NO_TERM;
}

static Term simplify_sub(Domain *d, Term a, Term b) {
  Term remainder = as_remainder(d, a, b);
  if (remainder.width)
    return remainder;
  if (term_identical(a, b))
    return term_like(d, a, 0);
  if (term_is_constant(b))
    return term_add(d, a, term_neg(d, b));
  const Node *sum = with_constant(a, TERM_ADD);
  if (sum)
    return term_add(d, term_sub(d, sum->operands[0], b), sum->operands[1]);
  sum = with_constant(b, TERM_ADD);
  if (sum)
    return term_sub(d, term_sub(d, a, sum->operands[0]), sum->operands[1]);
  return other_operand(a, TERM_ADD, b);
}

static Term simplify_add(Domain *d, Term a, Term b) {
  if (is_zero(b))
    return a;
  for (unsigned i = 0; i < 2; i++) {
    const Node *difference = term_as(i ? a : b, TERM_SUB);
    if (difference && term_identical(difference->operands[1], i ? b : a))
      return difference->operands[0];
  }
  return gather_constants(d, TERM_ADD, a, b);
}

static uint32_t unextended_width(Term a, bool is_signed) {
  const Node *node = term_as(a, is_signed ? TERM_SEXT : TERM_CONCAT);
  return node && (is_signed || is_zero(node->operands[0])) ? node->operands[!is_signed].width
                                                           : a.width;
}

static Term simplify_mul(Domain *d, Term a, Term b) {
  if (is_zero(b))
    return b;
  if (is_power_of_two(b))
    return term_shl(d, a, exponent_of(d, b));
  // A product of narrow numbers is computed at the width that it needs.
  for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
    uint32_t needed = unextended_width(a, is_signed) + unextended_width(b, is_signed);
    if (needed < a.width)
      return (is_signed ? term_sext : term_zext)(
          d, term_mul(d, term_extract(d, a, 0, needed), term_extract(d, b, 0, needed)), a.width);
  }
  return is_all_ones(b) ? term_neg(d, a) : NO_TERM;
}

// (path & c) | (path & ~c), where the two arms of a branch meet.
static Term rejoin(Term a, Term b) {
  const Node *left = term_as(a, TERM_AND);
  for (unsigned i = 0; left && i < 2; i++) {
    Term rest = other_operand(b, TERM_AND, left->operands[i]);
    if (rest.width && are_opposite(rest, left->operands[!i]))
      return left->operands[i];
  }
  return NO_TERM;
}

// Whether all its bits are constants or terms of their own, as in a rule's flags.
static bool is_row_of_truths(Term a) {
  enum { WIDEST_ROW = 32 };
  const Node *node = a.width <= WIDEST_ROW ? term_as(a, TERM_CONCAT) : NULL;
  return node ? is_row_of_truths(node->operands[0]) && is_row_of_truths(node->operands[1])
              : a.width == 1 || term_is_constant(a);
}

static Term on_each_part(Domain *d, TermOp op, const Node *parts, Term constant) {
  const Term *x = parts->operands;
  return term_concat(d, term_binary(d, op, x[0], term_extract(d, constant, x[1].width, x[0].width)),
                     term_binary(d, op, x[1], term_extract(d, constant, 0, x[1].width)));
}

static Term simplify_and_or(Domain *d, TermOp op, Term a, Term b) {
  Term absorbing = term_like(d, a, op == TERM_AND ? 0 : -1);
  if (term_identical(b, absorbing) || are_opposite(a, b))
    return absorbing;
  if (is_zero(b) || is_all_ones(b) || term_identical(a, b) || other_operand(a, op, b).width)
    return a;
  if (other_operand(b, op, a).width)
    return b;
  // A mask that settles the high bits takes with it any undef that they held.
  const Node *parts = term_is_constant(b) ? term_as(a, TERM_CONCAT) : NULL;
  if (parts && (term_holds_undef(parts->operands[0]) || is_row_of_truths(a)))
    return on_each_part(d, op, parts, b);
  if (term_is_constant(b))
    return gather_constants(d, op, a, b);
  return op == TERM_OR ? rejoin(a, b) : NO_TERM;
}

static Term simplify_xor(Domain *d, Term a, Term b) {
  if (is_zero(b))
    return a;
  if (term_identical(a, b))
    return term_like(d, a, 0);
  if (term_is_constant(b) && a.width > 1 && is_row_of_truths(a))
    return on_each_part(d, TERM_XOR, a.node, b);
  Term rest = other_operand(a, TERM_XOR, b);
  if (!rest.width)
    rest = other_operand(b, TERM_XOR, a);
  return rest.width ? rest : gather_constants(d, TERM_XOR, a, b);
}

static Term without_offset(Term a) {
  const Node *sum = with_constant(a, TERM_ADD);
  return sum ? sum->operands[0] : a;
}

static Term simplify_eq(Domain *d, Term a, Term b) {
  if (term_identical(without_offset(a), without_offset(b)))
    return term_bool(term_identical(a, b));
  if (a.width == 1)
    return term_not(d, term_xor(d, a, b));
  Term changed = other_operand(b, TERM_XOR, a);
  if (changed.width)
    return term_is_zero(d, changed);
  if (term_is_constant(b) && is_row_of_truths(a)) {
    const Term *x = a.node->operands;
    return term_and(d, term_eq(d, x[0], term_extract(d, b, x[1].width, x[0].width)),
                    term_eq(d, x[1], term_extract(d, b, 0, x[1].width)));
  }
  const Node *spread = term_as(a, TERM_SEXT);
  if (spread && (is_zero(b) || is_all_ones(b)))
    return term_eq(d, spread->operands[0], term_zext(d, b, spread->operands[0].width));
  const Node *choice = term_as(a, TERM_ITE);
  if (choice && term_is_constant(b) && term_is_constant(choice->operands[1]) &&
      term_is_constant(choice->operands[2]))
    return term_ite(d, choice->operands[0], term_eq(d, choice->operands[1], b),
                    term_eq(d, choice->operands[2], b));
  return NO_TERM;
}

static Term simplify_shift(Domain *d, TermOp op, Term a, Term b) {
  if (is_zero(a) || is_zero(b))
    return a;
  if (!term_is_constant(b))
    return NO_TERM;
  uint32_t amount = int_limited(term_int(b), a.width - (op == TERM_ASHR));
  if (amount == a.width)
    return term_like(d, a, 0);
  if (op == TERM_SHL)
    return term_concat(d, term_extract(d, a, 0, a.width - amount), term_u64(d, amount, 0));
  Term kept = term_extract(d, a, amount, a.width - amount);
  return op == TERM_LSHR ? term_zext(d, kept, a.width) : term_sext(d, kept, a.width);
}

static Term simplify_concat(Domain *d, Term high, Term low) {
  const Node *upper = term_as(high, TERM_EXTRACT);
  const Node *lower = term_as(low, TERM_EXTRACT);
  if (upper && lower && term_identical(upper->operands[0], lower->operands[0]) &&
      upper->detail == lower->detail + low.width)
    return term_extract(d, lower->operands[0], lower->detail, high.width + low.width);
  const Node *rest = term_as(low, TERM_CONCAT);
  if (rest && term_is_constant(high) && term_is_constant(rest->operands[0]))
    return term_concat(d, term_concat(d, high, rest->operands[0]), rest->operands[1]);
  return NO_TERM;
}

static Term extract_from_concat(Domain *d, Term a, uint32_t low, uint32_t width) {
  for (const Node *node; width < a.width && (node = term_as(a, TERM_CONCAT));) {
    uint32_t split = node->operands[1].width;
    if (low < split && low + width > split)
      return term_concat(d, term_extract(d, node->operands[0], 0, low + width - split),
                         term_extract(d, node->operands[1], low, split - low));
    a = node->operands[low < split];
    low -= low < split ? 0 : split;
  }
  return term_extract(d, a, low, width);
}

// Bounds the recursion of extract_from_concat, which is at most one call for each bit.
enum { WIDEST_SPLIT = 2048 };

static Term simplify_extract(Domain *d, Term a, uint32_t low, uint32_t width) {
  const Term *x = a.node->operands;
  switch (a.node->op) {
  case TERM_EXTRACT: return term_extract(d, x[0], low + a.node->detail, width);
  case TERM_CONCAT: return width <= WIDEST_SPLIT ? extract_from_concat(d, a, low, width) : NO_TERM;
  case TERM_SEXT:
    low = MIN(low, x[0].width - 1);
    return term_sext(d, term_extract(d, x[0], low, MIN(width, x[0].width - low)), width);
  case TERM_AND:
  case TERM_OR:
  case TERM_XOR:
    // A constant that leaves these bits alone, or settles them, drops out: symbolic flags.
    if (term_is_constant(x[1])) {
      Term mask = term_extract(d, x[1], low, width);
      if (a.node->op == TERM_AND ? is_zero(mask) : a.node->op == TERM_OR && is_all_ones(mask))
        return mask;
    }
    return NO_TERM;
  default: return NO_TERM;
  }
}

// The arm of `a` that is taken when the condition is as stated, if `a` tests it too.
static Term given(Term a, Term condition, bool holds) {
  const Node *node = term_as(a, TERM_ITE);
  return node && term_identical(node->operands[0], condition) ? node->operands[holds ? 1 : 2] : a;
}

static Term simplify_ite(Domain *d, Term *x) {
  const Node *negation = with_constant(x[0], TERM_XOR);
  if (negation) {
    x[0] = negation->operands[0];
    SWAP(x[1], x[2]);
  }
  x[1] = given(x[1], x[0], true);
  x[2] = given(x[2], x[0], false);
  if (term_identical(x[1], x[2]))
    return x[1];
  if (term_identical(other_operand(x[0], TERM_EQ, x[1]), x[2]))
    return x[2];
  if (x[1].width == 1 && term_is_constant(x[1]))
    return x[1].word ? term_or(d, x[0], x[2]) : term_and_not(d, x[2], x[0]);
  if (x[1].width == 1 && term_is_constant(x[2]))
    return x[2].word ? term_implies(d, x[0], x[1]) : term_and(d, x[0], x[1]);
  return NO_TERM;
}

static Term simplify(Domain *d, Node *content) {
  Term a = content->operands[0];
  Term b = content->operands[1];
  if (content->op >= TERM_UDIV && content->op <= TERM_SREM && is_zero(a))
    return content->op == TERM_UREM || content->op == TERM_SREM
               ? a
               : term_sext(d, term_is_zero(d, b), a.width);
  switch (content->op) {
  case TERM_ADD: return simplify_add(d, a, b);
  case TERM_SUB: return simplify_sub(d, a, b);
  case TERM_MUL: return simplify_mul(d, a, b);
  case TERM_UMULH: return is_zero(b) ? b : NO_TERM;
  case TERM_AND:
  case TERM_OR: return simplify_and_or(d, content->op, a, b);
  case TERM_XOR: return simplify_xor(d, a, b);
  case TERM_EQ: return simplify_eq(d, a, b);
  case TERM_ULT:
  case TERM_SLT:
    return term_identical(a, b) || (content->op == TERM_ULT && is_zero(b)) ? term_bool(false)
                                                                           : NO_TERM;
  case TERM_UDIV: return is_power_of_two(b) ? term_lshr(d, a, exponent_of(d, b)) : NO_TERM;
  case TERM_UREM:
    return is_power_of_two(b) ? term_and(d, a, term_sub(d, b, term_like(d, b, 1))) : NO_TERM;
  case TERM_SDIV: return is_one(b) ? a : NO_TERM;
  case TERM_SHL:
  case TERM_LSHR:
  case TERM_ASHR: return simplify_shift(d, content->op, a, b);
  case TERM_CONCAT: return simplify_concat(d, a, b);
  case TERM_EXTRACT: return simplify_extract(d, a, content->detail, content->width);
  case TERM_SEXT:
    return term_as(a, TERM_SEXT) ? term_sext(d, a.node->operands[0], content->width) : NO_TERM;
  case TERM_ITE: return simplify_ite(d, content->operands);
  default: return NO_TERM;
  }
}

Term graph_simplified(Domain *d, Node content) {
  Term *x = content.operands;
  if (content.op <= TERM_LAST_COMMUTATIVE &&
      (term_is_constant(x[0]) || (!term_is_constant(x[1]) && x[0].node->id > x[1].node->id)))
    SWAP(x[0], x[1]);
  Term simpler = simplify(d, &content);
  return simpler.width ? simpler : graph_node(d, &content);
}
