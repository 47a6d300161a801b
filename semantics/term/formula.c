#include "semantics/term/formula.h"

#include "base/random.h"

int32_t formula_place(const Formula *formula, Term term) {
  const MapValue *place =
      term_is_constant(term) ? NULL : map_find_number(&formula->place_by_id, term.node->id);
  return place ? (int32_t)place->number : FORMULA_CONSTANT;
}

int32_t formula_add(Arena *arena, Formula *formula, Term term) {
  Terms pending = {0};
  if (!term_is_constant(term) && formula_place(formula, term) < 0)
    vec_push(arena, &pending, term);
  while (pending.count) {
    Subterm top = {vec_last(&pending), {FORMULA_CONSTANT, FORMULA_CONSTANT, FORMULA_CONSTANT}};
    uint32_t depth = pending.count;
    for (unsigned i = 0; i < top.term.node->operand_count && pending.count == depth; i++) {
      Term operand = top.term.node->operands[i];
      top.operands[i] = formula_place(formula, operand);
      if (top.operands[i] < 0 && !term_is_constant(operand))
        vec_push(arena, &pending, operand);
    }
    if (pending.count > depth)
      continue;
    pending.count--;
    map_slot_number(arena, &formula->place_by_id, top.term.node->id)->number = formula->nodes.count;
    vec_push(arena, &formula->nodes, top);
  }
  return formula_place(formula, term);
}

static void mix(Fingerprint *print, uint64_t word) {
  uint64_t first = random_next(&(Random){print->halves[0] ^ word});
  print->halves[0] = random_next(&(Random){print->halves[1] + word}) ^ first;
  print->halves[1] = first;
}

static void mix_operand(Fingerprint *print, Term term, int32_t place) {
  mix(print, (uint64_t)term.width << 32 | (uint32_t)place);
  for (size_t i = 0; place < 0 && i < int_limb_count(term.width); i++)
    mix(print, int_limb(term_int(term), i));
}

Fingerprint terms_fingerprint(const Term *terms, uint32_t count) {
  Arena arena = {0};
  Formula formula = {0};
  Fingerprint print = {{count}};
  for (uint32_t i = 0; i < count; i++)
    mix_operand(&print, terms[i], formula_add(&arena, &formula, terms[i]));
  vec_each (subterm, &formula.nodes) {
    const Node *node = subterm->term.node;
    mix(&print, (uint64_t)node->width << 32 | (uint64_t)node->operand_count << 16 | node->op);
    mix(&print, node->op == TERM_VARIABLE ? node->holds : node->detail);
    for (unsigned i = 0; i < node->operand_count; i++)
      mix_operand(&print, node->operands[i], subterm->operands[i]);
  }
  arena_free(&arena);
  return print;
}

TermOp literal_split(Literal *literal, Literal parts[2]) {
  const Node *negation = term_as(literal->term, TERM_XOR);
  if (negation && term_is_true(negation->operands[1]))
    *literal = (Literal){negation->operands[0], !literal->is_negated};
  if (!term_as(literal->term, TERM_AND) && !term_as(literal->term, TERM_OR))
    return TERM_VARIABLE;
  for (unsigned i = 0; i < 2; i++)
    parts[i] = (Literal){literal->term.node->operands[i], literal->is_negated};
  return (literal->term.node->op == TERM_AND) != literal->is_negated ? TERM_AND : TERM_OR;
}

Literals literal_flatten(Arena *arena, Literal literal, TermOp op) {
  Literals found = {0}, pending = {0};
  Map seen = {0};
  vec_push(arena, &pending, literal);
  while (pending.count) {
    Literal top = vec_pop(&pending), parts[2];
    bool goes_on = literal_split(&top, parts) == op;
    if (!term_is_constant(top.term) &&
        map_slot_number(arena, &seen, 2 * (uint64_t)top.term.node->id + top.is_negated)->number++)
      continue;
    for (unsigned i = 2; goes_on && i-- > 0;)
      vec_push(arena, &pending, parts[i]);
    if (!goes_on)
      vec_push(arena, &found, top);
  }
  return found;
}
