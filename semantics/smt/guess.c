#include "semantics/smt/guess.h"

#include "semantics/term/formula.h"

enum { MAX_DEPTH = 200 };

// The guess for one choice. A bit is decided once.
typedef struct Pick {
  Term value;
  Int decided;
} Pick;

static Pick *pick_for(Guess *guess, Term choice) {
  Domain *d = guess->d;
  MapValue *slot = map_slot_number(d->arena, guess->context, choice.node->id);
  if (!slot->pointer) {
    Pick pick = {term_like(d, choice, 0), int_zero(d->arena, choice.width)};
    slot->pointer = arena_copy(d->arena, &pick, sizeof pick);
  }
  return slot->pointer;
}

static Term put_guess(Guess *guess, Term original, const Node *rebuilt) {
  if (rebuilt->op != TERM_VARIABLE)
    return term_make(guess->d, rebuilt);
  Pick *pick = pick_for(guess, original);
  pick->decided = int_all_ones(guess->d->arena, original.width);
  return pick->value;
}

static Guess *new_guess(Domain *d) {
  Guess guess = {
      .d = d, .holding = HOLDS_BEFORE, .replace = put_guess, .context = arena_new(d->arena, Map)};
  return arena_copy(d->arena, &guess, sizeof guess);
}

static bool is_open(Term a) { return term_holds(a) & HOLDS_BEFORE; }

Guess *guess_in_order(Domain *d, bool from_end) {
  Guess *guess = new_guess(d);
  uint32_t count = graph_of(d)->choices.count;
  Term *choices = arena_array(d->arena, Term, count);
  for (uint32_t i = 0; i < count; i++)
    choices[from_end ? count - 1 - i : i] = graph_of(d)->choices.items[i];
  Map next_by_width = {0};
  for (const Term *choice = choices; choice < choices + count; choice++) {
    if (!is_open(*choice))
      continue;
    uint64_t *next = &map_slot_number(d->arena, &next_by_width, choice->width)->number;
    while (*next < count && (is_open(choices[*next]) || choices[*next].width != choice->width))
      ++*next;
    if (*next < count)
      pick_for(guess, *choice)->value = choices[(*next)++];
  }
  return guess;
}

Guess *guess_all_ones(Domain *d) {
  Guess *guess = new_guess(d);
  vec_each (choice, &graph_of(d)->choices)
    if (is_open(*choice))
      pick_for(guess, *choice)->value = term_like(d, *choice, -1);
  return guess;
}

Guess *guess_from_model(Domain *d, Model *choices, Model *failure) {
  Guess *guess = new_guess(d);
  Map by_value = {0};
  vec_each (choice, &graph_of(d)->choices) {
    Int value = is_open(*choice) ? int_small(1, 0) : model_value(d, failure, *choice);
    if (!int_is_zero(value))
      map_slot_number(d->arena, &by_value, int_hash(value))->pointer = choice;
  }
  vec_each (choice, &graph_of(d)->choices) {
    if (!is_open(*choice))
      continue;
    Int value = model_value(d, choices, *choice);
    const MapValue *found = map_find_number(&by_value, int_hash(value));
    const Term *same = found ? found->pointer : NULL;
    pick_for(guess, *choice)->value =
        same && same->width == value.width && same->width > 1 ? *same : term_from_int(value);
  }
  return guess;
}

// ---- Working back from the results ----

typedef struct Guesser {
  Domain *d;
  Guess *guess;
  Map visited;
  unsigned depth;
} Guesser;

static void want(Guesser *s, Term a, uint32_t low, Term wanted);

static void want_of_choice(Guesser *s, Term choice, uint32_t low, Term wanted) {
  Arena *arena = s->d->arena;
  Pick *pick = pick_for(s->guess, choice);
  Int bits = int_bit_range(arena, choice.width, low, low + wanted.width);
  if (!int_intersects(bits, pick->decided)) {
    pick->decided = int_or(arena, pick->decided, bits);
    pick->value = term_insert(s->d, pick->value, wanted, low);
  }
}

// If both are the same operation on like operands, matches them operand by operand.
static bool want_alike(Guesser *s, const Node *node, Term wanted) {
  const Node *other = term_as(wanted, node->op);
  if (!other || other->width != node->width || other->detail != node->detail)
    return false;
  const Term *x = node->operands;
  if (node->op == TERM_ITE && is_open(x[0]) && x[0].node->op != other->operands[0].node->op)
    return false;
  Term y[NODE_MAX_OPERANDS];
  memcpy(y, other->operands, sizeof y);
  bool commutes = node->op <= TERM_LAST_COMMUTATIVE || node->op == TERM_FLOAT;
  if (commutes && node->operand_count > 1 &&
      (term_identical(x[0], y[1]) || term_identical(x[1], y[0])))
    SWAP(y[0], y[1]);
  bool invertible =
      node->op == TERM_ADD || node->op == TERM_SUB || node->op == TERM_XOR || node->op == TERM_ITE;
  for (unsigned i = 0; i < node->operand_count; i++)
    if (x[i].width != y[i].width || (invertible && !is_open(x[i]) && !term_identical(x[i], y[i])))
      return false;
  for (unsigned i = 0; i < node->operand_count; i++)
    want(s, x[i], 0, y[i]);
  return true;
}

// Settles one operand of a sum, difference or xor, and solves for the other.
static void want_by_inverse(Guesser *s, const Node *node, uint32_t low, Term wanted) {
  Domain *d = s->d;
  unsigned open = !is_open(node->operands[0]) || term_as(node->operands[1], TERM_VARIABLE);
  open = is_open(node->operands[open]) ? open : !open;
  Term rest = term_extract(d, graph_rewrite(s->guess, node->operands[!open]), low, wanted.width);
  if (node->op == TERM_XOR)
    wanted = term_xor(d, wanted, rest);
  else if (node->op == TERM_ADD)
    wanted = term_sub(d, wanted, rest);
  else
    wanted = open ? term_sub(d, rest, wanted) : term_add(d, wanted, rest);
  want(s, node->operands[open], low, wanted);
}

