// The float primitives. Classes and comparisons are written in bit vectors; only arithmetic and
// conversions become float nodes.
#include "semantics/term/promotion.h"

enum { EXPONENT_WIDTH = 32, BLIND_DEPTH = 4, SIGNED_CLASSES = 4 };

// The operand, if `a` only flips, sets or clears its sign.
static const Term *under_sign_change(Domain *d, Term a) {
  TermOp op = a.kind == TERM_SYMBOLIC ? a.node->op : TERM_VARIABLE;
  if (op != TERM_XOR && op != TERM_OR && op != TERM_AND)
    return NULL;
  Term sign = op == TERM_AND ? term_signed_max(d, a.width) : term_signed_min(d, a.width);
  return term_identical(a.node->operands[1], sign) ? a.node->operands : NULL;
}

// The same number, where the bits of a NaN do not matter. Dropping the choice of those bits keeps a
// chain of arithmetic free of choices. A NaN of one 16-bit format may be a number in the other.
static Term blind_to_nan(Domain *d, FloatFormat format, Term a, unsigned depth) {
  if (!(term_holds(a) & HOLDS_VARIABLE) || !depth)
    return a;
  const Term *x = a.node->operands;
  if (a.node->op == TERM_ANY_NAN)
    return a.node->detail == format ? x[0] : a;
  if (a.node->op == TERM_ITE)
    return term_ite(d, x[0], blind_to_nan(d, format, x[1], depth - 1),
                    blind_to_nan(d, format, x[2], depth - 1));
  return under_sign_change(d, a)
             ? term_binary(d, a.node->op, blind_to_nan(d, format, x[0], depth - 1), x[1])
             : a;
}

static Term number_of(Domain *d, FloatFormat format, Term a) {
  return blind_to_nan(d, format, a, BLIND_DEPTH);
}

static Term power_of_two(Domain *d, uint32_t width, uint32_t exponent) {
  return term_from_int(int_one_bit(d->arena, width, exponent));
}

static uint32_t quiet_place(FloatFormat format) { return float_layout(format)->precision - 2; }

static Term classify(Domain *d, FloatFormat format, Term a, unsigned classes) {
  const FloatLayout *layout = float_layout(format);
  Term size = term_float_magnitude(d, a);
  Term infinity = term_float_magnitude(d, term_from_int(float_infinity(d->arena, format)));
  Term nan = term_ult(d, infinity, size);
  Term quiet = term_bit(d, a, quiet_place(format));
  Term result = term_and(d, nan,
                         term_ite(d, quiet, term_bool(classes & FLOAT_QUIET_NAN),
                                  term_bool(classes & FLOAT_SIGNALING_NAN)));
  if (!(classes & ~FLOAT_ANY_NAN))
    return result;
  Term zero = term_is_zero(d, size);
  Term tiny = term_ult(d, size, power_of_two(d, size.width, size.width - layout->exponent_bits));
  Term kinds[SIGNED_CLASSES] = {zero, term_and_not(d, tiny, zero),
                                term_and_not(d, term_ult(d, size, infinity), tiny),
                                term_eq(d, size, infinity)};
  for (unsigned i = 0; i < SIGNED_CLASSES; i++) {
    Term wanted = term_ite(d, term_sign(d, a), term_bool(classes & FLOAT_NEGATIVE_ZERO >> i),
                           term_bool(classes & FLOAT_POSITIVE_ZERO << i));
    result = term_or(d, result, term_and(d, kinds[i], wanted));
  }
  return result;
}

Term term_float_is(Domain *d, FloatFormat format, Term a, unsigned classes) {
  if (term_is_constant(a))
    return term_bool(float_classify(format, term_int(a)) & classes);
  unsigned nans = classes & FLOAT_ANY_NAN;
  if (nans && nans != FLOAT_ANY_NAN)
    return classify(d, format, a, classes);
  a = number_of(d, format, a);
  // An extension keeps the class of all but a subnormal.
  FloatFormat narrow =
      classes & (FLOAT_ANY_NORMAL | FLOAT_ANY_SUBNORMAL) ? FLOAT_NONE : float_source_format(d, a);
  Term plain = float_unextended(d, format, narrow, a);
  return plain.width ? term_float_is(d, narrow, plain, classes) : classify(d, format, a, classes);
}

