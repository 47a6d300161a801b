// Finds, for a value of BEFORE, one of AFTER that is equal to it, or is in its low bits. The
// candidates are the register with the same number, and those that agree with it on sample inputs.
// A candidate counts only once it is proved.
#include "base/random.h"
#include "equiv/induction/proof.h"
#include "semantics/interpreter/execute.h"

enum {
  SMALL_SAMPLES = 3, // the first, in which little overflows
  SAMPLE_COUNT = 7,
  SMALL_LIMIT = 29,
  MOST_LOOKED_AT = 12,
  MOST_TRIED = 2,
  MOST_LOOKED_AHEAD = 24,
  MOST_TRIED_AHEAD = 6,
  MOST_FROZEN_TRIED = 24,
  MOST_LINKED = 4,
};

static const uint32_t INDEXED_WIDTHS[] = {8, 16, 32, 64};

static const Persistence FOR_A_PART = TRY_SOLVER | WITHOUT_CHOICES;

typedef struct Entry {
  const Offer *offer;
  const struct Entry *next;
} Entry;

// ---- Samples ----

static Term *sample_leaf(Proof *p, uint64_t seed, uint32_t width) {
  Term *samples = arena_array(p->d.arena, Term, SAMPLE_COUNT);
  Random random = {seed};
  for (unsigned i = 0; i < SAMPLE_COUNT; i++)
    samples[i] =
        i < SMALL_SAMPLES
            ? term_u64(&p->d, width, width > 1 ? 2 + random_below(&random, SMALL_LIMIT) : 0)
            : term_from_int(int_random(p->d.arena, width, &random));
  return samples;
}

void values_sample_as_high_byte(Proof *p, Term variable) {
  note_of(p, variable)->is_high_byte = true;
}

static Term sample_of(Proof *p, Term term, unsigned number) {
  return term_is_constant(term) ? term : note_of(p, term)->samples[number];
}

static Term *sample_node(Proof *p, Term term) {
  if (term.node->op == TERM_VARIABLE) {
    Term *samples = sample_leaf(p, term_hash(term), term.width);
    for (unsigned i = 0; note_of(p, term)->is_high_byte && i < SMALL_SAMPLES; i++)
      samples[i].word = 0;
    return samples;
  }
  Domain constants = {.arena = p->d.arena};
  Term *samples = arena_array(p->d.arena, Term, SAMPLE_COUNT);
  for (unsigned k = 0; k < SAMPLE_COUNT; k++) {
    Node node = *term.node;
    for (unsigned i = 0; i < node.operand_count; i++)
      node.operands[i] = sample_of(p, node.operands[i], k);
    samples[k] =
        node.op == TERM_APPLY
            ? sample_leaf(p, hash_pair(node.detail, term_hash(*node.operands)), term.width)[k]
            : term_make(&constants, &node);
  }
  return samples;
}

static bool is_sampled(Proof *p, Term term) {
  return term_is_constant(term) || note_of(p, term)->samples;
}

static void sample(Proof *p, Term term) {
  Terms *pending = &p->unsampled;
  if (!is_sampled(p, term))
    vec_push(p->d.arena, pending, term);
  while (pending->count) {
    Term top = vec_last(pending);
    uint32_t depth = pending->count;
    for (unsigned i = 0; i < top.node->operand_count && pending->count == depth; i++)
      if (!is_sampled(p, top.node->operands[i]))
        vec_push(p->d.arena, pending, top.node->operands[i]);
    if (pending->count > depth)
      continue;
    Term *samples = sample_node(p, top);
    note_of(p, top)->samples = samples;
    pending->count--;
  }
}

static uint64_t sampled_word(Proof *p, Term term, unsigned number, uint32_t width) {
  return int_limb(term_int(sample_of(p, term, number)), 0) & word_mask(MIN(width, INT_WORD_BITS));
}

static uint64_t sample_key(Proof *p, Term term, uint32_t width, unsigned count) {
  uint64_t key = hash_pair(width, count);
  for (unsigned i = 0; i < count; i++)
    key = hash_combine(key, sampled_word(p, term, i, width));
  return key;
}

