// Turns one rewrite into a rule for any constants and widths: first the formulas for the constants
// that it builds, then the guard, then the predicates.
#include "discover/guard.h"
#include "discover/variants.h"
#include "discover/vocabulary.h"

enum {
  MOST_READINGS = 6, // of one constant
  READING_DRAWS = 400,
  LITERAL_ADVANTAGE = 3,
  READING_TESTS = 24,
  FIRST_DRAWS = 1200,
  TESTS = 96,
  CHECK_ROUNDS = 5,
  CHECK_DRAWS = 600,
  CHECKS = 150,
  CHECK_TESTS = 400,
  PREDICATE_EXAMPLES = 60,
};

typedef struct Generalizer {
  Proposal *proposal;
  Arena *arena;
  Varier varier;
  bool is_vacuous; // the rewrite is of code that is always poison
  VEC(Tree) right;
} Generalizer;

static bool is_right(const Generalizer *generalizer, TreeVerdict verdict) {
  return verdict == (generalizer->is_vacuous ? TREE_VACUOUS : TREE_PLAUSIBLE);
}

// ---- The constants that are built ----

static uint32_t count_right(Generalizer *generalizer) {
  Varier varier = generalizer->varier;
  uint32_t count = 0;
  for (uint32_t i = 0; i < READING_DRAWS; i++) {
    Tree variant;
    varier.random.state = i;
    count += variant_draw(&varier, &variant) &&
             is_right(generalizer, variant_test(&varier, &variant, READING_TESTS));
  }
  return count;
}

typedef struct Reading {
  FormulaId values[TREE_MAX_NODES];
  uint32_t to_beat; // the right variants that another must exceed
} Reading;

// Tries every reading of the nodes from `place` on. A later one must be clearly better.
static void try_readings(Generalizer *generalizer, const FormulaIds *readings, uint8_t place,
                         Reading *best) {
  Proposal *proposal = generalizer->proposal;
  if (place == proposal->tree->count) {
    uint32_t right = count_right(generalizer);
    bool is_literal = true;
    each_built (i, proposal->tree)
      is_literal &=
          !readings[i].count || !formula_at(proposal->formulas, proposal->values[i])->reads;
    if (right > best->to_beat) {
      best->to_beat = is_literal ? right * LITERAL_ADVANTAGE : right + right / 4;
      memcpy(best->values, proposal->values, sizeof best->values);
    }
    return;
  }
  for (uint32_t i = 0; i < MAX(MIN(readings[place].count, MOST_READINGS), 1); i++) {
    proposal->values[place] = readings[place].count ? readings[place].items[i] : NO_FORMULA;
    try_readings(generalizer, readings, place + 1, best);
  }
}

static bool choose_formulas(Generalizer *generalizer) {
  Proposal *proposal = generalizer->proposal;
  const Tree *tree = proposal->tree;
  FormulaIds readings[TREE_MAX_NODES] = {0};
  each_built (i, tree)
    if ((tree->nodes[i].kind == TREE_CONSTANT || tree->nodes[i].kind == TREE_IMMEDIATE) &&
        !(readings[i] = vocabulary_readings(proposal->formulas, i)).count)
      return false;
  Reading best = {0};
  try_readings(generalizer, readings, 0, &best);
  memcpy(proposal->values, best.values, sizeof best.values);
  return best.to_beat;
}

// ---- The guard ----

// Next to a right variant there are both more right ones and the most telling wrong ones.
static bool next_variant(Generalizer *generalizer, Tree *variant) {
  Varier *varier = &generalizer->varier;
  if (!generalizer->right.count || random_one_in(&varier->random, 2))
    return variant_draw(varier, variant);
  *variant = generalizer->right.items[random_below(&varier->random, generalizer->right.count)];
  return variant_mutate(varier, variant);
}

// Gives false if it is wrong.
static bool study(Generalizer *generalizer, Lesson *lesson, Tree *variant, uint32_t tests,
                  bool only_if_wrong) {
  TreeVerdict verdict = variant_test(&generalizer->varier, variant, tests);
  if (verdict == TREE_WRONG)
    lesson_add(lesson, variant, false);
  if (is_right(generalizer, verdict) && !only_if_wrong) {
    lesson_add(lesson, variant, true);
    vec_push(generalizer->arena, &generalizer->right, *variant);
  }
  return verdict != TREE_WRONG;
}

static bool admits(const Proposal *proposal, const Tree *variant) {
  return !vec_any(guard, &proposal->guards, !formula_value(proposal->formulas, *guard, variant));
}

