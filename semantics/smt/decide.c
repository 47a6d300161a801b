// Decides formulas with decision diagrams. These settle sums, comparisons, logic and shifts in a
// time that grows gently with the width, where that of a SAT solver explodes.
//
// Much of a goal is irrelevant, and may be too costly to build. So the set of candidate solutions
// is narrowed by the parts that fit in a budget, which grows until the set is empty or has a
// solution. Products and floats are uninterpreted, unless an operand has so few values left that
// each can be tried.
#include "semantics/smt/decide.h"

#include "semantics/smt/blast.h"

enum {
  FIRST_BUDGET = 1 << 12,
  BUDGET_GROWTH = 4,
  MOST_NODES = 4 * DECIDE_MOST_NODES, // once it is prepared
  MOST_LEVELS = 1 << 14,              // this too bounds the recursion
  STEPS_PER_NODE = 8,                 // what the work on terms is charged
  WIDEST_WORD = 520,
  MOST_UNKNOWNS = 32,
  MOST_VALUES = 300,
  MOST_FLOAT_VALUES = 4, // only a few constants simplify arithmetic on floats
};

typedef struct Decider {
  Domain *d;
  Blaster blaster;
  int64_t *steps; // left in all
  int64_t budget; // for one attempt
  bool is_exact;  // nothing was left out in this round
} Decider;

static void begin_attempt(Decider *decider) {
  decider->blaster.bdds->steps = MIN(decider->budget, *decider->steps);
  decider->blaster.bdds->is_spent = false;
  *decider->steps -= decider->blaster.bdds->steps + 1;
}

static bool end_attempt(Decider *decider) {
  *decider->steps += decider->blaster.bdds->steps;
  return !decider->blaster.bdds->is_spent;
}

// Two words may differ in too many ways to build, and yet in none among the candidates.
static Bdd narrow_to_unequal(Decider *decider, const Node *equality, Bdd candidates) {
  Bdds *all = decider->blaster.bdds;
  begin_attempt(decider);
  const Bdd *a = blaster_bits(&decider->blaster, equality->operands[0]);
  const Bdd *b = a ? blaster_bits(&decider->blaster, equality->operands[1]) : NULL;
  Bdd differ = BDD_FALSE;
  for (uint32_t i = 0; b && i < equality->operands[0].width; i++)
    differ = bdd_or(all, differ,
                    bdd_xor(all, bdd_and(all, candidates, a[i]), bdd_and(all, candidates, b[i])));
  bool is_built = end_attempt(decider) && b;
  decider->is_exact &= is_built;
  return is_built ? differ : candidates;
}

static Bdd narrow(Decider *decider, Literal literal, Bdd candidates);

static Bdd narrow_by_parts(Decider *decider, Literal literal, TermOp op, Bdd candidates) {
  Literals parts = literal_flatten(&decider->blaster.arena, literal, op);
  if (op == TERM_AND) {
    vec_each (part, &parts)
      candidates = narrow(decider, *part, candidates);
    return candidates;
  }
  Bdd any = BDD_FALSE;
  vec_each (part, &parts) {
    Bdd some = any == candidates ? any : narrow(decider, *part, candidates);
    begin_attempt(decider);
    any = bdd_or(decider->blaster.bdds, any, some);
    if (!end_attempt(decider)) {
      decider->is_exact = false;
      return candidates;
    }
  }
  return any;
}

// Gives a subset of the candidates that has all those for which the literal holds.
static Bdd narrow(Decider *decider, Literal literal, Bdd candidates) {
  if (candidates == BDD_FALSE)
    return candidates;
  Literal parts[2];
  TermOp op = literal_split(&literal, parts);
  begin_attempt(decider);
  const Bdd *truth = blaster_bits(&decider->blaster, literal.term);
  Bdd both = truth ? bdd_and(decider->blaster.bdds, candidates, *truth ^ literal.is_negated) : 0;
  if (end_attempt(decider) && truth)
    return both;
  if (op != TERM_VARIABLE && *decider->steps > 0)
    return narrow_by_parts(decider, literal, op, candidates);
  if (literal.is_negated && term_as(literal.term, TERM_EQ))
    return narrow_to_unequal(decider, literal.term.node, candidates);
  decider->is_exact = false;
  return candidates;
}

static Model *model_among(Decider *decider, Bdd candidates) {
  Blaster *blaster = &decider->blaster;
  Domain *d = decider->d;
  bool *ones = arena_array(&blaster->arena, bool, blaster->level_count);
  bdd_solve(blaster->bdds, candidates, ones);
  Model *model = arena_new(d->arena, Model);
  for (uint32_t place = 0; place < blaster->formula.nodes.count; place++) {
    Term variable = blaster->formula.nodes.items[place].term;
    if (!blaster->levels[place])
      continue;
    size_t count = int_limb_count(variable.width);
    uint64_t *limbs = arena_array(&blaster->arena, uint64_t, count);
    for (uint32_t i = 0; i < variable.width; i++)
      limbs[i / INT_WORD_BITS] |= (uint64_t)ones[blaster->levels[place][i]] << i % INT_WORD_BITS;
    model_set(d, model, variable, int_from_limbs(d->arena, variable.width, limbs, count));
  }
  return model;
}