// Truth values and bits that are nearly always zero look like too many others.
static bool is_telling(Proof *p, Term term, uint32_t width, unsigned count) {
  uint64_t first = sampled_word(p, term, 0, width), all = first;
  bool varies = false;
  for (unsigned i = 1; i < count; i++) {
    varies |= sampled_word(p, term, i, width) != first;
    all |= sampled_word(p, term, i, width);
  }
  return varies && all > 1;
}

static bool agree_on_samples(Proof *p, Term a, Term b, unsigned count) {
  sample(p, a);
  sample(p, b);
  return sample_key(p, a, a.width, count) == sample_key(p, b, a.width, count);
}

bool values_differ_by_constant(Proof *p, Term a, Term b, Term *difference) {
  sample(p, a);
  sample(p, b);
  *difference = term_sub(&p->d, sample_of(p, a, 0), sample_of(p, b, 0));
  for (unsigned i = 1; i < SMALL_SAMPLES; i++)
    if (!term_identical(*difference, term_sub(&p->d, sample_of(p, a, i), sample_of(p, b, i))))
      return false;
  return true;
}

// ---- AFTER's values ----

void values_offer(Proof *p, Reg reg) {
  Value value = p->sides[AFTER].m.path.vregs[reg_virtual_index(reg)];
  for (uint32_t i = 0; value.lanes && i < value_lane_count(value); i++) {
    Lane lane = value.lanes[i];
    Note *note = term_is_constant(lane.bits) ? NULL : note_of(p, lane.bits);
    if (!note || (note->offers && is_in_scope(p, note->offers->region) &&
                  term_identical(note->offers->lane.poison, lane.poison)))
      continue;
    Offer *offer = arena_new(p->d.arena, Offer);
    *offer = (Offer){lane, p->region, .number = p->offers.count, .next = note->offers};
    note->offers = offer;
    vec_push(p->d.arena, &p->offers, offer);
    if (term_is_false(lane.poison) && term_holds(lane.bits) & HOLDS_NAMED_CHOICE)
      vec_push(p->d.arena, &p->frozen, offer);
  }
}

static void enter(Proof *p, const Offer *offer, uint32_t width, unsigned count) {
  if (!is_telling(p, offer->lane.bits, width, count))
    return;
  MapValue *slot =
      map_slot_number(p->d.arena, &p->by_samples, sample_key(p, offer->lane.bits, width, count));
  slot->constant = arena_copy(p->d.arena, &(Entry){offer, slot->constant}, sizeof(Entry));
}

// The earliest in a region is found first: a later one only extends or copies it.
static void index_offers(Proof *p) {
  for (uint32_t k = p->offers.count; k-- > p->indexed_offers;) {
    const Offer *offer = p->offers.items[k];
    sample(p, offer->lane.bits);
    for (size_t i = 0; i < COUNT_OF(INDEXED_WIDTHS) && INDEXED_WIDTHS[i] <= offer->lane.bits.width;
         i++) {
      enter(p, offer, INDEXED_WIDTHS[i], SAMPLE_COUNT);
      enter(p, offer, INDEXED_WIDTHS[i], SMALL_SAMPLES);
    }
  }
  p->indexed_offers = p->offers.count;
}

// ---- Matching ----

// BEFORE's poison is the same with AFTER's added, and a later step then sees at once that it has
// it.
static void link_poison(Proof *p, Lane *before, Term after) {
  before->poison = term_or(&p->d, before->poison, after);
}

static void move_past(Proof *p, Term bits) {
  const Offer *offer = term_is_constant(bits) ? NULL : note_of(p, bits)->offers;
  if (offer && offer->region == p->region)
    p->expected_offer = offer->number + 1;
}

static void link_plainly(Proof *p, Lane *before) {
  const Offer *offer = note_of(p, before->bits)->offers;
  for (unsigned i = 0; offer && i < MOST_LINKED; i++, offer = offer->next)
    if (is_in_scope(p, offer->region) && facts_imply(p, offer->lane.poison, before->poison))
      link_poison(p, before, offer->lane.poison);
}