static bool guard_survives(Generalizer *generalizer, Lesson *lesson) {
  bool survives = true;
  for (uint32_t draws = 0, checks = 0; draws < CHECK_DRAWS && checks < CHECKS; draws++) {
    Tree variant;
    if (next_variant(generalizer, &variant) && admits(generalizer->proposal, &variant)) {
      checks++;
      survives &= study(generalizer, lesson, &variant, CHECK_TESTS, true);
    }
  }
  return survives;
}

static bool learn_guard(Generalizer *generalizer) {
  Lesson lesson = lesson_new(generalizer->proposal->formulas);
  for (uint32_t i = 0; i < FIRST_DRAWS; i++) {
    Tree variant;
    if (next_variant(generalizer, &variant))
      study(generalizer, &lesson, &variant, TESTS, false);
  }
  for (uint32_t round = 0; round < CHECK_ROUNDS; round++) {
    if (!lesson_learn(&lesson, &generalizer->proposal->guards))
      return false;
    if (guard_survives(generalizer, &lesson))
      return true;
  }
  return false;
}

// `G_ADD %x, 0` reads better than a guard, if nothing else names the constant.
static void move_literals_into_pattern(Proposal *proposal) {
  const Formulas *formulas = proposal->formulas;
  NodeSet read = 0;
  each_built (i, proposal->tree)
    read |=
        proposal->values[i] == NO_FORMULA ? 0 : formula_at(formulas, proposal->values[i])->reads;
  for (uint32_t i = proposal->guards.count; i--;) {
    const Formula *guard = formula_at(formulas, proposal->guards.items[i]);
    if (formula_fixes_node(formulas, proposal->guards.items[i]) && !(read & guard->reads)) {
      proposal->values[__builtin_ctz(guard->reads)] = guard->b;
      vec_remove(&proposal->guards, i);
    }
  }
}

// ---- Predicates ----

static Predicate derived(PredicateRule rule, Predicate matched, Predicate fixed) {
  if (rule == PREDICATE_SWAPPED || rule == PREDICATE_SWAPPED_INVERSE)
    matched = predicate_swapped(matched);
  if (rule == PREDICATE_INVERSE || rule == PREDICATE_SWAPPED_INVERSE)
    matched = predicate_inverse(matched);
  return rule == PREDICATE_FIXED ? fixed : matched;
}

static bool holds_with(Generalizer *generalizer, NodeSet predicates, PredicateRule rule,
                       Predicate predicate) {
  uint32_t checked = 0;
  vec_each (right, &generalizer->right) {
    if (!admits(generalizer->proposal, right))
      continue;
    Tree variant = *right;
    each_node (i, &variant)
      if (predicates & node_set(i))
        variant.nodes[i].value =
            i < variant.root ? predicate : derived(rule, predicate, variant.nodes[i].value);
    if (variant_test(&generalizer->varier, &variant, TESTS) == TREE_WRONG)
      return false;
    if (++checked == PREDICATE_EXAMPLES)
      break;
  }
  return true;
}

// A rule that only changes the predicate must not match what it builds.
static void widen_predicate(Generalizer *generalizer) {
  Proposal *proposal = generalizer->proposal;
  const Tree *tree = proposal->tree;
  NodeSet all = tree_nodes_of_kind(tree, TREE_PREDICATE), matched = all & tree_matched(tree),
          built = all & ~matched;
  if (__builtin_popcount(matched) != 1 || __builtin_popcount(built) > 1)
    return;
  Predicate old = tree->nodes[__builtin_ctz(matched)].value;
  Predicate new = built ? tree->nodes[__builtin_ctz(built)].value : old;
  for (PredicateRule rule = 0; rule <= (built ? PREDICATE_FIXED : PREDICATE_SAME); rule++) {
    uint16_t set = 0;
    for (Predicate other = ICMP_EQ; derived(rule, old, new) == new &&other <= ICMP_SLE; other++)
      if (other == old || (!(rule == PREDICATE_FIXED && other == new &&tree_gain(tree) <= 0) &&
                           holds_with(generalizer, all, rule, other)))
        set |= 1 << (other - ICMP_EQ);
    if (__builtin_popcount(set) > MAX(__builtin_popcount(proposal->predicates), 1)) {
      proposal->predicate = __builtin_ctz(matched);
      proposal->predicates = set;
      proposal->predicate_rule = rule;
    }
  }
}

bool propose_general(const Tree *tree, Proposal *proposal, Arena *arena) {
  *proposal = proposal_begin(tree, arena);
  Generalizer generalizer = {proposal, arena, varier_new(proposal),
                             .is_vacuous =
                                 tree_test(tree, TESTS, &(Random){1}, arena) == TREE_VACUOUS};
  if (!choose_formulas(&generalizer) || !learn_guard(&generalizer))
    return false;
  widen_predicate(&generalizer);
  move_literals_into_pattern(proposal);
  return true;
}
