#include "prove/path.h"

#include "prove/undef.h"
#include "semantics/smt/claim_parts.h"
#include "semantics/term/formula.h"
#include "targets/defaults.h"

#include <stddef.h>

enum { MAX_VALUES = 300, SAMPLED_BITS = 2 }; // of a term that has to be settled

#define PATH_OF(pointer, member) ((Path *)((char *)(pointer)-offsetof(Path, member)))

bool tape_advance(Tape *tape) {
  while (tape->forks.count && vec_last(&tape->forks).taken + 1 >= vec_last(&tape->forks).count)
    tape->forks.count--;
  return tape->forks.count && ++vec_last(&tape->forks).taken;
}

static bool is_new_ground(const Path *path) { return path->position == path->tape->forks.count; }

static void add_fork(Tape *tape, Fork fork) {
  fork.taken = tape->random ? random_below(tape->random, fork.count) : 0;
  vec_push(&tape->arena, &tape->forks, fork);
}

uint32_t path_fork(Path *path, uint32_t count) {
  if (is_new_ground(path))
    add_fork(path->tape, (Fork){.count = count});
  return path->tape->forks.items[path->position++].taken;
}

bool path_assume(Path *path, Term truth) {
  path->assumed = term_and(&path->domain, path->assumed, truth);
  return !term_is_false(path->assumed);
}

// What a guard learns of a vector holds of each lane that is not poison, so one lane is most often
// enough to look at, and far less work than sixteen.
static Term with_other_lanes_poison(Path *path, Term goal) {
  Rewriter spoiled = graph_substitution(&path->domain);
  vec_each (input, &path->inputs)
    for (uint32_t i = 1; i < value_lane_count(path_value(path, *input)); i++)
      if (term_as(path_value(path, *input).lanes[i].poison, TERM_VARIABLE))
        graph_set(&spoiled, path_value(path, *input).lanes[i].poison, term_bool(true));
  return spoiled.done.count ? graph_rewrite(&spoiled, goal) : goal;
}

Solution path_check(Path *path, Term truth) {
  Domain *d = &path->domain;
  uint32_t milliseconds = path->options.milliseconds;
  Term goal = term_and(d, path->assumed, truth), first = with_other_lanes_poison(path, goal);
  path->solver_calls += !term_is_constant(goal);
  Solution found = solver_check(d, first, milliseconds);
  if (found.result == SOLVE_FOUND || term_identical(first, goal))
    return found;
  found = solver_check(d, loosen_to(d, goal, first), milliseconds);
  return found.result == SOLVE_FOUND ? solver_check(d, goal, milliseconds) : found;
}

Solution path_find(Path *path, Term truth) {
  Solution found = path_check(path, truth);
  Term goal = term_and(&path->domain, path->assumed, truth);
  return found.result == SOLVE_FOUND
             ? solver_satisfy(&path->domain, goal, path->options.milliseconds)
             : found;
}

// A flag only ever allows the old code more, so one that nothing else depends on is hardest unset.
static Claim without_idle_flags(Path *path, const Claim *claim) {
  Domain *d = &path->domain;
  Formula needed = {0};
  formula_add(d->arena, &needed, claim->assumed);
  formula_add(d->arena, &needed, claim->after_undefined);
  vec_each (pair, &claim->pairs) {
    formula_add(d->arena, &needed, pair->after.bits);
    formula_add(d->arena, &needed, pair->after.poison);
  }
  Rewriter unset = graph_substitution(d);
  vec_each (flag, &path->flags)
    if (formula_place(&needed, *flag) < 0)
      graph_set(&unset, *flag, term_bool(false));
  return claim_rewrite(&unset, claim);
}

Solution path_refute(Path *path, const Claim *claim) {
  Claim plain = without_idle_flags(path, claim);
  path_claim_second_reads(path, &plain);
  path->solver_calls++;
  return solver_refute(&path->domain, &plain, path->options.milliseconds);
}

static bool is_unusual(Path *path, Trait trait) {
  if (!path->traits[trait])
    path->traits[trait] = 1 + path_fork(path, 2);
  return path->traits[trait] > 1;
}

Term path_feature(Path *path, Str word) {
  MapValue *slot = map_slot(path->domain.arena, &path->features, word);
  if (!slot->constant) {
    Term truth = term_variable(&path->domain, 1);
    slot->constant = arena_copy(path->domain.arena, &truth, sizeof truth);
  }
  return *(const Term *)slot->constant;
}

bool path_is_big_endian(Path *path) {
  const Target *target = path->pattern->form->rule->target;
  if (target && !target_for_triple(target, STR(BIG_ENDIAN_TRIPLE)))
    return target_is_big_endian(target);
  return is_unusual(path, TRAIT_BIG_ENDIAN);
}

bool path_true_is_all_ones(Path *path, Type type) {
  const Target *target = path->pattern->form->rule->target;
  Convention convention = type.lanes ? CONVENTION_VECTOR_BOOLEANS : CONVENTION_SCALAR_BOOLEANS;
  if (target && target_convention(target, convention))
    return target_convention(target, convention) == BOOLEAN_ZERO_OR_MINUS_ONE;
  return type_is_vector(type) ? !is_unusual(path, TRAIT_VECTOR_TRUTH)
                              : is_unusual(path, TRAIT_SCALAR_TRUTH);
}

// ---- Speculation ----

