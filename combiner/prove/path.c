#include "combiner/prove/path.h"

#include <stddef.h>

enum { MAX_VALUES = 300 }; // of a term that has to be settled

#define PATH_OF(pointer, member) ((Path *)((char *)(pointer)-offsetof(Path, member)))

bool tape_advance(Tape *tape) {
  while (tape->forks.count && vec_last(&tape->forks).taken + 1 >= vec_last(&tape->forks).count)
    tape->forks.count--;
  return tape->forks.count && ++vec_last(&tape->forks).taken;
}

static bool is_new_ground(const Path *path) { return path->position == path->tape->forks.count; }

uint32_t path_fork(Path *path, uint32_t count) {
  if (is_new_ground(path))
    vec_push(&path->tape->arena, &path->tape->forks, (Fork){.count = count});
  return path->tape->forks.items[path->position++].taken;
}

bool path_assume(Path *path, Term truth) {
  path->assumed = term_and(&path->domain, path->assumed, truth);
  return !term_is_false(path->assumed);
}

Solution path_find(Path *path, Term truth) {
  Term goal = term_and(&path->domain, path->assumed, truth);
  path->solver_calls += !term_is_constant(goal);
  return solver_satisfy(&path->domain, goal, path->options.milliseconds);
}

static bool is_unusual(Path *path, Trait trait) {
  if (!path->traits[trait])
    path->traits[trait] = 1 + path_fork(path, 2);
  return path->traits[trait] > 1;
}

bool path_is_big_endian(Path *path) { return is_unusual(path, TRAIT_BIG_ENDIAN); }

bool path_true_is_all_ones(Path *path, Type type) {
  return type_is_vector(type) ? !is_unusual(path, TRAIT_VECTOR_TRUTH)
                              : is_unusual(path, TRAIT_SCALAR_TRUTH);
}

// ---- Speculation ----

static Fork fork_over_values(Path *path, Term term) {
  Domain *domain = &path->domain;
  VEC(Int) values = {0};
  for (Term is_new = term_bool(true);;) {
    Solution found = path_find(path, is_new);
    if (found.result == SOLVE_UNKNOWN || values.count == MAX_VALUES)
      path->obstacle = found.reason ? found.reason : "a count or index can take too many values";
    if (found.result != SOLVE_FOUND || path->obstacle)
      return (Fork){.count = values.count, .values = values.items};
    Int value = model_value(domain, found.model, term);
    vec_push(&path->tape->arena, &values, int_copy(&path->tape->arena, value));
    is_new = term_and(domain, is_new, term_ne(domain, term, term_from_int(value)));
  }
}

static Int settle(Path *path, Term term) {
  if (term.width == 1)
    return int_small(1, !path_fork(path, 2));
  if (is_new_ground(path))
    vec_push(&path->tape->arena, &path->tape->forks, fork_over_values(path, term));
  const Fork *fork = &path->tape->forks.items[path->position++];
  if (fork->count)
    return fork->values[fork->taken];
  path->assumed = term_bool(false);
  return int_zero(path->domain.arena, term.width);
}

static Int choose(Speculation *self, Term term) {
  Path *path = PATH_OF(self, speculation);
  Domain *domain = &path->domain;
  // Whatever is chosen on a way that has no case leads nowhere.
  if (term_is_false(path->assumed))
    return int_zero(domain->arena, term.width);
  Int value = settle(path, term);
  path_assume(path, term_eq(domain, term, term_from_int(value)));
  return value;
}

static bool assume(Speculation *self, Term truth) {
  return path_assume(PATH_OF(self, speculation), truth);
}

static Datum answer(Speculation *self, const Call *call) {
  return path_answer(PATH_OF(self, speculation), call);
}

// ---- Picker ----

static Reg pick_input(Picker *self, Type type) {
  Path *path = PATH_OF(self, picker);
  vec_push(path->domain.arena, &path->inputs, function_new_vreg(path->sweep.function, type));
  return vec_last(&path->inputs);
}

static Term pick_constant(Picker *self, uint32_t width, FloatFormat format) {
  (void)format;
  return term_variable(&PATH_OF(self, picker)->domain, width);
}

static Term pick_number(Picker *self, Range range) {
  if (range.least == range.most)
    return datum_number(range.least).term;
  return term_variable(&PATH_OF(self, picker)->domain,
                       int_signed_bits(int_small(INT_WORD_BITS, (uint64_t)range.most)));
}

static Term pick_flags(Picker *self, Flags allowed) {
  Domain *domain = &PATH_OF(self, picker)->domain;
  Term flags = term_bool(false);
  for (uint32_t bit = 1; bit < FLAG_BIT_COUNT; bit++)
    flags = term_concat(domain, allowed >> bit & 1 ? term_variable(domain, 1) : term_bool(false),
                        flags);
  return flags;
}

static bool pick_order(Picker *self, Opcode opcode) {
  bool means_the_same =
      opcode_has(opcode, OPCODE_COMMUTATIVE) || opcode == G_ICMP || opcode == G_FCMP;
  return !means_the_same && path_fork(PATH_OF(self, picker), 2);
}

static bool pick_undef(Picker *self) { return path_fork(PATH_OF(self, picker), 2); }

void path_begin(Path *path, const Pattern *pattern, Tape *tape, Arena *arena,
                TrialOptions options) {
  *path = (Path){
      .pattern = pattern,
      .options = options,
      .tape = tape,
      .domain = {.arena = arena, .mode = CHOOSE_SYMBOLIC, .session = options.session},
      .speculation = {assume, choose, answer},
      .picker = {pick_input, pick_constant, pick_number, pick_flags, pick_order, pick_undef},
      .evaluation = {&path->sweep, &path->domain, &path->speculation, .bindings = &path->bindings},
      .assumed = term_bool(true),
  };
  Function *function = function_new(pattern->target, pattern->form->rule->name);
  function_new_block(function, NULL);
  sweep_begin(&path->sweep, function, &(SweepOptions){.without_reuse = true});
}

void path_end(Path *path) {
  sweep_end(&path->sweep);
  function_free(path->sweep.function);
}
