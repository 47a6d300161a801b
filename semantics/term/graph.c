#include "semantics/term/graph.h"

Graph *graph_of(Domain *d) {
  if (!d->graph)
    d->graph = arena_new(d->arena, Graph);
  return d->graph;
}

bool term_identical(Term a, Term b) {
  if (a.width != b.width || a.kind != b.kind || a.kind == TERM_PARTIAL)
    return false;
  return a.kind == TERM_WIDE ? int_eq(term_int(a), term_int(b)) : a.word == b.word;
}

uint64_t term_hash(Term a) {
  return term_is_constant(a) ? hash_pair(a.width, int_hash(term_int(a))) : hash_pair(0, a.node->id);
}

static uint64_t hash_content(const Node *content) {
  uint64_t hash = hash_combine(hash_pair(content->op, content->width), content->detail);
  for (unsigned i = 0; i < content->operand_count; i++) {
    Term operand = content->operands[i];
    hash = hash_combine(hash,
                        term_is_constant(operand) ? int_hash(term_int(operand)) : operand.node->id);
  }
  return hash;
}

static bool same_content(const Node *a, const Node *b) {
  if (a->op != b->op || a->width != b->width || a->detail != b->detail)
    return false;
  for (unsigned i = 0; i < a->operand_count; i++)
    if (!term_identical(a->operands[i], b->operands[i]))
      return false;
  return true;
}

static unsigned holdings(const Node *content) {
  unsigned holds = 0;
  for (unsigned i = 0; i < content->operand_count; i++)
    holds |= term_holds(content->operands[i]);
  switch (content->op) {
  case TERM_SHL:
  case TERM_LSHR:
  case TERM_ASHR: return holds | HOLDS_SHIFT;
  case TERM_FLOAT: return holds | HOLDS_FLOAT;
  case TERM_FROZEN: return (holds & ~HOLDS_UNDEF) | HOLDS_FROZEN;
  case TERM_APPLY: return (holds & ~HOLDS_PLACE) | HOLDS_VARIABLE | HOLDS_APPLICATION;
  case TERM_ITE:
    return (holds & ~HOLDS_PLACE) | term_holds(content->operands[1]) |
           term_holds(content->operands[2]);
  case TERM_EQ:
  case TERM_ULT: return holds & ~HOLDS_PLACE;
  default: return node_is_product(content) ? holds | HOLDS_PRODUCT : holds;
  }
}

static Term term_of_node(Node *node) {
  return (Term){.width = node->width, .kind = TERM_SYMBOLIC, .node = node};
}

static Node *add_node(Domain *d, const Node *content, unsigned holds) {
  Node *node = arena_copy(d->arena, content, sizeof *content);
  node->holds = holds;
  node->id = graph_of(d)->node_count++;
  return node;
}

static Node **bucket_of(const Graph *graph, uint32_t hash) {
  return &graph->buckets[hash & (graph->bucket_count - 1)];
}

static void enter(Graph *graph, Node *node) {
  Node **bucket = bucket_of(graph, node->hash);
  node->next_in_bucket = *bucket;
  *bucket = node;
}

static void add_buckets(Arena *arena, Graph *graph) {
  enum { FIRST_COUNT = 64, GROWTH = 8 };
  Node **old = graph->buckets;
  uint32_t old_count = graph->bucket_count;
  graph->bucket_count = old_count ? old_count * GROWTH : FIRST_COUNT;
  graph->buckets = arena_array(arena, Node *, graph->bucket_count);
  for (uint32_t i = 0; i < old_count; i++)
    for (Node *node = old[i], *next; node; node = next) {
      next = node->next_in_bucket;
      enter(graph, node);
    }
}

Term graph_node(Domain *d, const Node *content) {
  Graph *graph = graph_of(d);
  if (graph->node_count >= graph->bucket_count)
    add_buckets(d->arena, graph);
  uint32_t hash = hash_content(content);
  for (Node *node = *bucket_of(graph, hash); node; node = node->next_in_bucket)
    if (node->hash == hash && same_content(node, content))
      return term_of_node(node);
  Node *node = add_node(d, content, holdings(content));
  node->hash = hash;
  enter(graph, node);
  return term_of_node(node);
}

Term graph_variable(Domain *d, uint32_t width, unsigned holds) {
  Node content = {.op = TERM_VARIABLE, .width = width, .detail = d->choice_count};
  return term_of_node(add_node(d, &content, holds | HOLDS_VARIABLE));
}

Term term_variable(Domain *d, uint32_t width) { return graph_variable(d, width, 0); }

static Term choose(Domain *d, uint32_t width, unsigned holds) {
  d->choice_count++;
  if (d->mode == CHOOSE_UNKNOWN)
    return partial_unknown(d, width);
  if (d->mode == CHOOSE_FIXED)
    return term_from_int(int_splat(d->arena, width, int_small(INT_WORD_BITS, d->fill)));
  if (d->chooser)
    return d->chooser->choose(d->chooser, width, holds);
  Term choice = graph_variable(d, width, holds | HOLDS_CHOICE | (d->is_before ? HOLDS_BEFORE : 0));
  vec_push(d->arena, &d->graph->choices, choice);
  return choice;
}

