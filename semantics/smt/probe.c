// Runs a formula on boundary values. Random values seldom satisfy a rule's guards, so each move
// changes one variable of the first part of the goal that does not hold yet.
#include "semantics/opcodes/sample.h"
#include "semantics/smt/decide.h"
#include "semantics/term/formula.h"

enum { RESTART_MOVES = 48, MOST_CONSTANTS = 32 };

typedef struct Prober {
  Arena arena;
  Domain domain; // of the values
  Formula formula;
  Term *values;     // by place
  bool *is_changed; // by place
  Sampler sampler;
} Prober;

static Term operand_value(const Prober *p, int32_t place, unsigned index) {
  int32_t operand = p->formula.nodes.items[place].operands[index];
  return operand < 0 ? formula_node(&p->formula, place)->operands[index] : p->values[operand];
}

// Brings the values up to date. A function that is unknown gives zero, as in a model.
static void evaluate(Prober *p) {
  for (int32_t place = 0; place < (int32_t)p->formula.nodes.count; place++) {
    const Subterm *subterm = &p->formula.nodes.items[place];
    bool is_stale = !p->values[place].width;
    for (unsigned i = 0; i < NODE_MAX_OPERANDS; i++)
      is_stale |= subterm->operands[i] >= 0 && p->is_changed[subterm->operands[i]];
    if (!is_stale)
      continue;
    Node node = *subterm->term.node;
    for (unsigned i = 0; i < node.operand_count; i++)
      node.operands[i] = operand_value(p, place, i);
    Term value =
        node.op == TERM_APPLY ? term_u64(&p->domain, node.width, 0) : term_make(&p->domain, &node);
    p->is_changed[place] = !term_identical(value, p->values[place]);
    p->values[place] = value;
  }
  memset(p->is_changed, 0, p->formula.nodes.count);
}

static void set(Prober *p, int32_t place, Term value) {
  p->values[place] = value;
  p->is_changed[place] = true;
}

// An operand that may change the node's value.
static unsigned operand_to_change(Prober *p, int32_t place) {
  const Node *node = formula_node(&p->formula, place);
  const int32_t *operands = p->formula.nodes.items[place].operands;
  unsigned index = random_below(&p->sampler.random, node->operand_count);
  if (node->op == TERM_ITE && index)
    index = term_is_true(operand_value(p, place, 0)) ? 1 : 2;
  if (node->width == 1 && (node->op == TERM_AND || node->op == TERM_OR) &&
      operand_value(p, place, index).word != p->values[place].word)
    index = !index;
  while (operands[index] < 0)
    index = (index + 1) % node->operand_count;
  return index;
}

static void move(Prober *p, int32_t place) {
  Term hint = {0}; // what the variable is compared with
  while (formula_node(&p->formula, place)->op != TERM_VARIABLE) {
    const Node *node = formula_node(&p->formula, place);
    if (node->op == TERM_APPLY && term_is_constant(node->operands[0]))
      return;
    unsigned index = operand_to_change(p, place);
    if (node->op >= TERM_EQ && node->op <= TERM_SLT)
      hint = operand_value(p, place, !index);
    place = p->formula.nodes.items[place].operands[index];
  }
  Term old = p->values[place];
  if (hint.width)
    p->sampler.previous = term_int(hint);
  if (old.width == 1)
    set(p, place, term_bool(!old.word));
  else if (hint.width && random_one_in(&p->sampler.random, 4))
    set(p, place, term_zext(&p->domain, hint, old.width));
  else
    set(p, place, sample_bits(&p->sampler, &p->domain, old.width));
}

// Poison and flags are off at first, and so is everything in the very first run.
static void restart(Prober *p, Domain *d, Model *start, uint32_t number) {
  p->sampler.number = number;
  for (int32_t place = 0; place < (int32_t)p->formula.nodes.count; place++) {
    Term term = p->formula.nodes.items[place].term;
    if (!term_as(term, TERM_VARIABLE))
      continue;
    if (start && (!number || !float_format_of_width(term.width)))
      set(p, place, term_from_int(model_value(d, start, term)));
    else if (term.width == 1 || !number)
      set(p, place, term_like(&p->domain, term, 0));
    else
      set(p, place, sample_bits(&p->sampler, &p->domain, term.width));
  }
}

static void gather_constants(Prober *p) {
  Int *constants = arena_array(&p->arena, Int, MOST_CONSTANTS);
  vec_each (subterm, &p->formula.nodes)
    for (unsigned i = 0; i < subterm->term.node->operand_count; i++) {
      Term operand = subterm->term.node->operands[i];
      if (subterm->operands[i] < 0 && operand.width > 1 && !int_is_zero(term_int(operand)) &&
          p->sampler.constant_count < MOST_CONSTANTS)
        constants[p->sampler.constant_count++] = term_int(operand);
    }
  p->sampler.constants = constants;
}

static Model *model_of(Prober *p, Domain *d) {
  Model *model = arena_new(d->arena, Model);
  for (uint32_t place = 0; place < p->formula.nodes.count; place++) {
    Term term = p->formula.nodes.items[place].term;
    if (term_as(term, TERM_VARIABLE))
      model_set(d, model, term, int_copy(d->arena, term_int(p->values[place])));
  }
  return model;
}

bool probe(Domain *d, Term goal, Model *start, uint32_t moves, Solution *found) {
  if (term_is_constant(goal))
    return false;
  Prober p = {.domain = {.arena = &p.arena}};
  int32_t root = formula_add(&p.arena, &p.formula, goal);
  p.values = arena_array(&p.arena, Term, p.formula.nodes.count);
  p.is_changed = arena_array(&p.arena, bool, p.formula.nodes.count);
  gather_constants(&p);
  Literals parts = literal_flatten(&p.arena, (Literal){.term = goal}, TERM_AND);
  bool holds = false;
  for (uint32_t i = 0; i < moves && !holds; i++) {
    if (i % RESTART_MOVES == 0)
      restart(&p, d, start, i / RESTART_MOVES);
    vec_each (part, &parts) {
      int32_t place = formula_place(&p.formula, part->term);
      if (i % RESTART_MOVES && p.values[place].word == part->is_negated) {
        move(&p, place);
        break;
      }
    }
    evaluate(&p);
    holds = term_is_true(p.values[root]);
  }
  if (holds)
    *found = (Solution){.result = SOLVE_FOUND, .model = model_of(&p, d)};
  arena_free(&p.arena);
  return holds;
}