static bool is_arithmetic(Domain *d, Term a) {
  float_take_negation(d, &a);
  return term_as(a, TERM_FLOAT);
}

bool term_float_is_computed(Domain *d, FloatFormat format, Term a) {
  return is_arithmetic(d, number_of(d, format, a));
}

static Term could_signal(Domain *d, FloatFormat format, Term a, unsigned depth) {
  const Node *nan = term_as(a, TERM_ANY_NAN);
  if (nan && nan->detail == format)
    return nan->operands[2];
  if (depth && term_as(a, TERM_ITE)) {
    const Term *x = a.node->operands;
    return term_ite(d, x[0], could_signal(d, format, x[1], depth - 1),
                    could_signal(d, format, x[2], depth - 1));
  }
  const Term *inner = depth ? under_sign_change(d, a) : NULL;
  return inner ? could_signal(d, format, *inner, depth - 1)
               : term_float_is(d, format, a, FLOAT_SIGNALING_NAN);
}

Term term_float_may_signal(Domain *d, FloatFormat format, const Term *operands, unsigned count) {
  Term any = term_bool(false);
  for (unsigned i = 0; i < count; i++)
    any = term_or(d, any, could_signal(d, format, operands[i], BLIND_DEPTH));
  return any;
}

// An unsigned number that is ordered as the floats are, but with -0 below +0.
static Term rank_of(Domain *d, Term a) {
  Term flip = term_or(d, term_sext(d, term_sign(d, a), a.width), term_signed_min(d, a.width));
  return term_xor(d, a, flip);
}

Term term_float_compare(Domain *d, FloatFormat format, Term a, Term b, unsigned orders) {
  if (term_is_constant(a) && term_is_constant(b))
    return term_bool(float_compare(format, term_int(a), term_int(b)) & orders);
  a = number_of(d, format, a);
  b = number_of(d, format, b);
  FloatFormat narrow = float_source_format(d, term_is_constant(a) ? b : a);
  Term x = float_unextended(d, format, narrow, a), y = float_unextended(d, format, narrow, b);
  if (x.width && y.width)
    return term_float_compare(d, narrow, x, y, orders);
  Term unordered = term_or(d, term_float_is(d, format, a, FLOAT_ANY_NAN),
                           term_float_is(d, format, b, FLOAT_ANY_NAN));
  Term equal =
      term_or(d, term_eq(d, a, b), term_is_zero(d, term_float_magnitude(d, term_or(d, a, b))));
  Term unequal = term_ite(d, term_ult(d, rank_of(d, a), rank_of(d, b)),
                          term_bool(orders & FLOAT_LESS), term_bool(orders & FLOAT_GREATER));
  return term_ite(d, unordered, term_bool(orders & FLOAT_UNORDERED),
                  term_ite(d, equal, term_bool(orders & FLOAT_EQUAL), unequal));
}

static int64_t clamped_exponent(Int exponent) {
  if (int_fits_signed(exponent, INT_WORD_BITS))
    return int_to_i64(exponent);
  return int_is_negative(exponent) ? INT64_MIN : INT64_MAX;
}

static Int fold_call(Arena *arena, FloatCall call, uint32_t width, const Int *x) {
  int64_t exponent = 0;
  switch ((FloatCallKind)call.kind) {
  case CALL_APPLY: return float_apply(arena, call.from, call.how, x);
  case CALL_ROUND: return float_round(arena, call.from, x[0], call.how);
  case CALL_CONVERT: return float_convert(arena, call.from, call.to, x[0], call.how);
  case CALL_FROM_INT: return float_from_int(arena, call.to, x[0], call.how);
  case CALL_TO_INT: return float_to_int(arena, call.from, x[0], width, call.how, NULL);
  case CALL_SCALE: return float_scale(arena, call.from, x[0], clamped_exponent(x[1]));
  case CALL_FRACTION: return float_split(arena, call.from, x[0], &exponent);
  default: float_split(arena, call.from, x[0], &exponent); return int_small(width, exponent);
  }
}

