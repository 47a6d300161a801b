// Terms as Z3 expressions. Truth values are Booleans where they can be, and floats stay floats
// along a chain of arithmetic.
#include "semantics/smt/z3_calls.h"

// ---- Sorts ----

Z3_ast encode_bits(Encoder *e, Term term) {
  if (term.kind == TERM_WORD)
    return Z3(mk_unsigned_int64, term.word, Z3(mk_bv_sort, term.width));
  if (term.kind == TERM_WIDE)
    return Z3(mk_numeral, int_to_decimal(e->d->arena, term_int(term), false),
              Z3(mk_bv_sort, term.width));
  Encoded *known = encoded(e, term);
  if (!known->bits && known->truth)
    known->bits =
        Z3(mk_ite, known->truth, encode_bits(e, term_bool(true)), encode_bits(e, term_bool(false)));
  if (!known->bits) {
    Term nan = term_from_int(float_default_nan(e->d->arena, known->format));
    known->bits = Z3(mk_ite, Z3(mk_fpa_is_nan, known->number), encode_bits(e, nan),
                     Z3(mk_fpa_to_ieee_bv, known->number));
  }
  return known->bits;
}

static Z3_ast as_truth(Encoder *e, Term term) {
  if (term_is_constant(term))
    return term.word ? Z3(mk_true) : Z3(mk_false);
  Encoded *known = encoded(e, term);
  if (!known->truth)
    known->truth = Z3(mk_eq, known->bits, encode_bits(e, term_bool(true)));
  return known->truth;
}

static Z3_sort float_sort(const Encoder *e, FloatFormat format) {
  return Z3(mk_fpa_sort, float_layout(format)->exponent_bits, float_layout(format)->precision);
}

static Z3_ast as_number(Encoder *e, FloatFormat format, Term term) {
  if (!term_is_constant(term) && encoded(e, term)->format == format)
    return encoded(e, term)->number;
  return Z3(mk_fpa_to_fp_bv, encode_bits(e, term), float_sort(e, format));
}

// ---- Operations ----

static Encoded as_unknown_function(Encoder *e, const Node *node) {
  Z3_sort sorts[NODE_MAX_OPERANDS];
  Z3_ast arguments[NODE_MAX_OPERANDS];
  for (unsigned i = 0; i < node->operand_count; i++) {
    sorts[i] = Z3(mk_bv_sort, node->operands[i].width);
    arguments[i] = encode_bits(e, node->operands[i]);
  }
  Str name = str_format(e->d->arena, "f%u.%llx", node->op, (unsigned long long)node->detail);
  Z3_func_decl function = Z3(mk_func_decl, Z3(mk_string_symbol, name.data), node->operand_count,
                             sorts, Z3(mk_bv_sort, node->width));
  e->uses_functions = true;
  return (Encoded){.bits = Z3(mk_app, function, node->operand_count, arguments)};
}

static Z3_ast rounding(const Encoder *e, Rounding mode) {
  const Z3Calls *z3 = e->calls;
  Z3_ast (*const modes[])(Z3_context) = {z3->mk_fpa_rtz, z3->mk_fpa_rne, z3->mk_fpa_rtp,
                                         z3->mk_fpa_rtn, z3->mk_fpa_rna};
  return modes[mode](e->context);
}

static bool has_float_theory(FloatCall call) {
  if (call.from == FLOAT_X87 || call.to == FLOAT_X87 || call.kind >= CALL_TO_INT)
    return false;
  return call.kind != CALL_APPLY || call.how == FLOAT_SQRT || call.how == FLOAT_ADD ||
         call.how == FLOAT_MUL || call.how == FLOAT_DIV || call.how == FLOAT_FMA;
}

static Z3_ast encode_arithmetic(const Encoder *e, FloatOp op, const Z3_ast *x) {
  Z3_ast nearest = rounding(e, ROUND_NEAREST_EVEN);
  switch (op) {
  case FLOAT_SQRT: return Z3(mk_fpa_sqrt, nearest, x[0]);
  case FLOAT_ADD: return Z3(mk_fpa_add, nearest, x[0], x[1]);
  case FLOAT_MUL: return Z3(mk_fpa_mul, nearest, x[0], x[1]);
  case FLOAT_DIV: return Z3(mk_fpa_div, nearest, x[0], x[1]);
  default: return Z3(mk_fpa_fma, nearest, x[0], x[1], x[2]);
  }
}

static Encoded encode_float(Encoder *e, const Node *node) {
  FloatCall call = {.packed = node->detail};
  if (e->abstract || !has_float_theory(call))
    return as_unknown_function(e, node);
  e->uses_floats = true;
  Z3_ast x[NODE_MAX_OPERANDS] = {0};
  for (unsigned i = 0; i < node->operand_count; i++)
    x[i] =
        call.from ? as_number(e, call.from, node->operands[i]) : encode_bits(e, node->operands[i]);
  Encoded result = {.format = call.to};
  if (call.kind == CALL_APPLY)
    result.number = encode_arithmetic(e, call.how, x);
  else if (call.kind == CALL_ROUND)
    result.number = Z3(mk_fpa_round_to_integral, rounding(e, call.how), x[0]);
  else if (call.kind == CALL_CONVERT)
    result.number = Z3(mk_fpa_to_fp_float, rounding(e, call.how), x[0], float_sort(e, call.to));
  else
    result.number = (call.how ? e->calls->mk_fpa_to_fp_signed : e->calls->mk_fpa_to_fp_unsigned)(
        e->context, rounding(e, ROUND_NEAREST_EVEN), x[0], float_sort(e, call.to));
  return result;
}

