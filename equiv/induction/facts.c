// What follows without the solver from the shape of conditions. Poison and undefined behaviour are
// disjunctions that grow along the function, and share most of their parts between the versions.
#include "equiv/induction/proof.h"

enum {
  NEAR_DISJUNCTS = 48,
  MOST_EXCUSES = 128, // parts of BEFORE's poison that are looked at
  CHOICE_DEPTH = 4,
};

bool facts_is_denied(Proof *p, Term term) {
  return term_is_constant(term) ? !term.word : is_in_scope(p, note_of(p, term)->false_in);
}

void facts_deny(Proof *p, Term falsehood) {
  Terms pending = {0};
  for (Term top = falsehood;; top = vec_pop(&pending)) {
    if (!term_is_constant(top) && !facts_is_denied(p, top)) {
      note_of(p, top)->false_in = p->region;
      for (unsigned i = 0; top.node->op == TERM_OR && i < 2; i++)
        vec_push(p->d.arena, &pending, top.node->operands[i]);
      if (top.node->op != TERM_OR && top.node->op != TERM_VARIABLE)
        p->facts = arena_copy(p->d.arena, &(Fact){top, p->facts}, sizeof(Fact));
    }
    if (!pending.count)
      return;
  }
}

bool facts_visit(Proof *p, Term term) {
  Note *note = note_of(p, term);
  bool is_new = note->visit != p->visit;
  if (is_new)
    *note = (Note){note->false_in,     note->offers,       note->samples,
                   note->is_unexcused, note->is_high_byte, .visit = p->visit};
  return is_new;
}

// Visits the first nodes of a tree of ORs, nearest first, and gives the leaves among them. Those
// that were visited already are left out. What is beyond `most` counts as a leaf.
static Terms disjuncts(Proof *p, Term term, uint32_t most) {
  Terms queue = {0}, leaves = {0};
  vec_push(&p->scratch, &queue, term);
  for (uint32_t i = 0; i < queue.count; i++) {
    Term top = queue.items[i];
    if (facts_is_denied(p, top) || (!term_is_constant(top) && !facts_visit(p, top)))
      continue;
    bool goes_on = term_as(top, TERM_OR) && queue.count < most;
    for (unsigned k = 0; goes_on && k < 2; k++)
      vec_push(&p->scratch, &queue, top.node->operands[k]);
    if (!goes_on)
      vec_push(&p->scratch, &leaves, top);
  }
  return leaves;
}

// Whether it can hold only if a visited node does, as a select's poison does if both sides' are.
static bool follows_visited(Proof *p, const Node *node, unsigned depth) {
  bool is_choice = node->op == TERM_ITE;
  if (!depth || !(is_choice || node->op == TERM_AND || node->op == TERM_OR))
    return false;
  unsigned count = 0;
  for (unsigned i = is_choice; i < node->operand_count; i++) {
    Term side = node->operands[i];
    count += facts_is_denied(p, side) ||
             (!term_is_constant(side) &&
              (note_of(p, side)->visit == p->visit || follows_visited(p, side.node, depth - 1)));
  }
  return count >= (node->op == TERM_AND ? 1 : 2);
}

Terms facts_uncovered(Proof *p, Term after, Term before, uint32_t most) {
  p->visit++;
  disjuncts(p, before, most);
  Terms parts = disjuncts(p, after, most), left = {0};
  vec_each (part, &parts)
    if (term_is_constant(*part) || !follows_visited(p, part->node, CHOICE_DEPTH))
      vec_push(&p->scratch, &left, *part);
  return left;
}

static bool is_trivially_implied(Term after, Term before) {
  return term_is_false(after) || term_is_true(before) || term_identical(after, before);
}

bool facts_imply(Proof *p, Term after, Term before) {
  if (is_trivially_implied(after, before))
    return true;
  ArenaMark mark = arena_mark(&p->scratch);
  bool implies = !facts_uncovered(p, after, before, NEAR_DISJUNCTS).count;
  arena_rewind(&p->scratch, mark);
  return implies;
}

Terms facts_excuses(Proof *p, Term poison) {
  p->visit++;
  return disjuncts(p, poison, 2 * MOST_EXCUSES);
}
