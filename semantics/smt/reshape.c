// Gives a goal a shape in which its decision diagrams stay small. The new goal has variables of its
// own, and has a solution if the old one has.
#include "semantics/smt/decide.h"
#include "semantics/term/formula.h"

enum { MOST_VISITS = 300, NARROW_BITS = 8 };

// ---- Two words differ at one place ----
// Each bit of a word that is shifted twice depends on both amounts and on all of the word. But the
// bit at one unknown place is just one bit of the word, at a place that a few sums give.

typedef struct Tracer {
  Domain *d;
  uint32_t visits;
  bool met_shift;
} Tracer;

static Term bit_at(Tracer *t, Term a, Term place);

static Term bit_of_shift(Tracer *t, const Node *node, Term place) {
  Domain *d = t->d;
  Term a = node->operands[0], amount = term_zext(d, node->operands[1], place.width);
  Term from = (node->op == TERM_SHL ? term_sub : term_add)(d, place, amount);
  Term is_inside =
      term_and(d, term_below(d, node->operands[1], a.width), term_below(d, from, a.width));
  t->met_shift = true;
  Term fill =
      node->op == TERM_ASHR ? bit_at(t, a, term_like(d, place, a.width - 1)) : term_bool(false);
  return term_ite(d, is_inside, bit_at(t, a, from), fill);
}

// `place` can hold twice the width of any word. Past the end of `a`, the result means nothing.
static Term bit_at(Tracer *t, Term a, Term place) {
  Domain *d = t->d;
  TermOp op = term_holds(a) & HOLDS_SHIFT && ++t->visits < MOST_VISITS ? a.node->op : TERM_VARIABLE;
  const Term *x = op == TERM_VARIABLE ? &a : a.node->operands;
  switch (op) {
  case TERM_AND:
  case TERM_OR:
  case TERM_XOR: return term_binary(d, op, bit_at(t, x[0], place), bit_at(t, x[1], place));
  case TERM_ITE: return term_ite(d, x[0], bit_at(t, x[1], place), bit_at(t, x[2], place));
  case TERM_SHL:
  case TERM_LSHR:
  case TERM_ASHR: return bit_of_shift(t, a.node, place);
  case TERM_CONCAT:
    return term_ite(d, term_below(d, place, x[1].width), bit_at(t, x[1], place),
                    bit_at(t, x[0], term_sub(d, place, term_like(d, place, x[1].width))));
  case TERM_EXTRACT:
    return bit_at(t, x[0], term_add(d, place, term_like(d, place, (int64_t)a.node->detail)));
  case TERM_SEXT:
    return term_ite(d, term_below(d, place, x[0].width), bit_at(t, x[0], place),
                    bit_at(t, x[0], term_like(d, place, x[0].width - 1)));
  case TERM_BIT_REVERSE:
    return bit_at(t, x[0], term_sub(d, term_like(d, place, a.width - 1), place));
  default: return term_bit(d, term_lshr(d, a, term_zext(d, place, a.width)), 0);
  }
}

typedef struct Locator {
  Domain *d;
  uint32_t place_bits;
  Map done; // by id and polarity
} Locator;

static Term differ_somewhere(Locator *locator, Literal unequal) {
  Domain *d = locator->d;
  const Term *x = unequal.term.node->operands;
  Tracer tracer = {.d = d};
  uint32_t bits = count_bits(x[0].width - 1);
  Term place = term_zext(d, term_variable(d, bits), locator->place_bits);
  Term differ = term_xor(d, bit_at(&tracer, x[0], place), bit_at(&tracer, x[1], place));
  return tracer.met_shift ? term_and(d, term_below(d, place, x[0].width), differ)
                          : literal_term(d, unequal);
}

static Term locate(Locator *locator, Literal literal) {
  Domain *d = locator->d;
  Literal parts[2];
  TermOp op = literal_split(&literal, parts);
  const Node *equality = literal.is_negated ? term_as(literal.term, TERM_EQ) : NULL;
  if (!(term_holds(literal.term) & HOLDS_SHIFT) ||
      (op == TERM_VARIABLE && !(equality && equality->operands[0].width > 1)))
    return literal_term(d, literal);
  uint64_t key = 2 * (uint64_t)literal.term.node->id + literal.is_negated;
  const MapValue *known = map_find_number(&locator->done, key);
  if (known)
    return *(const Term *)known->constant;
  Term result = equality ? differ_somewhere(locator, literal) : locate(locator, parts[0]);
  if (!equality)
    result = term_binary(d, op, result, locate(locator, parts[1]));
  map_slot_number(d->arena, &locator->done, key)->pointer =
      arena_copy(d->arena, &result, sizeof result);
  return result;
}

Term locate_differences(Domain *d, Term goal) {
  if (!(term_holds(goal) & HOLDS_SHIFT))
    return goal;
  Formula formula = {0};
  formula_add(d->arena, &formula, goal);
  uint32_t widest = 1;
  vec_each (subterm, &formula.nodes)
    widest = MAX(widest, subterm->term.width);
  Locator locator = {d, .place_bits = count_bits(2 * widest - 1)};
  return locate(&locator, (Literal){.term = goal});
}