static Encoded encode_logic(Encoder *e, const Node *node) {
  Z3_ast x[] = {as_truth(e, node->operands[0]), as_truth(e, node->operands[1])};
  if (node->op == TERM_XOR)
    return (Encoded){.truth = term_is_true(node->operands[1]) ? Z3(mk_not, x[0])
                                                              : Z3(mk_xor, x[0], x[1])};
  return (Encoded){.truth = node->op == TERM_AND ? Z3(mk_and, 2, x) : Z3(mk_or, 2, x)};
}

static Encoded encode_binary(Encoder *e, const Node *node) {
  TermOp op = node->op;
  if (node->width == 1 && (op == TERM_AND || op == TERM_OR || op == TERM_XOR))
    return encode_logic(e, node);
  if (e->abstract && (op == TERM_MUL || (op >= TERM_UDIV && op <= TERM_SREM)))
    return as_unknown_function(e, node);
  const Z3Calls *z3 = e->calls;
  Z3_ast (*const makers[])(Z3_context, Z3_ast, Z3_ast) = {
      [TERM_ADD] = z3->mk_bvadd,   [TERM_MUL] = z3->mk_bvmul,    [TERM_AND] = z3->mk_bvand,
      [TERM_OR] = z3->mk_bvor,     [TERM_XOR] = z3->mk_bvxor,    [TERM_EQ] = z3->mk_eq,
      [TERM_ULT] = z3->mk_bvult,   [TERM_SLT] = z3->mk_bvslt,    [TERM_SUB] = z3->mk_bvsub,
      [TERM_UDIV] = z3->mk_bvudiv, [TERM_UREM] = z3->mk_bvurem,  [TERM_SDIV] = z3->mk_bvsdiv,
      [TERM_SREM] = z3->mk_bvsrem, [TERM_SHL] = z3->mk_bvshl,    [TERM_LSHR] = z3->mk_bvlshr,
      [TERM_ASHR] = z3->mk_bvashr, [TERM_CONCAT] = z3->mk_concat};
  Z3_ast a = encode_bits(e, node->operands[0]);
  Z3_ast result = makers[op](e->context, a, encode_bits(e, node->operands[1]));
  return op >= TERM_EQ && op <= TERM_SLT ? (Encoded){.truth = result} : (Encoded){.bits = result};
}

static Encoded encode_node(Encoder *e, const Node *node) {
  const Term *x = node->operands;
  switch (node->op) {
  case TERM_VARIABLE:
    return (Encoded){.bits =
                         Z3(mk_const, Z3(mk_int_symbol, node->id), Z3(mk_bv_sort, node->width))};
  case TERM_APPLY: return as_unknown_function(e, node);
  case TERM_FLOAT: return encode_float(e, node);
  case TERM_EXTRACT:
    return (Encoded){
        .bits = Z3(mk_extract, node->detail + node->width - 1, node->detail, encode_bits(e, x[0]))};
  case TERM_SEXT:
    return (Encoded){.bits = Z3(mk_sign_ext, node->width - x[0].width, encode_bits(e, x[0]))};
  case TERM_ITE: {
    Z3_ast condition = as_truth(e, x[0]);
    Z3_ast (*as_sort)(Encoder *, Term) = node->width == 1 ? as_truth : encode_bits;
    Z3_ast first = as_sort(e, x[1]);
    Z3_ast result = Z3(mk_ite, condition, first, as_sort(e, x[2]));
    return node->width == 1 ? (Encoded){.truth = result} : (Encoded){.bits = result};
  }
  default: return encode_binary(e, node);
  }
}

static Term visit(Rewriter *rewriter, Term term, const Node *node) {
  Encoder *e = rewriter->context;
  Arena *arena = e->d->arena;
  Encoded result = e->as_integers ? encode_integer(e, node) : encode_node(e, node);
  map_slot_number(arena, &e->encoded, node->id)->pointer =
      arena_copy(arena, &result, sizeof result);
  if (node->op == TERM_VARIABLE || node->op == TERM_APPLY)
    vec_push(arena, &e->leaves, term);
  return term;
}

Z3_ast encode_goal(Encoder *e, Term goal) {
  e->bounds = Z3(mk_true);
  graph_rewrite(&(Rewriter){.d = e->d, .holding = HOLDS_VARIABLE, .replace = visit, .context = e},
                goal);
  return e->as_integers ? encode_integer_goal(e, goal) : as_truth(e, goal);
}
