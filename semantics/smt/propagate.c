// Propagates what a goal states directly about a variable: that it has some value, equals another,
// or is small. The rest is then computed at the width that it needs, so a query about a shift is
// the same whatever the type of the amount.
#include "semantics/smt/decide.h"
#include "semantics/term/formula.h"

enum { MOST_ROUNDS = 4 };

uint32_t term_active_bits(Term a) {
  const Node *node = term_as(a, TERM_CONCAT);
  if (term_is_constant(a))
    return MAX(int_active_bits(term_int(a)), 1U);
  bool is_extended =
      node && term_is_constant(node->operands[0]) && int_is_zero(term_int(node->operands[0]));
  return is_extended ? term_active_bits(node->operands[1]) : a.width;
}

// The node, if the term is a whole count of ones at some width.
static const Node *counted(Domain *d, Term a) {
  a = term_zext(d, a, term_active_bits(a));
  const Node *part = term_as(a, TERM_EXTRACT);
  if (part && !part->detail && a.width >= count_bits(part->operands[0].width))
    a = part->operands[0];
  return term_as(a, TERM_POPCOUNT);
}

static Term compare_narrowly(Domain *d, TermOp op, Term a, Term b) {
  uint32_t bits_a = term_active_bits(a), bits_b = term_active_bits(b), width = MAX(bits_a, bits_b);
  const Node *ones = op == TERM_EQ ? counted(d, a) : NULL;
  if (ones && term_identical(b, term_like(d, b, 1))) {
    Term word = ones->operands[0], less = term_sub(d, word, term_like(d, word, 1));
    return term_ult(d, less, term_xor(d, word, less));
  }
  if (op == TERM_SLT && width == a.width)
    return term_slt(d, a, b);
  if (bits_a != bits_b && term_is_constant(bits_a < bits_b ? b : a))
    return term_bool(op != TERM_EQ && bits_a < bits_b);
  return (op == TERM_EQ ? term_eq : term_ult)(d, term_zext(d, a, width), term_zext(d, b, width));
}

// Whether shifting `a` and shifting it back gives `a`, if that is what `b` is: a test under a mask.
static Term survives_shifts(Domain *d, Term a, Term b) {
  const Node *back = term_holds(b) & HOLDS_SHIFT ? b.node : NULL;
  if (!back || back->op < TERM_SHL || back->op > TERM_ASHR)
    return (Term){0};
  const Node *away = term_as(back->operands[0], back->op == TERM_SHL ? TERM_LSHR : TERM_SHL);
  Term amount = back->operands[1];
  if (!away || !term_identical(away->operands[0], a) || !term_identical(away->operands[1], amount))
    return (Term){0};
  if (back->op != TERM_ASHR)
    return term_is_zero(d,
                        term_and_not(d, a, term_binary(d, back->op, term_like(d, a, -1), amount)));
  Term signs = term_sext(d, term_sign(d, a), a.width),
       kept = term_lshr(d, term_signed_max(d, a.width), amount);
  return term_and(d, term_is_zero(d, term_and_not(d, term_xor(d, a, signs), kept)),
                  term_implies(d, term_sign(d, a), term_below(d, amount, a.width)));
}

static Term narrow_node(Rewriter *rewriter, Term original, const Node *node) {
  Domain *d = rewriter->d;
  const Term *x = node->operands;
  uint32_t width = node->width;
  Term survives = node->op == TERM_EQ ? survives_shifts(d, x[0], x[1]) : (Term){0};
  if (survives.width)
    return survives;
  switch (node->op) {
  case TERM_EQ:
  case TERM_ULT:
  case TERM_SLT: return compare_narrowly(d, node->op, x[0], x[1]);
  case TERM_ADD:
    width = MIN(MAX(term_active_bits(x[0]), term_active_bits(x[1])) + 1, width);
    return term_zext(d, term_add(d, term_zext(d, x[0], width), term_zext(d, x[1], width)),
                     node->width);
  case TERM_ITE:
    width = MAX(term_active_bits(x[1]), term_active_bits(x[2]));
    return term_zext(d, term_ite(d, x[0], term_zext(d, x[1], width), term_zext(d, x[2], width)),
                     node->width);
  case TERM_SEXT:
    return (term_active_bits(x[0]) < x[0].width ? term_zext : term_sext)(d, x[0], width);
  case TERM_POPCOUNT:
  case TERM_LEADING_ZEROS:
  case TERM_TRAILING_ZEROS:
    return term_zext(d, term_zext(d, term_make(d, node), count_bits(width)), width);
  default: return graph_rebuild(d, original, node);
  }
}

static bool is_free(Term a) { return term_as(a, TERM_VARIABLE) && !(term_holds(a) & HOLDS_BEFORE); }

// What the literal says of a variable; it has no width if that is nothing.
static Equation equation_in(Domain *d, Literal literal) {
  if (is_free(literal.term))
    return (Equation){literal.term, term_bool(!literal.is_negated)};
  const Node *node = term_is_constant(literal.term) ? NULL : literal.term.node;
  if (!node || (node->op != TERM_EQ && node->op != TERM_ULT))
    return (Equation){0};
  const Term *x = node->operands;
  if (node->op == TERM_EQ && !literal.is_negated && is_free(x[0]) &&
      (term_is_constant(x[1]) || is_free(x[1])))
    return (Equation){x[0], x[1]};
  Term variable = x[literal.is_negated], bound = x[!literal.is_negated];
  if (node->op != TERM_ULT || !is_free(variable) || !term_is_constant(bound))
    return (Equation){0};
  uint32_t width = term_active_bits(term_sub(d, bound, term_like(d, bound, !literal.is_negated)));
  return width < variable.width
             ? (Equation){variable, term_zext(d, term_variable(d, width), variable.width)}
             : (Equation){0};
}

Term propagate(Domain *d, Term goal, Equations *made) {
  for (unsigned round = 0; round < MOST_ROUNDS; round++) {
    Rewriter rewriter = {d, HOLDS_VARIABLE, .replace = narrow_node};
    Map is_kept = {0}; // a variable that another becomes waits for the next round
    Literals parts = literal_flatten(d->arena, (Literal){.term = goal}, TERM_AND);
    vec_each (part, &parts) {
      Equation equation = equation_in(d, *part);
      bool is_alias = term_as(equation.value, TERM_VARIABLE);
      if (!equation.variable.width || map_find_number(&is_kept, equation.variable.node->id) ||
          (is_alias && map_find_number(&is_kept, equation.value.node->id)))
        continue;
      map_slot_number(d->arena, &is_kept, equation.variable.node->id);
      if (is_alias)
        map_slot_number(d->arena, &is_kept, equation.value.node->id);
      graph_set(&rewriter, equation.variable, equation.value);
      vec_push(d->arena, made, equation);
    }
    if (round && !is_kept.count)
      break;
    goal = graph_rewrite(&rewriter, goal);
  }
  return goal;
}

void propagate_back(Domain *d, const Equations *made, Model *model) {
  for (uint32_t i = made->count; i-- > 0;)
    model_set(d, model, made->items[i].variable, model_value(d, model, made->items[i].value));
}