static void want_of_concat(Guesser *s, const Term *x, uint32_t low, Term wanted) {
  uint32_t split = x[1].width;
  uint32_t below = low < split ? MIN(split - low, wanted.width) : 0;
  if (below)
    want(s, x[1], low, term_extract(s->d, wanted, 0, below));
  if (below < wanted.width)
    want(s, x[0], low + below - split, term_extract(s->d, wanted, below, wanted.width - below));
}

static void want_of_operands(Guesser *s, const Node *node, uint32_t low, Term wanted) {
  Domain *d = s->d;
  const Term *x = node->operands;
  switch (node->op) {
  case TERM_ADD:
  case TERM_SUB:
  case TERM_XOR: want_by_inverse(s, node, low, wanted); break;
  case TERM_AND:
  case TERM_OR:
  case TERM_ANY_NAN:
    want(s, x[1], low, wanted);
    want(s, x[0], low, wanted);
    break;
  case TERM_CONCAT: want_of_concat(s, x, low, wanted); break;
  case TERM_EXTRACT: want(s, x[0], low + node->detail, wanted); break;
  case TERM_SEXT:
    if (low < x[0].width)
      want(s, x[0], low, term_extract(d, wanted, 0, MIN(wanted.width, x[0].width - low)));
    break;
  case TERM_ITE:
    want(s, x[2], low, wanted);
    want(s, x[1], low, wanted);
    if (is_open(x[0]))
      want(s, x[0], 0,
           term_eq(d, term_extract(d, graph_rewrite(s->guess, x[1]), low, wanted.width), wanted));
    break;
  default: break;
  }
}

// Tries to make the bits of `a` from `low` up equal `wanted`.
static void want(Guesser *s, Term a, uint32_t low, Term wanted) {
  if (!is_open(a) || s->depth == MAX_DEPTH)
    return;
  uint64_t key = hash_combine(hash_pair(a.node->id, low), wanted.width);
  if (map_slot_number(s->d->arena, &s->visited, key)->number++)
    return;
  s->depth++;
  if (a.node->op == TERM_VARIABLE && !(a.node->holds & HOLDS_DOUBT))
    want_of_choice(s, a, low, wanted);
  else if (a.node->op != TERM_VARIABLE && !want_alike(s, a.node, wanted))
    want_of_operands(s, a.node, low, wanted);
  s->depth--;
}

// The choice, if the node only picks between a variable and something else, as a read of an input
// that is partly undef does.
static const Term *read_in(const Node *node) {
  const Term *x = node->operands;
  bool is_read = node->op == TERM_ITE && term_as(x[0], TERM_VARIABLE) && term_holds_undef(x[0]) &&
                 term_as(x[1], TERM_VARIABLE) && !(term_holds(x[1]) & HOLDS_CHOICE);
  return is_read ? x : NULL;
}

// Makes all reads of the old code see what one read of the new code sees.
static void follow_read(Guesser *s, const Claim *claim, uint32_t number, bool *has_more) {
  Arena *arena = s->d->arena;
  Formula formula = {0};
  Map reads = {0}; // by the variable's id: the Terms that the new code chooses by
  vec_each (pair, &claim->pairs) {
    formula_add(arena, &formula, pair->after.bits);
    formula_add(arena, &formula, pair->after.poison);
  }
  formula_add(arena, &formula, claim_fails(s->d, claim, FAILURE_NONE));
  for (unsigned of_old = 0; of_old < 2; of_old++)
    vec_each (subterm, &formula.nodes) {
      const Term *x = read_in(subterm->term.node);
      if (!x || is_open(x[0]) != of_old)
        continue;
      MapValue *slot = map_slot_number(arena, &reads, x[1].node->id);
      Terms *new = slot->pointer = slot->pointer ? slot->pointer : arena_new(arena, Terms);
      if (!of_old)
        vec_push(arena, new, x[0]);
      else
        want_of_choice(s, x[0], 0,
                       new->count ? new->items[MIN(number, new->count - 1)] : term_bool(false));
      *has_more |= new->count > number + 1;
    }
}

Guess *guess_from_results(Domain *d, const Claim *claim, uint32_t number, bool *has_more) {
  Guesser search = {.d = d, .guess = new_guess(d)};
  unsigned holds = 0;
  vec_each (pair, &claim->pairs)
    holds |= term_holds(pair->after.bits) | term_holds(pair->after.poison);
  *has_more = false;
  if ((holds | term_holds(claim->after_undefined)) & HOLDS_UNDEF)
    follow_read(&search, claim, number, has_more);
  vec_each (pair, &claim->pairs)
    if (!is_open(pair->after.bits))
      want(&search, pair->before.bits, 0, pair->after.bits);
  return search.guess;
}

Term guess_depends_on(Domain *d, const Claim *claim) {
  Formula formula = {0};
  vec_each (pair, &claim->pairs)
    if (is_open(pair->before.bits))
      formula_add(d->arena, &formula, pair->after.bits);
  vec_each (subterm, &formula.nodes) {
    const Term *x = subterm->term.node->operands;
    if (term_as(subterm->term, TERM_ITE) && term_as(x[0], TERM_VARIABLE) &&
        term_holds(x[0]) == HOLDS_VARIABLE && term_holds(x[1]) & term_holds(x[2]) & HOLDS_CHOICE)
      return x[0];
  }
  return (Term){0};
}
