// Values that only go through selects, bitwise logic and equality tests treat all their bits alike.
// One bit for each equality test can then show anything that more bits could, so the query is the
// same at every width.
#include "semantics/smt/decide.h"
#include "semantics/term/formula.h"

// A forest of the nodes that meet.
typedef struct Member {
  int32_t parent;
  uint32_t tests; // of a root: the equalities in its group
  bool is_mixed;  // of a root: something tells its bits apart
} Member;

typedef struct Narrower {
  Formula formula;
  Member *members;
  Equations *made;
} Narrower;

static Member *root_of(Member *members, int32_t place) {
  while (members[place].parent != place)
    place = members[place].parent = members[members[place].parent].parent;
  return &members[place];
}

static bool is_uniform(const Node *node) {
  bool is_alike = (node->op >= TERM_AND && node->op <= TERM_XOR) || node->op == TERM_EQ ||
                  node->op == TERM_ITE || node->op == TERM_VARIABLE;
  for (unsigned i = 0; i < node->operand_count; i++) {
    Term a = node->operands[i];
    is_alike &= !term_is_constant(a) || int_is_zero(term_int(a)) || int_is_all_ones(term_int(a));
  }
  return is_alike;
}

// A node that has the width of the words that this one works on, or -1.
static int32_t word_of(const Formula *formula, int32_t place) {
  const Subterm *subterm = &formula->nodes.items[place];
  return term_as(subterm->term, TERM_EQ) ? subterm->operands[0]
         : subterm->term.width > 1       ? place
                                         : -1;
}

static void form_groups(const Formula *formula, Member *members) {
  for (int32_t place = 0; place < (int32_t)formula->nodes.count; place++) {
    const Subterm *subterm = &formula->nodes.items[place];
    bool is_alike = is_uniform(subterm->term.node);
    int32_t word = word_of(formula, place);
    members[place] = (Member){place, .is_mixed = !is_alike};
    for (unsigned i = 0; i < NODE_MAX_OPERANDS; i++) {
      int32_t operand = subterm->operands[i];
      if (operand < 0 || formula_node(formula, operand)->width == 1)
        continue;
      Member *other = root_of(members, operand), *own = is_alike ? root_of(members, word) : other;
      own->is_mixed |= other->is_mixed || !is_alike;
      own->tests += own == other ? 0 : other->tests;
      other->parent = own->parent;
    }
    if (word >= 0)
      root_of(members, word)->tests += word != place;
  }
}

static Term narrow_word(Rewriter *rewriter, Term original, const Node *rebuilt) {
  Domain *d = rewriter->d;
  Narrower *narrower = rewriter->context;
  int32_t word = word_of(&narrower->formula, formula_place(&narrower->formula, original));
  const Member *group = word < 0 ? NULL : root_of(narrower->members, word);
  if (!group || group->is_mixed || group->tests >= formula_node(&narrower->formula, word)->width)
    return graph_rebuild(d, original, rebuilt);
  Node node = *rebuilt;
  if (node.op == TERM_VARIABLE) {
    Term narrow = term_variable(d, group->tests);
    vec_push(d->arena, narrower->made, (Equation){original, term_sext(d, narrow, original.width)});
    return narrow;
  }
  for (unsigned i = node.op == TERM_ITE; i < node.operand_count; i++)
    node.operands[i] = term_zext(d, node.operands[i], group->tests);
  return term_make(d, &node);
}

Term narrow_columns(Domain *d, Term goal, Equations *made) {
  Narrower narrower = {.made = made};
  formula_add(d->arena, &narrower.formula, goal);
  narrower.members = arena_array(d->arena, Member, narrower.formula.nodes.count);
  form_groups(&narrower.formula, narrower.members);
  return graph_rewrite(&(Rewriter){d, HOLDS_VARIABLE, narrow_word, .context = &narrower}, goal);
}