// The conjunction of the bits of the variables that `is_chosen` picks.
static Bdd cube_of(Blaster *blaster, bool (*is_chosen)(Term variable, Term other), Term other) {
  bool *is_in = arena_array(&blaster->arena, bool, blaster->level_count);
  for (uint32_t place = 0; place < blaster->formula.nodes.count; place++) {
    Term variable = blaster->formula.nodes.items[place].term;
    if (blaster->levels[place] && is_chosen(variable, other))
      for (uint32_t i = 0; i < variable.width; i++)
        is_in[blaster->levels[place][i]] = true;
  }
  Bdd cube = BDD_TRUE;
  for (uint32_t level = blaster->level_count; level-- > 0;)
    if (is_in[level])
      cube = bdd_and(blaster->bdds, bdd_variable(blaster->bdds, level), cube);
  return cube;
}

// ---- Trying each value of an operand ----

static bool is_another(Term variable, Term other) { return !term_identical(variable, other); }

typedef struct Values {
  const uint32_t *levels; // of the variable's bits
  uint64_t *limbs;        // the value so far
  uint32_t width, most;
  Terms found; // more than `most`, if it gave up
} Values;

// `a` has no variable but the low `count` bits of this one.
static void list_values(Decider *decider, Values *values, Bdd a, uint32_t count) {
  Arena *arena = decider->d->arena;
  if (a == BDD_FALSE || values->found.count > values->most)
    return;
  if (!count--) {
    Int value = int_from_limbs(arena, values->width, values->limbs, int_limb_count(values->width));
    vec_push(arena, &values->found, term_from_int(value));
    return;
  }
  for (unsigned bit = 0; bit < 2; bit++) {
    list_values(decider, values, bdd_branch(decider->blaster.bdds, a, values->levels[count], bit),
                count);
    values->limbs[count / INT_WORD_BITS] ^= UINT64_C(1) << count % INT_WORD_BITS;
  }
}

// The values that the variable has among the candidates, or none if there are more than `most`.
static Terms values_of(Decider *decider, Term variable, Bdd candidates, uint32_t most) {
  Blaster *blaster = &decider->blaster;
  Values values = {blaster->levels[formula_place(&blaster->formula, variable)],
                   arena_array(&blaster->arena, uint64_t, int_limb_count(variable.width)),
                   variable.width, .most = most};
  begin_attempt(decider);
  blaster->bdds->steps -= blaster->level_count;
  Bdd own = bdd_exists(blaster->bdds, candidates, cube_of(blaster, is_another, variable));
  if (end_attempt(decider))
    list_values(decider, &values, own, variable.width);
  return values.found.count > most ? (Terms){0} : values.found;
}

// The variable with the fewest values, among those that products and floats are computed from; or
// any that has only one.
static bool choose_variable(Decider *decider, Term goal, Bdd candidates, Term *chosen,
                            Terms *values) {
  Formula all = {0}, operands = {0};
  Arena *arena = &decider->blaster.arena;
  uint32_t most = term_holds(goal) & HOLDS_FLOAT ? MOST_FLOAT_VALUES : MOST_VALUES;
  formula_add(arena, &all, goal);
  vec_each (subterm, &all.nodes)
    if (is_abstracted(subterm->term.node) && subterm->term.node->op != TERM_APPLY)
      formula_add(arena, &operands, subterm->term);
  vec_each (subterm, &all.nodes) {
    if (!operands.nodes.count || !term_as(subterm->term, TERM_VARIABLE) ||
        subterm->term.width == 1 || formula_place(&decider->blaster.formula, subterm->term) < 0)
      continue;
    bool is_operand = formula_place(&operands, subterm->term) >= 0;
    Terms found = values_of(decider, subterm->term, candidates, is_operand ? most : MIN(most, 1));
    if (found.count) {
      *chosen = subterm->term;
      *values = found;
      most = found.count - 1;
    }
  }
  return values->count;
}

static Solution decide_within(Domain *d, Term goal, Bdds *bdds, int64_t *steps,
                              bool for_all_before);

// It reuses the memory of the diagrams, which are then gone.
static Solution try_each_value(Decider *decider, Term goal, Term variable, Terms values) {
  Domain *d = decider->d;
  vec_each (value, &values) {
    Rewriter rewriter = graph_substitution(d);
    graph_set(&rewriter, variable, *value);
    Solution solution = decide_within(d, graph_rewrite(&rewriter, goal), decider->blaster.bdds,
                                      decider->steps, false);
    if (solution.result == SOLVE_FOUND)
      model_set(d, solution.model, variable, term_int(*value));
    if (solution.result != SOLVE_NONE)
      return solution;
  }
  return (Solution){.result = SOLVE_NONE};
}

// ---- The whole ----