Term term_choose(Domain *d, uint32_t width) {
  return choose(d, width, d->is_on_undef ? HOLDS_UNDEF : 0);
}
Term term_undef(Domain *d, uint32_t width) { return choose(d, width, HOLDS_UNDEF); }

Term term_doubt(Domain *d, uint32_t width) {
  if (d->mode == CHOOSE_UNKNOWN)
    return partial_unknown(d, width);
  if (d->mode == CHOOSE_SYMBOLIC && d->is_before)
    return graph_variable(d, width, HOLDS_DOUBT | HOLDS_BEFORE);
  return term_u64(d, width, 0);
}

Term term_leeway(Domain *d, Leeway leeway, uint32_t width) {
  Term is_licensed = term_is_nonzero(d, leeway.licence);
  Term none = term_u64(d, width, 0);
  if (term_is_false(is_licensed))
    return none;
  if (d->mode != CHOOSE_SYMBOLIC || (leeway.kind == LEEWAY_FLAGS && !d->charges_flags))
    return term_ite(d, is_licensed, term_doubt(d, width), none);
  if (d->chooser) {
    Chooser *chooser = d->chooser;
    uint64_t subject = chooser->subject;
    chooser->subject =
        hash_combine(hash_pair(leeway.kind, term_hash(leeway.licence)), term_hash(leeway.subject));
    Term named = chooser->choose(chooser, width, HOLDS_DOUBT);
    chooser->subject = subject;
    return term_ite(d, is_licensed, named, none);
  }
  Term variable = graph_variable(d, width, HOLDS_DOUBT | (d->is_before ? HOLDS_BEFORE : 0));
  vec_push(d->arena, &d->graph->leeways, (LeewayUse){variable, leeway});
  return term_ite(d, is_licensed, variable, none);
}

Term term_apply(Domain *d, uint64_t function, Term argument, uint32_t width) {
  return graph_node(d, &(Node){.op = TERM_APPLY,
                               .width = width,
                               .detail = function,
                               .operand_count = 1,
                               .operands = {argument}});
}

bool term_holds_undef(Term a) { return term_holds(a) & HOLDS_UNDEF; }

Term term_freeze(Domain *d, Term a) {
  if (!term_holds_undef(a) || d->chooser)
    return a;
  return graph_node(
      d, &(Node){.op = TERM_FROZEN, .width = a.width, .operand_count = 1, .operands = {a}});
}

// False if the term has yet to be rewritten.
static bool find_rewritten(const Rewriter *rewriter, Term term, Term *result) {
  *result = term;
  if (!(term_holds(term) & rewriter->holding))
    return true;
  const MapValue *known = map_find_number(&rewriter->done, term.node->id);
  if (known)
    *result = *(const Term *)known->constant;
  return known;
}

Term graph_rewrite(Rewriter *rewriter, Term term) {
  Arena *arena = rewriter->d->arena;
  Term result;
  if (find_rewritten(rewriter, term, &result))
    return result;
  Terms pending = {0};
  vec_push(arena, &pending, term);
  while (pending.count) {
    uint32_t depth = pending.count;
    Term top = vec_last(&pending);
    if (!find_rewritten(rewriter, top, &result)) {
      Node rebuilt = *top.node;
      for (unsigned i = rebuilt.operand_count; i-- > 0;)
        if (!find_rewritten(rewriter, rebuilt.operands[i], &rebuilt.operands[i]))
          vec_push(arena, &pending, rebuilt.operands[i]);
      if (pending.count > depth)
        continue;
      result = rewriter->replace(rewriter, top, &rebuilt);
      map_slot_number(arena, &rewriter->done, top.node->id)->pointer =
          arena_copy(arena, &result, sizeof result);
    }
    pending.count--;
  }
  return result;
}

static Term keep(Rewriter *rewriter, Term original, const Node *rebuilt) {
  return graph_rebuild(rewriter->d, original, rebuilt);
}

Rewriter graph_substitution(Domain *d) { return (Rewriter){d, HOLDS_VARIABLE, .replace = keep}; }

void graph_set(Rewriter *substitution, Term variable, Term value) {
  Arena *arena = substitution->d->arena;
  map_slot_number(arena, &substitution->done, variable.node->id)->pointer =
      arena_copy(arena, &value, sizeof value);
}

static Term choose_again(Rewriter *rewriter, Term original, const Node *rebuilt) {
  return rebuilt->op == TERM_VARIABLE ? term_undef(rewriter->d, original.width)
                                      : term_make(rewriter->d, rebuilt);
}

void term_reuse(Domain *d, Term *terms, uint32_t count) {
  enum { MOST_NODES = GRAPH_MAX_NODES / 4 }; // each use may double the graph
  Rewriter rewriter = {.d = d, .holding = HOLDS_UNDEF, .replace = choose_again};
  for (uint32_t i = 0; i < count; i++) {
    if (!term_holds_undef(terms[i]) || d->chooser)
      continue;
    d->graph->overflowed |= d->graph->node_count > MOST_NODES;
    if (!d->graph->overflowed)
      terms[i] = graph_rewrite(&rewriter, terms[i]);
  }
}