static bool should_swap(FloatCall call, const Term *x) {
  bool commutes = call.how == FLOAT_ADD || call.how == FLOAT_MUL || call.how == FLOAT_FMA;
  return call.kind == CALL_APPLY && commutes && !term_is_constant(x[1]) &&
         (term_is_constant(x[0]) || x[0].node->id > x[1].node->id);
}

// The number that the call gives back unchanged, as in x * 1 and x + -0; or NULL.
static const Term *kept_number(Domain *d, FloatCall call, const Term *x) {
  if (call.kind != CALL_APPLY ||
      (call.how != FLOAT_ADD && call.how != FLOAT_MUL && call.how != FLOAT_DIV))
    return NULL;
  Int neutral = float_from_double(d->arena, call.from, call.how == FLOAT_ADD ? -0.0 : 1);
  return term_identical(x[1], term_from_int(neutral)) ? x : NULL;
}

// Signs are moved to one place, so that rewrites which only move them need no float arithmetic from
// the solver: a - b is a + -b, and -a * b is -(a * b).
static Term make_symbolic_call(Domain *d, Node *content) {
  FloatCall call = {.packed = content->detail};
  Term *x = content->operands;
  bool applies = call.kind == CALL_APPLY;
  bool scales = applies && (call.how == FLOAT_MUL || call.how == FLOAT_DIV);
  bool fuses = applies && call.how == FLOAT_FMA;
  if (applies && call.how == FLOAT_SUB) {
    call.how = FLOAT_ADD;
    x[1] = term_xor(d, x[1], term_signed_min(d, x[1].width));
  }
  bool negates = false;
  if (scales || fuses)
    negates = float_take_negation(d, &x[0]) != float_take_negation(d, &x[1]);
  else if (call.kind == CALL_CONVERT && call.how == ROUND_NEAREST_EVEN)
    negates = float_take_negation(d, &x[0]);
  if (should_swap(call, x))
    SWAP(x[0], x[1]);
  Term sign = negates ? term_signed_min(d, content->width) : term_u64(d, content->width, 0);
  if (fuses)
    x[0] = term_xor(d, x[0], sign);
  content->detail = call.packed;
  const Term *kept = kept_number(d, call, x);
  Term result = call.kind == CALL_CONVERT ? float_unpromoted(d, call, x[0], BLIND_DEPTH + 1)
                : kept                    ? *kept
                                          : (Term){0};
  result = result.width ? result : graph_node(d, content);
  return fuses ? result : term_xor(d, result, sign);
}

static Term make_call(Domain *d, Node *content) {
  FloatCall call = {.packed = content->detail};
  Term *x = content->operands;
  Int constants[NODE_MAX_OPERANDS] = {0};
  bool constant = true;
  for (unsigned i = 0; i < content->operand_count; i++) {
    if (x[i].kind == TERM_PARTIAL)
      return partial_unknown(d, content->width);
    if (call.from && (!i || call.kind == CALL_APPLY))
      x[i] = number_of(d, call.from, x[i]);
    constant &= term_is_constant(x[i]);
    constants[i] = term_int(x[i]);
  }
  if (constant)
    return term_from_int(fold_call(d->arena, call, content->width, constants));
  return make_symbolic_call(d, content);
}

Term term_settle_nan(Domain *d, const Node *content) {
  FloatFormat format = content->detail;
  const Term *x = content->operands;
  Term is_allowed = term_and(d, term_float_is(d, format, x[1], FLOAT_ANY_NAN),
                             term_or(d, x[2], term_bit(d, x[1], quiet_place(format))));
  Term nan = term_ite(d, is_allowed, x[1], term_from_int(float_default_nan(d->arena, format)));
  return term_ite(d, term_float_is(d, format, x[0], FLOAT_ANY_NAN), nan, x[0]);
}