// The lanes of a value may share a choice, so one can be made only for all of them at once.
static bool try_lanes(Proof *p, Lane *before, const Lane *wide, uint32_t count, Persistence how) {
  if (wide->bits.width < before->bits.width)
    return false;
  Lane *after = arena_array(p->d.arena, Lane, count);
  bool is_likely = true;
  for (uint32_t i = 0; i < count; i++) {
    after[i] = (Lane){term_extract(&p->d, wide[i].bits, 0, before->bits.width), wide[i].poison};
    is_likely &= term_identical(before[i].bits, after[i].bits) ||
                 agree_on_samples(p, before[i].bits, after[i].bits, SAMPLE_COUNT);
  }
  if (query_bits(p, before, after, count, is_likely ? how : how & WITHOUT_CHOICES).failure)
    return false;
  for (uint32_t i = 0; i < count; i++) {
    before[i].bits = after[i].bits;
    if (!query_implies(p, after[i].poison, before[i].poison, TRY_QUICKLY).failure)
      link_poison(p, &before[i], after[i].poison);
  }
  move_past(p, wide[count - 1].bits);
  return true;
}

static bool try_lookalikes(Proof *p, Lane *before, unsigned count, Persistence how) {
  uint32_t width = 0;
  for (size_t i = 0; i < COUNT_OF(INDEXED_WIDTHS); i++)
    width = INDEXED_WIDTHS[i] <= before->bits.width ? INDEXED_WIDTHS[i] : width;
  if (!width || !is_telling(p, before->bits, width, count))
    return false;
  const MapValue *found =
      map_find_number(&p->by_samples, sample_key(p, before->bits, width, count));
  const Entry *entry = found ? found->constant : NULL;
  for (unsigned seen = 0, tried = 0; entry && seen < MOST_LOOKED_AT && tried < MOST_TRIED;
       seen++, entry = entry->next) {
    Lane after = entry->offer->lane;
    if (!is_in_scope(p, entry->offer->region) || after.bits.width < before->bits.width ||
        agree_on_samples(p, before->bits, after.bits, SAMPLE_COUNT) != (count == SAMPLE_COUNT))
      continue;
    tried++;
    if (try_lanes(p, before, &after, 1, how))
      return true;
  }
  return false;
}

// Passes keep the order of most instructions. That finds a value whose samples tell nothing.
static bool try_next_offers(Proof *p, Lane *before, Persistence how) {
  uint32_t end = MIN(p->expected_offer + MOST_LOOKED_AHEAD, p->offers.count);
  for (uint32_t i = p->expected_offer, tried = 0; i < end && tried < MOST_TRIED_AHEAD; i++) {
    const Offer *offer = p->offers.items[i];
    if (offer->region != p->region || offer->lane.bits.width < before->bits.width ||
        !agree_on_samples(p, before->bits, offer->lane.bits, SAMPLE_COUNT))
      continue;
    tried++;
    if (try_lanes(p, before, &offer->lane, 1, how & WITHOUT_CHOICES))
      return true;
  }
  return false;
}

static bool search(Proof *p, Lane *before, Persistence how) {
  index_offers(p);
  sample(p, before->bits);
  if (try_next_offers(p, before, how) || try_lookalikes(p, before, SAMPLE_COUNT, how) ||
      try_lookalikes(p, before, SMALL_SAMPLES, how))
    return true;
  // A legalizer splits what is wider than the target's registers.
  uint32_t half = before->bits.width / 2;
  if (before->bits.width % 2 || half < target_pointer_bits(p->environment.function->target, 0))
    return false;
  Lane low = {term_extract(&p->d, before->bits, 0, half), before->poison};
  Lane high = {term_extract(&p->d, before->bits, half, half), before->poison};
  bool has_low = term_is_constant(low.bits) || search(p, &low, FOR_A_PART);
  bool has_high = term_is_constant(high.bits) || search(p, &high, FOR_A_PART);
  if (has_low || has_high)
    *before =
        (Lane){term_concat(&p->d, high.bits, low.bits), term_or(&p->d, low.poison, high.poison)};
  return has_low && has_high;
}

// The value of AFTER's register with the same number, in the lanes of BEFORE's; or one without
// lanes.
static Value namesake_of(Proof *p, Reg reg, Type type) {
  const Side *after = &p->sides[AFTER];
  Reg namesake = p->namesakes[reg_virtual_index(reg)];
  const Instr *def = namesake ? function_def(after->m.function, namesake) : NULL;
  Value value = def && is_in_scope(p, after->region_of[def->block->number])
                    ? after->m.path.vregs[reg_virtual_index(namesake)]
                    : (Value){0};
  if (!value.lanes || value_lane_count(value) == type_lane_count(type))
    return value;
  return type_bits(value.type) < type_bits(type)
             ? (Value){0}
             : value_convert(&p->d, value, type, after->m.big_endian);
}

