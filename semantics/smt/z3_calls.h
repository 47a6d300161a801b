// The part of Z3's C API that is used, as a table that is filled when the library is loaded, and
// the translation of terms into it. Private to the z3*.c files.
#pragma once

#include "semantics/smt/z3.h"

#include <z3.h>

// clang-format off
#define Z3_CALLS(X) \
  X(mk_config) X(del_config) X(mk_context) X(del_context) X(set_error_handler) X(get_error_code) \
  X(mk_string_symbol) X(mk_int_symbol) X(mk_params) X(params_inc_ref) X(params_dec_ref) \
  X(params_set_uint) X(params_set_bool) X(mk_solver) X(mk_solver_for_logic) X(solver_inc_ref) \
  X(solver_dec_ref) X(solver_push) X(solver_pop) X(solver_set_params) X(solver_assert) X(solver_check) X(solver_get_model) \
  X(model_inc_ref) X(model_dec_ref) X(model_eval) X(get_numeral_string) X(mk_forall_const) \
  X(to_app) X(mk_bv_sort) X(mk_const) X(mk_func_decl) X(mk_app) X(mk_numeral) \
  X(mk_unsigned_int64) X(mk_true) X(mk_false) X(mk_eq) X(mk_not) X(mk_and) X(mk_or) X(mk_xor) \
  X(mk_ite) X(mk_bvadd) X(mk_bvsub) X(mk_bvmul) X(mk_bvudiv) X(mk_bvurem) X(mk_bvsdiv) \
  X(mk_bvsrem) X(mk_bvand) X(mk_bvor) X(mk_bvxor) X(mk_bvshl) X(mk_bvlshr) X(mk_bvashr) \
  X(mk_bvult) X(mk_bvslt) X(mk_concat) X(mk_extract) X(mk_sign_ext) X(mk_fpa_sort) \
  X(mk_fpa_rtz) X(mk_fpa_rne) X(mk_fpa_rtp) X(mk_fpa_rtn) X(mk_fpa_rna) X(mk_fpa_add) \
  X(mk_fpa_mul) X(mk_fpa_div) X(mk_fpa_fma) X(mk_fpa_sqrt) X(mk_fpa_round_to_integral) \
  X(mk_fpa_to_fp_bv) X(mk_fpa_to_fp_float) X(mk_fpa_to_fp_signed) X(mk_fpa_to_fp_unsigned) \
  X(mk_fpa_to_ieee_bv) X(mk_fpa_is_nan) \
  X(mk_int_sort) X(mk_add) X(mk_sub) X(mk_mul) X(mk_div) X(mk_mod) X(mk_lt)
// clang-format on

typedef struct Z3Calls {
#define X(name) __typeof__(Z3_##name) *name;
  Z3_CALLS(X)
#undef X
} Z3Calls;

// A term in each of the sorts in which it has been needed.
typedef struct Encoded {
  Z3_ast bits, truth, number;
  FloatFormat format; // of `number`
} Encoded;

typedef struct Encoder {
  Domain *d;
  const Z3Calls *calls;
  Z3_context context;
  bool abstract, as_integers;
  Z3_ast bounds; // of the integers
  bool uses_floats, uses_functions;
  Map encoded;  // from a node's id to an Encoded *
  Terms leaves; // the variables and applications that were met
} Encoder;

// Calls Z3 in the context of the Encoder `e`.
#define Z3(name, ...) e->calls->name(e->context __VA_OPT__(, ) __VA_ARGS__)

// Encodes a prepared truth value.
Z3_ast encode_goal(Encoder *e, Term goal);
// A constant, or a part of the goal.
Z3_ast encode_bits(Encoder *e, Term term);

static inline Encoded *encoded(const Encoder *e, Term term) {
  return map_find_number(&e->encoded, term.node->id)->pointer;
}
// What encode_goal calls with `as_integers`: for each node, and at the end.
Encoded encode_integer(Encoder *e, const Node *node);
Z3_ast encode_integer_goal(Encoder *e, Term goal);