static Term make_any_nan(Domain *d, const Node *content) {
  const Term *x = content->operands;
  if (term_is_constant(x[0]) && !float_is_nan(content->detail, term_int(x[0])))
    return x[0];
  bool is_settled = term_is_constant(x[0]) && term_is_constant(x[1]) && term_is_constant(x[2]);
  return is_settled ? term_settle_nan(d, content) : graph_node(d, content);
}

Term term_make_float(Domain *d, Node content) {
  return content.op == TERM_FLOAT ? make_call(d, &content) : make_any_nan(d, &content);
}

static Term made_quiet(Domain *d, FloatFormat format, Term a) {
  return term_or(d, a, power_of_two(d, a.width, quiet_place(format)));
}

// Only a fold passes a signaling NaN on. The old code may be folded, but the new is taken as llc
// compiles it, so there only an identity does. Guesses at the old code's choices see the quiet one.
static Term symbolic_nan(Domain *d, FloatFormat format, Term a, Term nan, Term may_signal) {
  Term choice = term_choose(d, a.width);
  a = number_of(d, format, a);
  if (term_as(a, TERM_ITE)) // so that later arithmetic cannot tell which NaN was selected
    a = term_ite(d, nan, term_from_int(float_default_nan(d->arena, format)), a);
  if (!d->is_before && choice.kind == TERM_SYMBOLIC && !term_is_false(may_signal) &&
      is_arithmetic(d, a)) {
    choice = made_quiet(d, format, choice);
    if (!d->chooser)
      vec_last(&d->graph->choices) = choice;
  }
  return graph_node(d, &(Node){.op = TERM_ANY_NAN,
                               .width = a.width,
                               .detail = format,
                               .operand_count = 3,
                               .operands = {a, choice, may_signal}});
}

Term term_float_any_nan(Domain *d, FloatFormat format, Term a, Term may_signal) {
  Term nan = term_float_is(d, format, a, FLOAT_ANY_NAN);
  if (term_is_false(nan))
    return a;
  if (d->mode == CHOOSE_SYMBOLIC || a.kind == TERM_SYMBOLIC)
    return symbolic_nan(d, format, a, nan, may_signal);
  Term bits = term_or(d, term_xor(d, a, term_choose(d, a.width)),
                      term_from_int(float_infinity(d->arena, format)));
  bool is_quiet = d->mode == CHOOSE_FIXED || term_is_false(may_signal);
  return term_ite(d, nan, is_quiet ? made_quiet(d, format, bits) : bits, a);
}

static Term call_float(Domain *d, FloatCall call, uint32_t width, const Term *x, unsigned count) {
  Node content = {.op = TERM_FLOAT, .width = width, .detail = call.packed, .operand_count = count};
  memcpy(content.operands, x, count * sizeof *x);
  Term result = make_call(d, &content);
  if (!call.from || !call.to ||
      (term_is_constant(result) && !float_is_nan(call.to, term_int(result))))
    return result;
  unsigned floats = call.kind == CALL_APPLY ? count : 1;
  return term_float_any_nan(d, call.to, result, term_float_may_signal(d, call.from, x, floats));
}

#define CALL(call_kind, from_format, to_format, call_how)                                          \
  ((FloatCall){.kind = (call_kind), .from = (from_format), .to = (to_format), .how = (call_how)})

Term term_float(Domain *d, FloatFormat format, FloatOp op, const Term *operands) {
  return call_float(d, CALL(CALL_APPLY, format, format, op), float_width(format), operands,
                    float_op_arity(op));
}

Term term_float_round(Domain *d, FloatFormat format, Term a, Rounding mode) {
  return call_float(d, CALL(CALL_ROUND, format, format, mode), a.width, &a, 1);
}

Term term_float_convert(Domain *d, FloatFormat from, FloatFormat to, Term a, Rounding mode) {
  return call_float(d, CALL(CALL_CONVERT, from, to, mode), float_width(to), &a, 1);
}