static bool match_lane(Proof *p, Lane *lane, Persistence how) {
  if (term_is_constant(lane->bits))
    return false;
  if (note_of(p, lane->bits)->offers) {
    link_plainly(p, lane);
    move_past(p, lane->bits);
    return true;
  }
  // To take a mere lookalike for undef would give up the choice that the real one needs.
  return !(term_holds(lane->bits) & HOLDS_FREE_UNDEF) && search(p, lane, how);
}

static bool is_offered(Proof *p, Term bits) {
  return term_is_constant(bits) || note_of(p, bits)->offers;
}

// A pass may widen a G_FREEZE or move it to an operand, and the samples do not tell what it gives.
static bool match_frozen(Proof *p, Lane *lane) {
  if (is_offered(p, lane->bits))
    return false;
  unsigned tried = 0;
  for (unsigned again = 0; again < 2; again++)
    vec_each (each, &p->frozen) {
      Offer *offer = *each;
      if (offer->is_taken != again || offer->lane.bits.width < lane->bits.width ||
          ++tried > MOST_FROZEN_TRIED)
        continue;
      if (try_lanes(p, lane, &offer->lane, 1, TRY_SOLVER)) {
        offer->is_taken = true;
        return true;
      }
    }
  return false;
}

void values_match(Proof *p, Reg reg) {
  Value *value = &p->sides[BEFORE].m.path.vregs[reg_virtual_index(reg)];
  if (!value->lanes)
    return;
  uint32_t count = value_lane_count(*value);
  Value namesake = namesake_of(p, reg, value->type);
  value->lanes = arena_copy(p->d.arena, value->lanes, count * sizeof(Lane));
  uint8_t *agreement = &p->agreements[reg_virtual_index(reg)];
  *agreement = AGREEMENT_FOUND;
  if (namesake.lanes && try_lanes(p, value->lanes, namesake.lanes, count, TRY_SOLVER))
    return;
  if (p->side->instr->opcode == G_FREEZE && p->own_choices.count) {
    if (count == 1 && match_frozen(p, value->lanes))
      return;
    // With none to follow, as after instruction selection, poison becomes the bits that it has.
    Value operand = interpreter_read(&p->side->m, &p->side->instr->operands[1]);
    for (uint32_t i = 0; i < count; i++)
      if (!is_offered(p, value->lanes[i].bits))
        value->lanes[i].bits = operand.lanes[i].bits;
  }
  for (uint32_t i = 0; i < count; i++)
    if (!match_lane(p, &value->lanes[i], count == 1 ? TRY_SOLVER : FOR_A_PART))
      *agreement = AGREEMENT_UNKNOWN;
  if (!namesake.lanes || namesake.type.bits < value->type.bits)
    return;
  *agreement = AGREEMENT_MISSED;
  // A selector may compute only the low half, if no more is used.
  Lane *lane = value->lanes;
  Lane low = {term_extract(&p->d, lane->bits, 0, (lane->bits.width + 1) / 2), lane->poison};
  if (count == 1 && p->sides[AFTER].m.function->selected &&
      try_lanes(p, &low, namesake.lanes, 1, FOR_A_PART))
    *lane = (Lane){term_insert(&p->d, lane->bits, low.bits, 0), low.poison};
}

static uint64_t name_of(const Function *function, uint32_t index) {
  Str name = function->vregs.items[index].name;
  return name.size ? str_hash(name) : function_reg_number(function, reg_virtual(index));
}

void values_start(Proof *p) {
  const Function *before = p->sides[BEFORE].m.function, *after = p->sides[AFTER].m.function;
  Map by_name = {0};
  for (uint32_t i = 0; i < after->vregs.count; i++)
    if (after->vregs.items[i].defs)
      map_slot_number(p->d.arena, &by_name, name_of(after, i))->number = reg_virtual(i);
  p->namesakes = arena_array(p->d.arena, Reg, before->vregs.count);
  p->agreements = arena_array(p->d.arena, uint8_t, before->vregs.count);
  for (uint32_t i = 0; i < before->vregs.count; i++) {
    const MapValue *found = map_find_number(&by_name, name_of(before, i));
    p->namesakes[i] = found ? found->number : REG_NONE;
  }
}
