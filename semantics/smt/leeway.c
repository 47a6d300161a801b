// Pairs each under-specified result of the new code with one of the old, by comparing their values
// on one input. A bad guess only loses a proof, since the formula still requires them to be equal.
#include "semantics/smt/leeway.h"

#include "base/random.h"

static bool is_old(const LeewayUse *use) { return term_holds(use->variable) & HOLDS_BEFORE; }

bool leeway_is_in_new_code(Domain *d) { return vec_any(use, &graph_of(d)->leeways, !is_old(use)); }

static Term put_sample(Rewriter *rewriter, Term original, const Node *rebuilt) {
  Domain *d = rewriter->d;
  bool is_application = rebuilt->op == TERM_APPLY;
  if (!is_application && rebuilt->op != TERM_VARIABLE)
    return term_make(d, rebuilt);
  if (!is_application && rebuilt->holds & (HOLDS_CHOICE | HOLDS_DOUBT))
    return term_like(d, original, 0);
  Random random = {is_application
                       ? hash_pair(rebuilt->detail, int_hash(term_int(rebuilt->operands[0])))
                       : rebuilt->id};
  return term_from_int(int_random(d->arena, original.width, &random));
}

static uint64_t likeness(Rewriter *sample, const LeewayUse *use) {
  Int subject = term_int(graph_rewrite(sample, use->leeway.subject));
  return hash_combine(hash_pair(use->leeway.kind, subject.width), int_hash(subject));
}

static Term put_leeway(Rewriter *rewriter, Term original, const Node *rebuilt) {
  if (rebuilt->op != TERM_VARIABLE)
    return term_make(rewriter->d, rebuilt);
  const MapValue *found = map_find_number(rewriter->context, rebuilt->id);
  return found ? *(const Term *)found->constant : term_like(rewriter->d, original, 0);
}

static void settle(Rewriter *rewriter, const LeewayUse *use, Term value) {
  Arena *arena = rewriter->d->arena;
  map_slot_number(arena, rewriter->context, use->variable.node->id)->pointer =
      arena_copy(arena, &value, sizeof value);
}

static void follow(Rewriter *rewriter, const LeewayUse *old, const LeewayUse *new) {
  Domain *d = rewriter->d;
  const Leeway *a = &old->leeway, *b = &new->leeway;
  if (a->kind != b->kind || a->subject.width != b->subject.width ||
      old->variable.width != new->variable.width)
    return;
  Term is_licensed = term_and(d, term_is_nonzero(d, b->licence),
                              term_is_zero(d, term_and_not(d, b->licence, a->licence)));
  Term is_same =
      term_eq(d, graph_rewrite(rewriter, a->subject), graph_rewrite(rewriter, b->subject));
  settle(rewriter, old,
         term_ite(d, term_and(d, graph_rewrite(rewriter, is_licensed), is_same),
                  graph_rewrite(rewriter, new->variable), term_like(d, old->variable, 0)));
}

// The new code's that look alike. They are taken in order, and the last as often as need be.
typedef struct Alike {
  VEC(const LeewayUse *) uses;
  uint32_t next;
} Alike;

Rewriter *leeway_as_inputs(Domain *d) {
  Rewriter *rewriter = arena_new(d->arena, Rewriter);
  *rewriter = (Rewriter){
      .d = d, .holding = HOLDS_DOUBT, .replace = put_leeway, .context = arena_new(d->arena, Map)};
  Rewriter sample = {.d = d, .holding = HOLDS_VARIABLE, .replace = put_sample};
  Map by_likeness = {0};
  vec_each (use, &graph_of(d)->leeways) {
    if (is_old(use))
      continue;
    settle(rewriter, use, term_variable(d, use->variable.width));
    MapValue *slot = map_slot_number(d->arena, &by_likeness, likeness(&sample, use));
    Alike *alike = slot->pointer = slot->pointer ? slot->pointer : arena_new(d->arena, Alike);
    vec_push(d->arena, &alike->uses, use);
  }
  vec_each (use, &graph_of(d)->leeways) {
    const MapValue *slot =
        is_old(use) ? map_find_number(&by_likeness, likeness(&sample, use)) : NULL;
    if (!slot)
      continue;
    Alike *alike = slot->pointer;
    follow(rewriter, use, alike->uses.items[alike->next]);
    alike->next += alike->next + 1 < alike->uses.count;
  }
  return rewriter;
}
