// Sends each bit-vector operation to the back end for its operands, and folds wide constants.
#include "semantics/term/graph.h"

static Int high_product(Arena *arena, Int a, Int b, Int (*extend)(Arena *, Int, uint32_t)) {
  Int product = int_mul(arena, extend(arena, a, 2 * a.width), extend(arena, b, 2 * a.width));
  return int_extract(arena, product, a.width, a.width);
}

static Int fold_binary(Arena *arena, TermOp op, Int a, Int b) {
  static Int (*const plain[])(Arena *, Int, Int) = {
      [TERM_ADD] = int_add,   [TERM_MUL] = int_mul,      [TERM_AND] = int_and,
      [TERM_OR] = int_or,     [TERM_XOR] = int_xor,      [TERM_SUB] = int_sub,
      [TERM_UDIV] = int_udiv, [TERM_UREM] = int_urem,    [TERM_SDIV] = int_sdiv,
      [TERM_SREM] = int_srem, [TERM_CONCAT] = int_concat};
  switch (op) {
  case TERM_UMULH: return high_product(arena, a, b, int_zext);
  case TERM_SMULH: return high_product(arena, a, b, int_sext);
  case TERM_EQ: return int_small(1, int_eq(a, b));
  case TERM_ULT: return int_small(1, int_ult(a, b));
  case TERM_SLT: return int_small(1, int_slt(a, b));
  case TERM_SHL: return int_shl(arena, a, int_limited(b, a.width));
  case TERM_LSHR: return int_lshr(arena, a, int_limited(b, a.width));
  case TERM_ASHR: return int_ashr(arena, a, int_limited(b, a.width));
  default: return plain[op](arena, a, b);
  }
}

static Int fold_unary(Arena *arena, TermOp op, Int a, uint32_t width, uint32_t low) {
  switch (op) {
  case TERM_POPCOUNT: return int_from_u64(arena, width, int_popcount(a));
  case TERM_LEADING_ZEROS: return int_from_u64(arena, width, int_leading_zeros(a));
  case TERM_TRAILING_ZEROS: return int_from_u64(arena, width, int_trailing_zeros(a));
  case TERM_BIT_REVERSE: return int_bit_reverse(arena, a);
  case TERM_EXTRACT: return int_extract(arena, a, low, width);
  default: return int_sext(arena, a, width);
  }
}

static Term make_inconstant(Domain *d, const Node *content) {
  for (unsigned i = 0; i < content->operand_count; i++)
    if (content->operands[i].kind == TERM_PARTIAL)
      return partial_make(d, content);
  return graph_simplified(d, *content);
}

Term term_binary(Domain *d, TermOp op, Term a, Term b) {
  if (term_is_constant(a) && term_is_constant(b))
    return term_from_int(fold_binary(d->arena, op, term_int(a), term_int(b)));
  uint32_t width = op == TERM_CONCAT ? a.width + b.width : a.width;
  if (op == TERM_EQ || op == TERM_ULT || op == TERM_SLT)
    width = 1;
  return make_inconstant(d,
                         &(Node){.op = op, .width = width, .operand_count = 2, .operands = {a, b}});
}

Term term_unary(Domain *d, TermOp op, Term a, uint32_t width, uint32_t low) {
  if (op == TERM_EXTRACT && width == a.width)
    return a;
  if (term_is_constant(a))
    return term_from_int(fold_unary(d->arena, op, term_int(a), width, low));
  return make_inconstant(
      d, &(Node){.op = op, .width = width, .detail = low, .operand_count = 1, .operands = {a}});
}

Term term_select(Domain *d, Term condition, Term a, Term b) {
  return make_inconstant(
      d,
      &(Node){.op = TERM_ITE, .width = a.width, .operand_count = 3, .operands = {condition, a, b}});
}

Term term_make(Domain *d, const Node *content) {
  const Term *x = content->operands;
  switch (content->op) {
  case TERM_ITE: return term_ite(d, x[0], x[1], x[2]);
  case TERM_FLOAT:
  case TERM_ANY_NAN: return term_make_float(d, *content);
  case TERM_FROZEN: return term_freeze(d, x[0]);
  case TERM_APPLY: return graph_node(d, content);
  default:
    return content->op <= TERM_LAST_BINARY
               ? term_binary(d, content->op, x[0], x[1])
               : term_unary(d, content->op, x[0], content->width, content->detail);
  }
}

Term term_insert(Domain *d, Term a, Term part, uint32_t low) {
  uint32_t end = low + part.width;
  if (low)
    part = term_concat(d, part, term_extract(d, a, 0, low));
  return end < a.width ? term_concat(d, term_extract(d, a, end, a.width - end), part) : part;
}

Term term_byte_swap(Domain *d, Term a) {
  if (term_is_constant(a))
    return term_from_int(int_byte_swap(d->arena, term_int(a)));
  Term swapped = term_extract(d, a, a.width - BYTE_BITS, BYTE_BITS);
  for (uint32_t end = a.width - BYTE_BITS; end; end -= BYTE_BITS)
    swapped = term_concat(d, term_extract(d, a, end - BYTE_BITS, BYTE_BITS), swapped);
  return swapped;
}

Term term_overflows(Domain *d, TermOp op, bool is_signed, Term a, Term b) {
  if ((a.kind == TERM_SYMBOLIC || b.kind == TERM_SYMBOLIC) &&
      term_plainly_fits(op, is_signed, a, b))
    return term_bool(false);
  if (op == TERM_ADD) {
    Term sum = term_add(d, a, b);
    return is_signed ? term_sign(d, term_and(d, term_xor(d, sum, a), term_xor(d, sum, b)))
                     : term_ult(d, term_not(d, a), b);
  }
  if (op == TERM_SUB)
    return is_signed
               ? term_sign(d, term_and(d, term_xor(d, term_sub(d, a, b), a), term_xor(d, a, b)))
               : term_ult(d, a, b);
  if (!is_signed)
    return term_is_nonzero(d, term_umulh(d, a, b));
  return term_ne(d, term_smulh(d, a, b), term_sext(d, term_sign(d, term_mul(d, a, b)), a.width));
}