// An integer is converted at the width that it had before it was extended.
static void drop_extension(Domain *d, Term *a, bool *is_signed) {
  const Node *masked = term_as(*a, TERM_AND), *joined = term_as(*a, TERM_CONCAT);
  uint32_t width = a->width;
  if (*is_signed && term_as(*a, TERM_SEXT)) {
    *a = a->node->operands[0];
  } else if (joined && term_is_true(term_is_zero(d, joined->operands[0]))) {
    *a = joined->operands[1];
    *is_signed = false;
  } else if (masked && term_is_constant(masked->operands[1])) {
    Int mask = term_int(masked->operands[1]);
    uint32_t kept = int_trailing_ones(mask);
    if (kept == int_active_bits(mask)) {
      *a = term_zext(d, masked->operands[0], kept);
      *is_signed = false;
    }
  }
  if (a->width < width)
    drop_extension(d, a, is_signed);
}

Term term_float_from_int(Domain *d, FloatFormat format, Term a, bool is_signed) {
  drop_extension(d, &a, &is_signed);
  if (a.width == 1 && a.kind == TERM_SYMBOLIC)
    return term_ite(d, a, term_float_from_int(d, format, term_bool(true), is_signed),
                    term_u64(d, float_width(format), 0));
  return call_float(d, CALL(CALL_FROM_INT, FLOAT_NONE, format, is_signed), float_width(format), &a,
                    1);
}

static Term fits_integer(Domain *d, FloatFormat format, Term a, uint32_t width, bool is_signed) {
  Arena *arena = d->arena;
  Int end = int_one_bit(arena, width + 2, width - is_signed);
  Int least = is_signed ? int_neg(arena, end) : int_zero(arena, end.width);
  Int below =
      float_from_int(arena, format, int_add(arena, least, int_all_ones(arena, end.width)), true);
  // If least - 1 rounds to least, no float lies between them.
  bool inclusive = int_eq(below, float_from_int(arena, format, least, true)) &&
                   float_classify(format, below) != FLOAT_NEGATIVE_INFINITY;
  Term above = term_from_int(float_from_int(arena, format, end, true));
  return term_and(d, term_float_compare(d, format, a, above, FLOAT_LESS),
                  term_float_compare(d, format, a, term_from_int(below),
                                     FLOAT_GREATER | (inclusive ? FLOAT_EQUAL : 0)));
}

Term term_float_to_int(Domain *d, FloatFormat format, Term a, uint32_t width, bool is_signed,
                       Term *in_range) {
  if (term_is_constant(a)) {
    bool fits = false;
    Int whole = float_to_int(d->arena, format, term_int(a), width, is_signed, &fits);
    *in_range = term_bool(fits);
    return term_from_int(whole);
  }
  *in_range = fits_integer(d, format, a, width, is_signed);
  Term least = is_signed ? term_signed_min(d, width) : term_u64(d, width, 0);
  Term limit =
      term_ite(d, term_float_is(d, format, a, FLOAT_ANY_NAN), term_u64(d, width, 0),
               term_ite(d, term_sign(d, number_of(d, format, a)), least, term_not(d, least)));
  Term whole = call_float(d, CALL(CALL_TO_INT, format, FLOAT_NONE, is_signed), width, &a, 1);
  return term_ite(d, *in_range, whole, limit);
}

Term term_float_scale(Domain *d, FloatFormat format, Term a, Term exponent) {
  return call_float(d, CALL(CALL_SCALE, format, format, 0), a.width, (Term[]){a, exponent}, 2);
}

Term term_float_split(Domain *d, FloatFormat format, Term a, Term *exponent) {
  *exponent = call_float(d, CALL(CALL_EXPONENT, format, FLOAT_NONE, 0), EXPONENT_WIDTH, &a, 1);
  return call_float(d, CALL(CALL_FRACTION, format, format, 0), a.width, &a, 1);
}