static Term settle_equality(Rewriter *rewriter, Term original, const Node *node) {
  Term difference;
  if (node->op == TERM_EQ && node->operands[0].width > 1 &&
      polynomial_difference(rewriter->d, node->operands[0], node->operands[1], &difference))
    return term_is_zero(rewriter->d, difference);
  return graph_rebuild(rewriter->d, original, node);
}

static bool is_choice_of_before(Term variable, Term unused) {
  (void)unused;
  return term_holds(variable) & HOLDS_BEFORE;
}

static bool no_input_defeats_all_choices(Decider *decider, Bdd failures) {
  Blaster *blaster = &decider->blaster;
  decider->budget = *decider->steps;
  begin_attempt(decider);
  Bdd choices = cube_of(blaster, is_choice_of_before, term_bool(false));
  Bdd is_answered = bdd_exists(blaster->bdds, bdd_not(failures), choices);
  return end_attempt(decider) && is_answered == BDD_TRUE;
}

static Solution search(Decider *decider, Term goal, Term prepared, bool for_all_before) {
  Blaster *blaster = &decider->blaster;
  Bdd candidates = BDD_TRUE;
  Solution solution = {SOLVE_UNKNOWN, .reason = SOLVER_OUT_OF_TIME};
  for (; *decider->steps > 0 && !decider->is_exact;
       decider->budget = MIN(decider->budget * BUDGET_GROWTH, *decider->steps)) {
    decider->is_exact = true;
    *decider->steps -= blaster->formula.nodes.count + decider->budget / BUDGET_GROWTH;
    memset(blaster->is_too_hard, 0, blaster->formula.nodes.count);
    candidates = narrow_by_parts(decider, (Literal){.term = prepared}, TERM_AND, candidates);
    if (candidates == BDD_FALSE ||
        (for_all_before && decider->is_exact && no_input_defeats_all_choices(decider, candidates)))
      return (Solution){.result = SOLVE_NONE};
    if (for_all_before)
      continue;
    solution.model = model_among(decider, candidates);
    if (model_value(decider->d, solution.model, goal).word)
      return (Solution){SOLVE_FOUND, .model = solution.model};
    Term variable;
    Terms values = {0};
    if (term_holds(goal) & (HOLDS_FLOAT | HOLDS_PRODUCT) &&
        choose_variable(decider, goal, candidates, &variable, &values))
      return try_each_value(decider, goal, variable, values);
  }
  if (decider->is_exact && !for_all_before)
    solution.reason = "it depends on what products or floats compute";
  return solution;
}

static Term prepare(Domain *d, Term goal, bool for_all_before) {
  goal = graph_rewrite(&(Rewriter){d, HOLDS_VARIABLE, .replace = settle_equality}, goal);
  if (for_all_before)
    return abstract_functions(d, encode_prepare(d, goal), true);
  goal = encode_prepare(d, locate_differences(d, name_counts(d, goal)));
  return name_conditions(d, abstract_functions(d, goal, true));
}

static bool suits_diagrams(const Formula *formula, bool for_all_before) {
  uint32_t unknowns = 0;
  vec_each (subterm, &formula->nodes) {
    unknowns += is_abstracted(subterm->term.node);
    // A new variable would be picked before the choice that it depends on.
    if (subterm->term.width > WIDEST_WORD || (for_all_before && is_abstracted(subterm->term.node) &&
                                              term_holds(subterm->term) & HOLDS_BEFORE))
      return false;
  }
  return formula->nodes.count <= DECIDE_MOST_NODES && unknowns <= MOST_UNKNOWNS;
}

static Solution decide_within(Domain *d, Term goal, Bdds *bdds, int64_t *steps,
                              bool for_all_before) {
  bdds_clear(bdds);
  Decider decider = {d, .blaster.bdds = bdds, .steps = steps, .budget = FIRST_BUDGET};
  Blaster *blaster = &decider.blaster;
  Solution solution = {SOLVE_UNKNOWN, .reason = SOLVER_OUT_OF_TIME};
  Formula plain = {0};
  formula_add(&blaster->arena, &plain, goal);
  if (suits_diagrams(&plain, for_all_before)) {
    Term prepared = prepare(d, goal, for_all_before);
    formula_add(&blaster->arena, &blaster->formula, prepared);
    uint32_t count = blaster->formula.nodes.count;
    uint64_t bits = 0;
    vec_each (subterm, &blaster->formula.nodes)
      bits += term_as(subterm->term, TERM_VARIABLE) ? subterm->term.width : 0;
    *steps -= (int64_t)STEPS_PER_NODE * count;
    if (count <= MOST_NODES && bits <= MOST_LEVELS) {
      blaster_order(blaster);
      blaster->bits = arena_array(&blaster->arena, const Bdd *, count);
      blaster->is_too_hard = arena_array(&blaster->arena, bool, count);
      solution = search(&decider, goal, prepared, for_all_before);
    }
  }
  arena_free(&blaster->arena);
  return solution;
}

Solution decide(Domain *d, Term goal, Bdds *bdds, int64_t steps, bool for_all_before) {
  return decide_within(d, goal, bdds, &steps, for_all_before);
}