typedef VEC(Int) Ints;

static void list_both(Path *path, Term term, Int high, uint32_t bit, Ints *values);

// Adds the values that the term can have, given its bits from `count` up.
static void list_values(Path *path, Term term, Int high, uint32_t count, Ints *values) {
  Domain *d = &path->domain;
  Term bits = term_extract(d, term, count, term.width - count);
  Term agrees = term_eq(d, bits, term_extract(d, term_from_int(high), count, bits.width));
  Solution found = path->obstacle ? (Solution){.result = SOLVE_NONE} : path_check(path, agrees);
  if (found.result == SOLVE_UNKNOWN ||
      (found.result == SOLVE_FOUND && values->count == MAX_VALUES)) {
    path->obstacle =
        found.result == SOLVE_UNKNOWN ? found.reason : "a count or index can take too many values";
    path->ran_out = solution_ran_out(found);
  } else if (found.result == SOLVE_FOUND && !count) {
    vec_push(&path->tape->arena, values, int_copy(&path->tape->arena, high));
  } else if (found.result == SOLVE_FOUND) {
    list_both(path, term, high, count - 1, values);
  }
}

static void list_both(Path *path, Term term, Int high, uint32_t bit, Ints *values) {
  Arena *arena = path->domain.arena;
  list_values(path, term, high, bit, values);
  list_values(path, term, int_or(arena, high, int_one_bit(arena, high.width, bit)), bit, values);
}

// One value, which is not always the least.
static void sample_value(Path *path, Term term, Ints *values) {
  Domain *d = &path->domain;
  Term low = term_zext(d, term, MIN(term.width, SAMPLED_BITS));
  Term wanted = term_word(low.width, random_next(path->tape->random));
  Term goals[] = {term_and(d, path->assumed, term_eq(d, low, wanted)), path->assumed};
  for (size_t i = 0; i < COUNT_OF(goals) && !values->count; i++) {
    Solution found = solver_satisfy(d, goals[i], path->options.milliseconds);
    if (found.result == SOLVE_FOUND)
      vec_push(&path->tape->arena, values,
               int_copy(&path->tape->arena, model_value(d, found.model, term)));
  }
}

static Fork fork_over_values(Path *path, Term term) {
  Ints values = {0};
  if (path->tape->random)
    sample_value(path, term, &values);
  else
    list_both(path, term, int_zero(path->domain.arena, term.width), term.width - 1, &values);
  return (Fork){.count = values.count, .values = values.items};
}

static Int settle(Path *path, Term term) {
  if (term.width == 1)
    return int_small(1, !path_fork(path, 2));
  if (is_new_ground(path))
    add_fork(path->tape, fork_over_values(path, term));
  const Fork *fork = &path->tape->forks.items[path->position++];
  if (fork->count)
    return fork->values[fork->taken];
  path->assumed = term_bool(false);
  return int_zero(path->domain.arena, term.width);
}

static Int choose(Speculation *self, Term term) {
  Path *path = PATH_OF(self, speculation);
  Domain *domain = &path->domain;
  // On an infeasible path, the choice does not matter.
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
  vec_push(path->domain.arena, &path->inputs, function_new_vreg(path->worklist.function, type));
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
  Path *path = PATH_OF(self, picker);
  Domain *domain = &path->domain;
  Term flags = term_bool(false);
  for (uint32_t bit = 1; bit < FLAG_BIT_COUNT; bit++) {
    if (allowed >> bit & 1)
      vec_push(domain->arena, &path->flags, term_variable(domain, 1));
    flags =
        term_concat(domain, allowed >> bit & 1 ? vec_last(&path->flags) : term_bool(false), flags);
  }
  return flags;
}

static bool pick_order(Picker *self, Opcode opcode) {
  bool means_the_same = (!opcode_is_target(opcode) && opcode_has(opcode, OPCODE_COMMUTATIVE)) ||
                        opcode == G_ICMP || opcode == G_FCMP;
  return !means_the_same && path_fork(PATH_OF(self, picker), 2);
}

static bool pick_undef(Picker *self) {
  Path *path = PATH_OF(self, picker);
  return path->undef.in_splats && path_fork(path, 2);
}

static bool pick_assertion(Picker *self, const PatternLine *line) {
  Path *path = PATH_OF(self, picker);
  return path->undef.asserted_lines & path_line_bit(path, line) && path_fork(path, 2);
}

void path_begin(Path *path, const Pattern *pattern, Tape *tape, Arena *arena,
                TrialOptions options) {
  *path = (Path){
      .pattern = pattern,
      .options = options,
      .tape = tape,
      .domain = {.arena = arena, .mode = CHOOSE_SYMBOLIC, .session = options.session},
      .speculation = {assume, choose, answer},
      .picker = {pick_input, pick_constant, pick_number, pick_flags, pick_order, pick_undef,
                 pick_assertion},
      .evaluation = {&path->worklist, &path->domain, &path->speculation,
                     .bindings = &path->bindings},
      .assumed = term_bool(true),
      .wide_conditions = term_bool(false),
  };
  Function *function = function_new(pattern->target, pattern->form->rule->name);
  function_new_block(function, NULL);
  worklist_begin(&path->worklist, function, &(WorklistOptions){.without_cse = true});
}

void path_end(Path *path) {
  worklist_end(&path->worklist);
  function_free(path->worklist.function);
}
