// Calls Z3. This runs in the solver's process: see z3_process.c.
#include "semantics/smt/z3_calls.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { DECIMAL = 10, CHECKS_PER_CONTEXT = 1000 };

static void *open_library(void) {
  const char *named = getenv("MIRLAB_Z3");
  if (named && *named)
    return dlopen(named, RTLD_LAZY);
#ifdef Z3_LIBRARY
  return dlopen(Z3_LIBRARY, RTLD_LAZY);
#else
  void *library = dlopen("libz3.so.4", RTLD_LAZY);
  return library ? library : dlopen("libz3.so", RTLD_LAZY);
#endif
}

Solution z3_load(Z3Context *z3, Arena *arena) {
  static Z3Calls calls;
  if (z3->calls)
    return (Solution){0};
  void *library = open_library();
  bool complete = library;
#define X(name) complete = complete && (calls.name = dlsym(library, "Z3_" #name));
  Z3_CALLS(X)
#undef X
  if (complete) {
    z3->calls = &calls;
    return (Solution){0};
  }
  Str reason = str_format(
      arena, "cannot load Z3 4.8.12 or later, whose library MIRLAB_Z3 may name (%s)", dlerror());
  return (Solution){SOLVE_UNKNOWN, .reason = reason.data, .solver_missing = true};
}

static void open_context(Z3Context *z3) {
  // A context never forgets an expression.
  if (z3->checks++ == CHECKS_PER_CONTEXT)
    z3_forget(z3);
  if (z3->context)
    return;
  Z3_config config = z3->calls->mk_config();
  z3->context = z3->calls->mk_context(config);
  z3->calls->del_config(config);
  z3->calls->set_error_handler(z3->context, NULL);
}

void z3_forget(Z3Context *z3) {
  if (z3->small_solver)
    z3->calls->solver_dec_ref(z3->context, z3->small_solver);
  if (z3->context)
    z3->calls->del_context(z3->context);
  *z3 = (Z3Context){.calls = z3->calls};
}

static bool read_value(Encoder *e, Z3_model model, Term term, Term *value) {
  Z3_ast numeral = NULL;
  if (!Z3(model_eval, model, encode_bits(e, term), true, &numeral))
    return false;
  const char *digits = Z3(get_numeral_string, numeral);
  Int number;
  if (!digits ||
      !int_parse(e->d->arena, digits, strlen(digits), DECIMAL, term.width, &number, NULL))
    return false;
  *value = term_from_int(number);
  return true;
}

static void read_model(Encoder *e, Z3_solver solver, Assignments *assignments) {
  Z3_model found = Z3(solver_get_model, solver);
  if (!found)
    return;
  Z3(model_inc_ref, found);
  vec_each (leaf, &e->leaves) {
    Assignment assignment = {.leaf = *leaf->node};
    if (read_value(e, found, *leaf, &assignment.value) &&
        (leaf->node->op == TERM_VARIABLE ||
         read_value(e, found, leaf->node->operands[0], &assignment.argument)))
      vec_push(e->d->arena, assignments, assignment);
  }
  Z3(model_dec_ref, found);
}

static Z3_ast for_all_before(Encoder *e, Z3_ast body) {
  VEC(Z3_app) bound = {0};
  vec_each (leaf, &e->leaves)
    if (leaf->node->op == TERM_VARIABLE && term_holds(*leaf) & HOLDS_BEFORE)
      vec_push(e->d->arena, &bound, Z3(to_app, encode_bits(e, *leaf)));
  return bound.count ? Z3(mk_forall_const, 0, bound.count, bound.items, 0, NULL, body) : body;
}

static void set_parameters(const Encoder *e, Z3_solver solver, Z3Query query) {
  Z3_params params = Z3(mk_params);
  Z3(params_inc_ref, params);
  // Ctrl-C is for mirlab to act on.
  Z3(params_set_bool, params, Z3(mk_string_symbol, "ctrl_c"), false);
  // The newer solver of linear arithmetic does not finish on quotients by constants.
  if (e->as_integers)
    Z3(params_set_uint, params, Z3(mk_string_symbol, "smt.arith.solver"), 2);
  if (query.seed)
    Z3(params_set_uint, params, Z3(mk_string_symbol, "random_seed"), query.seed);
  Z3(solver_set_params, solver, params);
  Z3(params_dec_ref, params);
}

static Z3_solver new_solver(const Encoder *e, Z3Query query) {
  const char *logic = e->uses_functions ? "QF_UFBV" : "QF_BV";
  Z3_solver solver = e->as_integers || e->uses_floats || query.for_all_before
                         ? Z3(mk_solver)
                         : Z3(mk_solver_for_logic, Z3(mk_string_symbol, logic));
  Z3(solver_inc_ref, solver);
  set_parameters(e, solver, query);
  return solver;
}

Solution z3_solve(Z3Context *z3, Domain *d, Z3Query query, Assignments *assignments) {
  Term goal = encode_prepare(d, query.goal);
  if (query.is_small)
    goal = abstract_functions(d, goal, false);
  if (term_is_constant(goal))
    return (Solution){.result = goal.word ? SOLVE_FOUND : SOLVE_NONE};
  Solution loading = z3_load(z3, d->arena);
  if (loading.solver_missing)
    return loading;
  open_context(z3);
  Encoder *e = &(Encoder){.d = d,
                          .calls = z3->calls,
                          .context = z3->context,
                          .abstract = query.abstract,
                          .as_integers = query.as_integers};
  Z3_ast formula = encode_goal(e, goal);
  if (query.is_small && !z3->small_solver)
    z3->small_solver = new_solver(e, query);
  Z3_solver solver = query.is_small ? z3->small_solver : new_solver(e, query);
  if (query.is_small)
    Z3(solver_push, solver);
  Z3(solver_assert, solver, query.for_all_before ? for_all_before(e, formula) : formula);
  Z3_lbool answer = Z3(get_error_code) == Z3_OK ? Z3(solver_check, solver) : Z3_L_UNDEF;
  if (answer == Z3_L_TRUE)
    read_model(e, solver, assignments);
  if (!query.is_small)
    Z3(solver_dec_ref, solver);
  else if (answer == Z3_L_UNDEF)
    z3_forget(z3);
  else
    Z3(solver_pop, solver, 1);
  if (answer == Z3_L_UNDEF)
    return (Solution){SOLVE_UNKNOWN, .reason = "the solver gave up"};
  return (Solution){.result = answer == Z3_L_TRUE ? SOLVE_FOUND : SOLVE_NONE};
}
