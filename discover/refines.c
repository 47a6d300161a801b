#include "discover/refines.h"

#include "semantics/smt/solver.h"
#include "semantics/term/graph.h"

enum { POISON_ODDS = 16, TESTS_AFTER_SOLVER = 300 };

bool tree_run_matched(Domain *d, const Tree *tree, TreeValues *values) {
  return term_is_false(tree_evaluate(d, tree, 0, tree->root + 1, values)) &&
         term_is_false(values->lanes[tree->root].poison);
}

bool tree_sample(Domain *d, const Tree *tree, Sampler *sampler, TreeValues *values) {
  Int constants[TREE_MAX_NODES];
  sampler->constants = constants;
  sampler->constant_count = 0;
  sampler->number++;
  each_matched (i, tree)
    if (tree->nodes[i].kind == TREE_CONSTANT)
      constants[sampler->constant_count++] =
          int_small(tree->nodes[i].type.bits, tree->nodes[i].value);
  each_matched (i, tree)
    if (tree->nodes[i].kind == TREE_INPUT)
      values->lanes[i] =
          (Lane){tree_fit_input(d, tree, i, sample_bits(sampler, d, tree->nodes[i].type.bits)),
                 term_bool(random_one_in(&sampler->random, POISON_ODDS))};
  sampler->constants = NULL;
  return tree_run_matched(d, tree, values);
}

bool lanes_differ(Domain *d, Lane a, Lane b) {
  Partial x = partial_of(d, a.bits), y = partial_of(d, b.bits);
  return (x.ones.word ^ y.ones.word) & ~(x.unknown.word | y.unknown.word);
}

uint64_t lane_hash(Domain *d, Lane lane) {
  Partial bits = partial_of(d, lane.bits);
  return term_is_false(lane.poison) ? hash_pair(bits.ones.word, bits.unknown.word) : 1;
}

bool tree_agrees(Domain *d, const Tree *tree, uint8_t first, TreeValues *values) {
  if (!term_is_false(tree_evaluate(d, tree, first, tree->count, values)))
    return false;
  Lane old = values->lanes[tree->root], new = values->lanes[tree->result];
  if (!term_is_false(new.poison))
    return false;
  if (LIKELY(old.bits.kind == TERM_WORD))
    return new.bits.kind == TERM_WORD &&new.bits.word == old.bits.word;
  return !lanes_differ(d, old, new) &&
         !(partial_of(d, new.bits).unknown.word & ~partial_of(d, old.bits).unknown.word);
}

static TreeVerdict test(const Tree *tree, uint32_t tests, Random *random, TreeValues *values,
                        Arena *scratch) {
  ArenaMark mark = arena_mark(scratch);
  Domain d = {.arena = scratch, .mode = CHOOSE_UNKNOWN};
  Sampler sampler = {.random = {random_next(random)}};
  TreeVerdict verdict = TREE_VACUOUS;
  while (tests-- && verdict != TREE_WRONG)
    if (tree_sample(&d, tree, &sampler, values))
      verdict = tree_agrees(&d, tree, tree->root + 1, values) ? TREE_PLAUSIBLE : TREE_WRONG;
  arena_rewind(scratch, mark);
  return verdict;
}

TreeVerdict tree_test(const Tree *tree, uint32_t tests, Random *random, Arena *scratch) {
  TreeValues values;
  return test(tree, tests, random, &values, scratch);
}

static SolveResult solve(const Tree *tree, TreeValues *inputs, Arena *arena) {
  Domain d = {.arena = arena, .mode = CHOOSE_SYMBOLIC, .is_before = true};
  TreeValues values;
  each_matched (i, tree)
    if (tree->nodes[i].kind == TREE_INPUT)
      values.lanes[i] =
          (Lane){tree_fit_input(&d, tree, i, term_variable(&d, tree->nodes[i].type.bits)),
                 term_variable(&d, 1)};
  Claim claim = claim_new();
  claim.before_undefined = tree_evaluate(&d, tree, 0, tree->root + 1, &values);
  Lane old = values.lanes[tree->root];
  d.is_before = false;
  // A matched value that the replacement reads has its undef bits chosen anew.
  claim.after_undefined = tree_evaluate(&d, tree, 0, tree->count, &values);
  Type type = tree->nodes[tree->root].type;
  claim_value(&d, &claim, (Value){type, &old}, (Value){type, &values.lanes[tree->result]});
  Solution solution = solver_refute(&d, &claim, SOLVER_QUICK);
  each_matched (i, tree)
    if (solution.result == SOLVE_FOUND && tree->nodes[i].kind == TREE_INPUT)
      inputs->lanes[i] =
          (Lane){term_from_int(model_value(&d, solution.model, values.lanes[i].bits)),
                 term_from_int(model_value(&d, solution.model, values.lanes[i].poison))};
  return solution.result;
}

// Tests cannot tell whether the matched code's unknown bits are as free as the replacement's.
static bool may_give_undef(const Tree *tree) {
  NodeSet used = tree_below(tree, tree->result);
  each_node (i, tree)
    if (used & node_set(i) && node_is(&tree->nodes[i], G_ANYEXT) &&
        tree->nodes[tree->nodes[i].operands[0]].type.bits < tree->nodes[tree->root].type.bits)
      return true;
  return false;
}

bool tree_may_hold(const Tree *tree, TreeValues *inputs, Arena *scratch) {
  TreeValues unwanted;
  inputs = inputs ? inputs : &unwanted;
  ArenaMark mark = arena_mark(scratch);
  SolveResult result = solve(tree, inputs, scratch);
  arena_rewind(scratch, mark);
  if (result != SOLVE_UNKNOWN)
    return result == SOLVE_NONE;
  return test(tree, TESTS_AFTER_SOLVER, &(Random){1}, inputs, scratch) != TREE_WRONG &&
         !may_give_undef(tree);
}

bool tree_needs_true_value(const Tree *tree, Arena *scratch) {
  Tree other = *tree;
  other.true_is_all_ones ^= true;
  return !tree_may_hold(&other, NULL, scratch);
}
