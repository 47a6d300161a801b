// Finds divisions by a constant that have been turned into a high product and shifts. A solver
// takes very long over them, though whether one is exact is a question of a few numbers.
//
// Such code computes floor(x * m / 2^k). With d = ceil(2^k / m) and e = m * d - 2^k, that is
// x / d + x * e / (d * 2^k), so it is floor(x / d) just if x * e < (d - x mod d) * 2^k.
#include "semantics/smt/decide.h"

enum { ROOM = 4, SEARCH_DEPTH = 5 }; // the numbers have ROOM times the bits of x

typedef struct Scaled {
  Term x, m; // no width if the term is not of this form
  uint32_t k;
} Scaled;

static const Node *high_product_in(Term a, TermOp op, unsigned depth) {
  if (a.kind != TERM_SYMBOLIC || !(a.node->holds & HOLDS_PRODUCT))
    return NULL;
  if (a.node->op == op)
    return term_is_constant(a.node->operands[1]) ? a.node : NULL;
  // The product is newer than what it multiplies, which may hold others.
  const Node *newest = NULL;
  for (unsigned i = 0; depth && i < a.node->operand_count; i++) {
    const Node *found = high_product_in(a.node->operands[i], op, depth - 1);
    newest = found && (!newest || found->id > newest->id) ? found : newest;
  }
  return newest;
}

// Takes off a shift to the right, and gives its amount.
static uint32_t take_shift(Domain *d, Term *a, bool is_signed) {
  const Node *extension = term_as(*a, is_signed ? TERM_SEXT : TERM_CONCAT);
  const Node *kept = extension ? term_as(extension->operands[!is_signed], TERM_EXTRACT) : NULL;
  if (!kept || kept->operands[0].width != a->width ||
      !term_identical(*a, (is_signed ? term_ashr : term_lshr)(
                              d, kept->operands[0], term_like(d, *a, (int64_t)kept->detail))))
    return 0;
  *a = kept->operands[0];
  return kept->detail;
}

static Term power_of_two(Domain *d, uint32_t width, uint32_t exponent) {
  return term_from_int(int_one_bit(d->arena, ROOM * width, exponent));
}

// A factor that does not fit is made up for by adding or subtracting x.
static Scaled as_scaled(Domain *d, Term a, bool is_signed) {
  uint32_t width = a.width, shift = take_shift(d, &a, is_signed);
  const Node *product = high_product_in(a, is_signed ? TERM_SMULH : TERM_UMULH, SEARCH_DEPTH);
  if (!product || product->width != width)
    return (Scaled){0};
  Term high = term_make(d, product), x = product->operands[0], one = power_of_two(d, width, width);
  Term m = (is_signed ? term_sext : term_zext)(d, product->operands[1], ROOM * width);
  bool is_negative = term_is_true(term_sign(d, m));
  if (term_identical(a, high))
    return (Scaled){x, m, width + shift};
  if (is_signed && term_identical(a, (is_negative ? term_add : term_sub)(d, high, x)))
    return (Scaled){x, (is_negative ? term_add : term_sub)(d, m, one), width + shift};
  if (!is_signed &&
      term_identical(a, term_add(d, term_lshr(d, term_sub(d, x, high), term_like(d, x, 1)), high)))
    return (Scaled){x, term_add(d, m, one), width + shift + 1};
  return (Scaled){0};
}

typedef struct Division {
  Term divisor, excess, unit; // d, e and 2^k
} Division;

static Division nearest_division(Domain *d, Scaled s) {
  Term unit = power_of_two(d, s.x.width, s.k), m = term_abs(d, s.m);
  Term divisor = term_udiv(d, term_add(d, unit, term_sub(d, m, term_like(d, m, 1))), m);
  return (Division){divisor, term_sub(d, term_mul(d, m, divisor), unit), unit};
}

// What is left of (d - x mod d) * 2^k when x * e is taken from it.
static Term margin_at(Domain *d, Division by, Term x) {
  Term room = term_mul(d, term_sub(d, by.divisor, term_urem(d, x, by.divisor)), by.unit);
  return term_sub(d, room, term_mul(d, x, by.excess));
}

static bool is_positive(Domain *d, Term a) {
  return term_is_true(term_slt(d, term_like(d, a, 0), a));
}

// The margin is least just before the last multiple of d, or at the end.
static bool is_exact_below(Domain *d, Division by, Term end) {
  Term one = term_like(d, end, 1), last_multiple = term_sub(d, end, term_urem(d, end, by.divisor));
  return is_positive(d, term_sub(d, by.divisor, one)) &&
         is_positive(d, term_sub(d, end, by.divisor)) &&
         is_positive(d, margin_at(d, by, term_sub(d, last_multiple, one))) &&
         is_positive(d, margin_at(d, by, term_sub(d, end, one)));
}

static Term as_unsigned_quotient(Rewriter *rewriter, Term a) {
  Domain *d = rewriter->d;
  Scaled s = as_scaled(d, a, false);
  if (!s.x.width || !is_positive(d, s.m))
    return (Term){0};
  Division by = nearest_division(d, s);
  if (!is_exact_below(d, by, power_of_two(d, a.width, term_extended_bits(s.x, false))))
    return (Term){0};
  uint32_t shift = take_shift(d, &s.x, false); // an even divisor may be halved first
  Term divisor = term_shl(d, term_zext(d, by.divisor, a.width), term_like(d, a, shift));
  return term_udiv(d, graph_rewrite(rewriter, s.x), divisor);
}

// A negative quotient is rounded toward zero by adding its sign bit. It is then one too large just
// if the margin is negative, provided that e is not zero.
static Term as_signed_quotient(Rewriter *rewriter, Term a, Term floor) {
  Domain *d = rewriter->d;
  Scaled s = as_scaled(d, floor, true);
  if (!s.x.width || !is_positive(d, term_abs(d, s.m)) ||
      !term_identical(a, term_add(d, floor, term_zext(d, term_sign(d, floor), a.width))))
    return (Term){0};
  Division by = nearest_division(d, s);
  Term least = power_of_two(d, a.width, a.width - 1), is_negative = term_sign(d, s.m);
  Term margin = term_add(d, margin_at(d, by, least), term_like(d, least, !is_negative.word));
  if (!is_positive(d, by.excess) || !is_exact_below(d, by, least) || !is_positive(d, margin))
    return (Term){0};
  Term divisor = term_zext(d, by.divisor, a.width);
  return term_sdiv(d, graph_rewrite(rewriter, s.x),
                   is_negative.word ? term_neg(d, divisor) : divisor);
}

static Term restore_quotient(Rewriter *rewriter, Term original, const Node *rebuilt) {
  Term quotient = {0};
  for (unsigned i = 0; rebuilt->op == TERM_ADD && i < 2 && !quotient.width; i++)
    quotient = as_signed_quotient(rewriter, original, original.node->operands[i]);
  if (!quotient.width &&
      (rebuilt->op == TERM_ADD || rebuilt->op == TERM_CONCAT || rebuilt->op == TERM_UMULH))
    quotient = as_unsigned_quotient(rewriter, original);
  return quotient.width ? quotient : graph_rebuild(rewriter->d, original, rebuilt);
}

Term restore_quotients(Domain *d, Term goal) {
  return graph_rewrite(&(Rewriter){d, HOLDS_PRODUCT, .replace = restore_quotient}, goal);
}