// ---- A condition gets a name ----
// Otherwise each bit of `x < y ? x : y` would hold a copy of the comparison.

typedef struct Namer {
  Map is_costly; // by id: a truth that compares wide words
  Map names;     // by id
  Term definitions;
} Namer;

static bool is_costly(const Namer *namer, Term truth) {
  return !term_is_constant(truth) && map_find_number(&namer->is_costly, truth.node->id);
}

static Term name_of(Domain *d, Namer *namer, Term a) {
  MapValue *slot = map_slot_number(d->arena, &namer->names, a.node->id);
  if (!slot->pointer) {
    Term name = term_variable(d, a.width);
    slot->pointer = arena_copy(d->arena, &name, sizeof name);
    namer->definitions = term_and(d, namer->definitions, term_eq(d, name, a));
  }
  return *(const Term *)slot->constant;
}

static Term name_condition(Rewriter *rewriter, Term original, const Node *rebuilt) {
  Domain *d = rewriter->d;
  Namer *namer = rewriter->context;
  Node node = *rebuilt;
  Term *x = node.operands;
  if (node.op == TERM_ITE && node.width > NARROW_BITS && is_costly(namer, x[0]))
    x[0] = name_of(d, namer, x[0]);
  Term result = graph_rebuild(d, original, &node);
  bool costs = node.op >= TERM_EQ && node.op <= TERM_SLT && x[0].width > NARROW_BITS &&
               !(term_as(x[0], TERM_SEXT) && x[0].node->operands[0].width <= NARROW_BITS);
  for (unsigned i = 0; i < node.operand_count; i++)
    costs |= is_costly(namer, x[i]);
  if (costs && result.width == 1 && !term_is_constant(result))
    map_slot_number(d->arena, &namer->is_costly, result.node->id);
  return result;
}

Term name_conditions(Domain *d, Term goal) {
  Namer namer = {.definitions = term_bool(true)};
  goal = graph_rewrite(&(Rewriter){d, HOLDS_VARIABLE, name_condition, .context = &namer}, goal);
  return term_and(d, goal, namer.definitions);
}

// ---- So does a count that something is shifted by ----
// An amount has to come before the words in the diagram, and this one is made from a word.

static Term name_count(Rewriter *rewriter, Term original, const Node *node) {
  Domain *d = rewriter->d;
  if (node->op < TERM_POPCOUNT || node->op > TERM_TRAILING_ZEROS)
    return graph_rebuild(d, original, node);
  Term count = term_zext(d, original, count_bits(node->width));
  return term_zext(d, name_of(d, rewriter->context, count), node->width);
}

static Term name_counts_in_amount(Rewriter *rewriter, Term original, const Node *rebuilt) {
  Node node = *rebuilt;
  if (node.op >= TERM_SHL && node.op <= TERM_ASHR)
    node.operands[1] = graph_rewrite(rewriter->context, node.operands[1]);
  return graph_rebuild(rewriter->d, original, &node);
}

Term name_counts(Domain *d, Term goal) {
  Namer namer = {.definitions = term_bool(true)};
  Rewriter counts = {d, HOLDS_VARIABLE, name_count, .context = &namer};
  goal =
      graph_rewrite(&(Rewriter){d, HOLDS_SHIFT, name_counts_in_amount, .context = &counts}, goal);
  return term_and(d, namer.definitions, goal);
}

// ---- A shift that is used twice is just some word ----

static Term shift_each_operand(Rewriter *rewriter, Term original, const Node *node) {
  Domain *d = rewriter->d;
  const Term *x = node->operands;
  bool is_shift = node->op >= TERM_SHL && node->op <= TERM_ASHR;
  const Node *logic = is_shift && !term_is_constant(x[0]) ? x[0].node : NULL;
  if (!logic || logic->op < TERM_AND || logic->op > TERM_XOR)
    return graph_rebuild(d, original, node);
  return term_binary(d, logic->op, term_binary(d, node->op, logic->operands[0], x[1]),
                     term_binary(d, node->op, logic->operands[1], x[1]));
}

Term forget_shared_shifts(Domain *d, Term goal) {
  Term spread = graph_rewrite(&(Rewriter){d, HOLDS_SHIFT, .replace = shift_each_operand}, goal);
  Formula formula = {0};
  formula_add(d->arena, &formula, spread);
  uint32_t *uses = arena_array(d->arena, uint32_t, formula.nodes.count);
  Rewriter forgetful = graph_substitution(d);
  vec_each (subterm, &formula.nodes)
    for (unsigned i = 0; i < NODE_MAX_OPERANDS; i++) {
      int32_t place = subterm->operands[i];
      Term a = subterm->term.node->operands[i];
      if (place >= 0 && a.node->op >= TERM_SHL && a.node->op <= TERM_ASHR && ++uses[place] == 2)
        graph_set(&forgetful, a, term_variable(d, a.width));
    }
  return forgetful.done.count ? graph_rewrite(&forgetful, spread) : goal;
}
