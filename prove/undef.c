#include "prove/undef.h"

#include "semantics/term/formula.h"

static Lane one_of(Domain *d, Lane first, const Term *others, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    first.bits = term_ite(d, term_undef(d, 1), others[i], first.bits);
  return first;
}

void path_define_input(Path *path, uint32_t number, Value defined) {
  Domain *d = &path->domain;
  Reg input = path->inputs.items[number];
  bool is_wholly = path->undef.wholly == number + 1;
  uint32_t extra = path->undef.rereads.counts[number % MOST_INPUTS];
  Side *sides[] = {&path->before, &path->after};
  Value values[] = {value_new(d, defined.type), value_new(d, defined.type)};
  for (uint32_t lane = 0; lane < value_lane_count(defined); lane++) {
    Term others[MOST_REREADS];
    for (uint32_t i = 0; i < extra; i++)
      others[i] = term_variable(d, defined.type.bits);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
      d->is_before = sides[i] == &path->before;
      values[i].lanes[lane] = is_wholly ? lane_of(term_undef(d, defined.type.bits))
                                        : one_of(d, defined.lanes[lane], others, extra);
    }
  }
  for (size_t i = 0; i < COUNT_OF(sides); i++) {
    sides[i]->values[reg_virtual_index(input)] = values[i];
    sides[i]->inputs[reg_virtual_index(input)] = input_bit(number);
  }
  if (is_wholly)
    path->undef_input = input;
}

void path_note_rereads(Path *path, uint64_t inputs) {
  for (uint32_t i = 0; i < MOST_INPUTS; i++)
    path->rereads.counts[i] += inputs >> i & 1 && path->rereads.counts[i] < MOST_REREADS;
}

static Term put_choice(Rewriter *rewriter, Term original, const Node *rebuilt) {
  return rebuilt->op == TERM_VARIABLE
             ? term_like(rewriter->d, original, *(bool *)rewriter->context ? -1 : 0)
             : term_make(rewriter->d, rebuilt);
}

Term path_representative(Path *path, Term term, bool with_ones) {
  return graph_rewrite(&(Rewriter){&path->domain, HOLDS_CHOICE, put_choice, .context = &with_ones},
                       term);
}

// Whether all reads of the value agree although it was chosen, as after a freeze.
static bool is_chosen_once(Path *path, Term bits) {
  Domain *d = &path->domain;
  Formula formula = {0};
  formula_add(d->arena, &formula, bits);
  vec_each (subterm, &formula.nodes) {
    const Node *node = subterm->term.node;
    if (node->op == TERM_FROZEN ||
        (node->op == TERM_VARIABLE && (node->holds & (HOLDS_CHOICE | HOLDS_UNDEF)) == HOLDS_CHOICE))
      return true;
  }
  return false;
}

void path_claim_second_reads(Path *path, Claim *claim) {
  Domain *d = &path->domain;
  for (uint32_t i = 0, count = claim->pairs.count; i < count; i++) {
    LanePair pair = claim->pairs.items[i];
    if (!term_holds_undef(pair.after.bits) || !is_chosen_once(path, pair.before.bits))
      continue;
    d->is_before = true;
    term_reuse(d, (Term *)&pair.before, 2);
    d->is_before = false;
    term_reuse(d, (Term *)&pair.after, 2);
    vec_push(d->arena, &claim->pairs, pair);
  }
}
