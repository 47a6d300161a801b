#include "base/clock.h"
#include "semantics/smt_calls.h"

#include <dlfcn.h>

enum { DECIMAL = 10, MILLISECONDS = 1000, MAX_MEGABYTES = 4096, CHECKS_PER_CONTEXT = 1000 };
enum { MOST_PATIENCE = 64 };

static const char CANNOT_LOAD[] = "cannot load Z3 (libz3.so.4, version 4.8.12 or later)";

static Solution unknown(const char *reason) {
  return (Solution){.result = SOLVE_UNKNOWN, .reason = reason};
}

// The library stays loaded: unloading it would cost each later question the time of loading.
static Z3Calls *load_calls(Arena *arena) {
  void *library = dlopen("libz3.so.4", RTLD_LAZY);
  if (!library)
    library = dlopen("libz3.so", RTLD_LAZY);
  Z3Calls *calls = arena_new(arena, Z3Calls);
  bool complete = library;
#define X(name) complete = complete && (calls->name = dlsym(library, "Z3_" #name));
  Z3_CALLS(X)
#undef X
  return complete ? calls : NULL;
}

const char *solver_load_fault(void) {
  Arena arena = {0};
  bool is_loaded = load_calls(&arena);
  arena_free(&arena);
  return is_loaded ? NULL : CANNOT_LOAD;
}

static bool open_z3(Z3 *z3) {
  // A context never forgets an expression.
  if (z3->checks++ == CHECKS_PER_CONTEXT)
    z3_close(z3);
  if (z3->context)
    return true;
  z3->calls = load_calls(&z3->arena);
  if (!z3->calls)
    return false;
  Z3_config config = z3->calls->mk_config();
  z3->context = z3->calls->mk_context(config);
  z3->calls->del_config(config);
  z3->calls->set_error_handler(z3->context, NULL);
  return true;
}

void z3_close(Z3 *z3) {
  if (z3->small_solver)
    z3->calls->solver_dec_ref(z3->context, z3->small_solver);
  if (z3->context)
    z3->calls->del_context(z3->context);
  arena_free(&z3->arena);
  *z3 = (Z3){0};
}

Str application_key(Arena *arena, const Node *application, Term argument) {
  return str_format(arena, "%llx %u %u %s", (unsigned long long)application->detail,
                    application->width, argument.width, int_to_hex(arena, term_int(argument)));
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

static Model *read_model(Encoder *e, Z3_solver solver) {
  Arena *arena = e->d->arena;
  Model *model = arena_new(arena, Model);
  Z3_model found = Z3(solver_get_model, solver);
  if (!found)
    return model;
  Z3(model_inc_ref, found);
  vec_each (leaf, &e->leaves) {
    Term *value = arena_new(arena, Term);
    Term argument;
    if (!read_value(e, found, *leaf, value))
      continue;
    if (leaf->node->op == TERM_VARIABLE)
      map_slot_number(arena, &model->variables, leaf->node->id)->pointer = value;
    else if (read_value(e, found, leaf->node->operands[0], &argument))
      map_slot(arena, &model->applications, application_key(arena, leaf->node, argument))->pointer =
          value;
  }
  Z3(model_dec_ref, found);
  return model;
}

static Z3_ast for_all_before(Encoder *e, Z3_ast body) {
  VEC(Z3_app) bound = {0};
  vec_each (leaf, &e->leaves)
    if (leaf->node->op == TERM_VARIABLE && term_holds(*leaf) & HOLDS_BEFORE)
      vec_push(e->d->arena, &bound, Z3(to_app, encode_bits(e, *leaf)));
  return bound.count ? Z3(mk_forall_const, 0, bound.count, bound.items, 0, NULL, body) : body;
}

static Z3_solver new_solver(const Encoder *e, Z3Query query) {
  const char *logic = e->uses_functions ? "QF_UFBV" : "QF_BV";
  Z3_solver solver = e->uses_floats || query.for_all_before
                         ? Z3(mk_solver)
                         : Z3(mk_solver_for_logic, Z3(mk_string_symbol, logic));
  Z3(solver_inc_ref, solver);
  return solver;
}

static void set_limits(const Encoder *e, Z3_solver solver, double seconds) {
  Z3_params params = Z3(mk_params);
  Z3(params_inc_ref, params);
  double milliseconds = MIN(MAX(seconds * MILLISECONDS, 1), (double)INT32_MAX);
  Z3(params_set_uint, params, Z3(mk_string_symbol, "timeout"), (unsigned)milliseconds);
  Z3(params_set_uint, params, Z3(mk_string_symbol, "max_memory"), MAX_MEGABYTES);
  // Z3 would swap the process's handler of Ctrl-C, which threads cannot share.
  Z3(params_set_bool, params, Z3(mk_string_symbol, "ctrl_c"), false);
  Z3(solver_set_params, solver, params);
  Z3(params_dec_ref, params);
}

static const char OUT_OF_TIME[] = "the solver ran out of time";

static Solution check_within(Z3 *z3, Domain *d, Z3Query query, Term goal, double wall_seconds) {
  double end = clock_seconds() + wall_seconds;
  if (!open_z3(z3))
    return (Solution){.result = SOLVE_UNKNOWN, .reason = CANNOT_LOAD, .solver_missing = true};
  Encoder *e =
      &(Encoder){.d = d, .calls = z3->calls, .context = z3->context, .abstract = query.abstract};
  Z3_ast formula = encode_goal(e, goal);
  if (query.is_small && !z3->small_solver)
    z3->small_solver = new_solver(e, query);
  Z3_solver solver = query.is_small ? z3->small_solver : new_solver(e, query);
  set_limits(e, solver, end - clock_seconds());
  if (query.is_small)
    Z3(solver_push, solver);
  Z3(solver_assert, solver, query.for_all_before ? for_all_before(e, formula) : formula);
  Z3_lbool answer = Z3(get_error_code) == Z3_OK ? Z3(solver_check, solver) : Z3_L_UNDEF;
  Solution solution = {.result = SOLVE_NONE};
  if (answer == Z3_L_TRUE)
    solution = (Solution){.result = SOLVE_FOUND, .model = read_model(e, solver)};
  else if (answer == Z3_L_UNDEF)
    solution =
        unknown(clock_seconds() + 2.0 / MILLISECONDS >= end ? OUT_OF_TIME : "the solver gave up");
  if (!query.is_small)
    Z3(solver_dec_ref, solver);
  else if (answer == Z3_L_UNDEF)
    z3_close(z3);
  else
    Z3(solver_pop, solver, 1);
  return solution;
}

// Z3's own limit is on the wall clock. So that a busy machine gives the same answers, a search that
// got less than half of its processor time is repeated with more patience.
Solution z3_check(Z3 *z3, Domain *d, Z3Query query) {
  Term goal = encode_prepare(d, query.goal);
  if (term_is_constant(goal))
    return (Solution){.result = goal.word ? SOLVE_FOUND : SOLVE_NONE,
                      .model = arena_new(d->arena, Model)};
  for (unsigned patience = 1; patience <= MOST_PATIENCE; patience *= 4) {
    double left = query.deadline - clock_cpu_seconds();
    if (left <= 0)
      break;
    Solution solution = check_within(z3, d, query, goal, left * patience);
    if (solution.reason != OUT_OF_TIME || query.deadline - clock_cpu_seconds() < left / 2)
      return solution;
  }
  return unknown(OUT_OF_TIME);
}
