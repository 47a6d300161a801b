#include "semantics/smt/claim_parts.h"

#include "semantics/term/formula.h"

enum { MOST_UNITS = 64, MOST_DEPTH = 2000 };

typedef uint64_t Units; // a set

// A unit is a pair, or one cause of undefined behaviour in the new code. If there are too many,
// each takes several.
typedef struct Splitter {
  Domain *d;
  Arena arena;
  Formula formula;
  Literals hazards;
  Units *readers; // by place: the units that depend on it
  Units part;
  bool *is_foreign; // by place: it has a variable that only other parts have
  Term *loosened;   // by place and polarity
} Splitter;

static Units unit_of(uint32_t index) { return (Units)1 << index % MOST_UNITS; }

static void note_reader(Splitter *s, Term term, uint32_t unit) {
  int32_t place = formula_add(&s->arena, &s->formula, term);
  if (place >= 0 && s->readers)
    s->readers[place] |= unit_of(unit);
}

static void note_readers(Splitter *s, const Claim *claim) {
  uint32_t unit = 0;
  vec_each (pair, &claim->pairs) {
    Term terms[] = {pair->when, pair->before.bits, pair->before.poison, pair->after.bits,
                    pair->after.poison};
    for (size_t i = 0; i < COUNT_OF(terms); i++)
      note_reader(s, terms[i], unit);
    unit++;
  }
  vec_each (hazard, &s->hazards)
    note_reader(s, hazard->term, unit++);
}

static void spread_readers(Splitter *s) {
  for (uint32_t place = s->formula.nodes.count; place-- > 0;)
    for (unsigned i = 0; i < NODE_MAX_OPERANDS; i++)
      if (s->formula.nodes.items[place].operands[i] >= 0)
        s->readers[s->formula.nodes.items[place].operands[i]] |= s->readers[place];
}

// The old code makes each choice once, so the units that share one stay together.
static Units with_shared_choices(const Splitter *s, Units part) {
  for (Units old = 0; old != part;) {
    old = part;
    for (int32_t place = 0; place < (int32_t)s->formula.nodes.count; place++) {
      const Node *node = formula_node(&s->formula, place);
      if (node->op == TERM_VARIABLE && node->holds & HOLDS_BEFORE && s->readers[place] & part)
        part |= s->readers[place];
    }
  }
  return part;
}

static void mark_foreign(Splitter *s) {
  for (uint32_t place = 0; place < s->formula.nodes.count; place++) {
    const Subterm *subterm = &s->formula.nodes.items[place];
    bool is_foreign = term_as(subterm->term, TERM_VARIABLE) && s->readers[place] &&
                      !(s->readers[place] & s->part);
    for (unsigned i = 0; i < NODE_MAX_OPERANDS; i++)
      is_foreign |= subterm->operands[i] >= 0 && s->is_foreign[subterm->operands[i]];
    s->is_foreign[place] = is_foreign;
  }
  memset(s->loosened, 0, 2 * sizeof(Term) * s->formula.nodes.count);
}

// A truth that the literal implies, and that has nothing foreign.
static Term loosen(Splitter *s, Literal literal, unsigned depth) {
  Literal parts[2];
  TermOp op = literal_split(&literal, parts);
  int32_t place = formula_place(&s->formula, literal.term);
  if (place < 0 || !s->is_foreign[place])
    return literal_term(s->d, literal);
  if (op == TERM_VARIABLE || depth == MOST_DEPTH)
    return term_bool(true);
  Term *result = &s->loosened[2 * place + literal.is_negated];
  if (!result->width) {
    Term left = loosen(s, parts[0], depth + 1);
    *result = term_binary(s->d, op, left, loosen(s, parts[1], depth + 1));
  }
  return *result;
}

static ClaimPart make_part(Splitter *s, const Claim *whole) {
  Domain *d = s->d;
  ClaimPart part = {.claim = {whole->assumed, whole->before_undefined, term_bool(false), {0}}};
  uint32_t unit = 0;
  vec_each (pair, &whole->pairs)
    if (unit_of(unit++) & s->part)
      vec_push(d->arena, &part.claim.pairs, *pair);
  vec_each (hazard, &s->hazards)
    if (unit_of(unit++) & s->part)
      part.claim.after_undefined = term_or(d, part.claim.after_undefined, literal_term(d, *hazard));
  mark_foreign(s);
  part.loose = part.claim;
  part.loose.assumed = loosen(s, (Literal){whole->assumed, false}, 0);
  part.loose.before_undefined = term_not(d, loosen(s, (Literal){whole->before_undefined, true}, 0));
  return part;
}

static void make_room(Splitter *s) {
  s->readers = arena_array(&s->arena, Units, s->formula.nodes.count);
  s->is_foreign = arena_array(&s->arena, bool, s->formula.nodes.count);
  s->loosened = arena_array(&s->arena, Term, 2 * s->formula.nodes.count);
}

Term loosen_to(Domain *d, Term goal, Term core) {
  Splitter s = {.d = d, .part = unit_of(0)};
  formula_add(&s.arena, &s.formula, core);
  uint32_t own = s.formula.nodes.count;
  formula_add(&s.arena, &s.formula, goal);
  make_room(&s);
  for (uint32_t place = 0; place < s.formula.nodes.count; place++)
    s.readers[place] = unit_of(place >= own);
  mark_foreign(&s);
  goal = loosen(&s, (Literal){goal, false}, 0);
  arena_free(&s.arena);
  return goal;
}

ClaimParts claim_parts(Domain *d, const Claim *claim) {
  Splitter s = {.d = d};
  if (!term_is_false(term_and_not(d, claim->after_undefined, claim->before_undefined)))
    s.hazards = literal_flatten(&s.arena, (Literal){claim->after_undefined, false}, TERM_OR);
  note_readers(&s, claim);
  formula_add(&s.arena, &s.formula, claim->assumed);
  formula_add(&s.arena, &s.formula, claim->before_undefined);
  make_room(&s);
  note_readers(&s, claim);
  spread_readers(&s);
  ClaimParts parts = {0};
  Units left = word_mask(MIN(claim->pairs.count + s.hazards.count, MOST_UNITS));
  for (; left; left &= ~s.part) {
    s.part = with_shared_choices(&s, left & -left);
    vec_push(d->arena, &parts, make_part(&s, claim));
  }
  arena_free(&s.arena);
  return parts;
}
