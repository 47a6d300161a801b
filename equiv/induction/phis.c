// The invariant at the head of a region. Each of AFTER's phis is a variable of some shape, and each
// of BEFORE's is made of the bits of AFTER's, or else is a variable of its own. The pairing is a
// guess, made on the first edge that arrives and then proved on all.
#include "equiv/induction/proof.h"
#include "semantics/interpreter/execute.h"

enum { MOST_REJECTIONS = 8, MOST_GUESSES = 64 };

typedef VEC(const Instr *) Phis;

// Which of AFTER's phis hold one of BEFORE's.
typedef struct PhiPair {
  uint32_t first, end; // empty if none does
  bool by_lane;        // each lane is in the low bits of one; otherwise all their bits are in a row
  bool is_namesake;
} PhiPair;

typedef struct PhiPairs {
  Phis phis[2];
  PhiPair *pairs; // by BEFORE's phi
} PhiPairs;

static Phis phis_of(Proof *p, const Block *block) {
  Phis phis = {0};
  for (const Instr *phi = block->first; phi && instr_is_phi(phi); phi = phi->next)
    vec_push(p->d.arena, &phis, phi);
  return phis;
}

// ---- Shapes ----

static const uint32_t SHAPE_WIDTHS[] = {1, 8, 16, 32, 64};

// Few widths, so that a shape cannot widen bit by bit.
static uint32_t rounded_up(uint32_t bits, uint32_t width) {
  for (size_t i = 0; i < COUNT_OF(SHAPE_WIDTHS); i++)
    if (bits <= SHAPE_WIDTHS[i])
      return MIN(SHAPE_WIDTHS[i], width);
  return width;
}

static uint32_t defined_bits(Domain *d, Term a) {
  if (!term_holds_undef(a))
    return a.width;
  for (size_t i = COUNT_OF(SHAPE_WIDTHS); i-- > 0;)
    if (SHAPE_WIDTHS[i] < a.width && !term_holds_undef(term_extract(d, a, 0, SHAPE_WIDTHS[i])))
      return SHAPE_WIDTHS[i];
  return 0;
}

static PhiShape widened(Domain *d, PhiShape shape, Lane lane) {
  Term a = lane.bits;
  uint32_t as_unsigned = rounded_up(term_extended_bits(a, false), a.width);
  uint32_t as_signed = rounded_up(term_extended_bits(a, true), a.width);
  return (PhiShape){MIN(defined_bits(d, a), shape.is_set ? shape.defined : a.width),
                    MAX(as_unsigned, shape.as_unsigned),
                    MAX(as_signed, shape.as_signed),
                    shape.is_local || term_holds(a) & HOLDS_LOCAL,
                    shape.may_be_poison || !term_is_false(lane.poison),
                    .is_set = true};
}

static uint32_t free_bits(PhiShape shape) { return MIN(shape.as_unsigned, shape.as_signed); }

static bool give_one_term(PhiShape a, PhiShape b) {
  return a.defined == b.defined && a.is_local == b.is_local && a.may_be_poison == b.may_be_poison &&
         free_bits(a) == free_bits(b) &&
         (a.as_unsigned <= a.as_signed) == (b.as_unsigned <= b.as_signed);
}

void phis_widen(Proof *p, const Arrival *arrival) {
  const Value *value = arrival->incoming;
  for (const Instr *phi = arrival->to->first; phi && instr_is_phi(phi); phi = phi->next, value++) {
    PhiShape *shape = &p->lessons->shapes[reg_virtual_index(instr_reg(phi, 0))], old = *shape;
    for (uint32_t i = 0; i < value_lane_count(*value); i++)
      *shape = widened(&p->d, *shape, value->lanes[i]);
    if (p->sides[AFTER].region_of[arrival->to->number] && !give_one_term(old, *shape))
      proof_learn(p);
  }
}

static Value variable_of_shape(Domain *d, Type type, PhiShape shape) {
  Value value = value_new(d, type);
  uint32_t width = free_bits(shape), defined = MIN(shape.defined, width);
  unsigned holds = shape.is_local ? HOLDS_LOCAL : 0;
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    Term bits = graph_variable(d, defined ? defined : width, holds | (defined ? 0 : HOLDS_UNDEF));
    if (bits.width < width)
      bits = term_concat(d, graph_variable(d, width - defined, holds | HOLDS_UNDEF), bits);
    bits = (shape.as_unsigned <= shape.as_signed ? term_zext : term_sext)(d, bits, type.bits);
    value.lanes[i] = (Lane){bits, shape.may_be_poison ? term_variable(d, 1) : term_bool(false)};
  }
  return value;
}

// ---- Pairs ----

// BEFORE's value, made of AFTER's from `pair->first` on. It sets `pair->end`, and has no lanes if
// they do not suffice.
static Value image_of(Domain *d, Type type, const Value *values, uint32_t count, PhiPair *pair) {
  Value image = value_new(d, type);
  uint32_t next = 0, used = 0; // AFTER's lane, and the bits that have been taken of it
  pair->end = pair->first;
  for (uint32_t i = 0; i < value_lane_count(image); i++) {
    Lane *lane = &image.lanes[i];
    for (*lane = lane_of((Term){0}); lane->bits.width < type.bits;) {
      if (pair->end == count || (pair->by_lane && values[pair->end].type.bits < type.bits))
        return (Value){0};
      Lane from = values[pair->end].lanes[next];
      Term part = term_extract(d, from.bits, used,
                               MIN(from.bits.width - used, type.bits - lane->bits.width));
      *lane = (Lane){lane->bits.width ? term_concat(d, part, lane->bits) : part,
                     term_or(d, lane->poison, from.poison)};
      used = pair->by_lane ? 0 : (used + part.width) % from.bits.width;
      next = (next + !used) % value_lane_count(values[pair->end]);
      pair->end += !used && !next;
    }
  }
  pair->end += used || next;
  return image;
}

static uint64_t pair_key(const PhiPairs *all, uint32_t index, PhiPair pair) {
  return hash_pair(instr_reg(all->phis[BEFORE].items[index], 0),
                   2 * (uint64_t)instr_reg(all->phis[AFTER].items[pair.first], 0) + pair.by_lane);
}

static bool try_pair(Proof *p, PhiPairs *all, uint32_t index, const Arrival *const arrivals[2],
                     uint32_t first, bool is_tested) {
  Value old = arrivals[BEFORE]->incoming[index];
  for (unsigned in_a_row = 0; in_a_row < 2; in_a_row++) {
    PhiPair pair = {first, .by_lane = !in_a_row};
    Value image =
        image_of(&p->d, old.type, arrivals[AFTER]->incoming, all->phis[AFTER].count, &pair);
    if (!image.lanes || map_find_number(&p->lessons->rejected, pair_key(all, index, pair)) ||
        (is_tested &&
         query_bits(p, old.lanes, image.lanes, value_lane_count(old), TRY_QUICKLY).failure))
      continue;
    all->pairs[index] = pair;
    return true;
  }
  return false;
}

static void take(bool *is_taken, PhiPair pair) {
  memset(is_taken + pair.first, true, pair.end - pair.first);
}

// A pass that changes a phi's type gives it a new number, but leaves it in its place.
static PhiPairs *guess_pairs(Proof *p, const Arrival *const arrivals[2]) {
  PhiPairs *all = arena_new(p->d.arena, PhiPairs);
  for (unsigned version = BEFORE; version <= AFTER; version++)
    all->phis[version] = phis_of(p, arrivals[version]->to);
  uint32_t old_count = all->phis[BEFORE].count, new_count = all->phis[AFTER].count;
  all->pairs = arena_array(p->d.arena, PhiPair, old_count);
  bool *is_taken = arena_array(p->d.arena, bool, new_count);
  Map places = {0};
  for (uint32_t i = 0; i < new_count; i++)
    map_slot_number(p->d.arena, &places, instr_reg(all->phis[AFTER].items[i], 0))->number = i;
  for (unsigned round = 0; round < 2; round++) {
    for (uint32_t i = 0; i < old_count; i++) {
      Reg reg = instr_reg(all->phis[BEFORE].items[i], 0);
      const MapValue *namesake = map_find_number(&places, p->namesakes[reg_virtual_index(reg)]);
      if (!all->pairs[i].end && namesake && !is_taken[namesake->number] &&
          try_pair(p, all, i, arrivals, namesake->number, !round)) {
        all->pairs[i].is_namesake = true;
        take(is_taken, all->pairs[i]);
      }
    }
    for (uint32_t i = 0, next = 0; i < old_count; i++) {
      bool is_used =
          function_use_count(p->environment.function, instr_reg(all->phis[BEFORE].items[i], 0));
      for (uint32_t k = 0, tried = 0;
           is_used && !all->pairs[i].end && k < new_count && tried < MOST_GUESSES; k++) {
        uint32_t first = (next + k) % new_count;
        tried += !is_taken[first];
        if (!is_taken[first] && try_pair(p, all, i, arrivals, first, !round))
          take(is_taken, all->pairs[i]);
      }
      next = all->pairs[i].end ? all->pairs[i].end : next;
    }
  }
  return all;
}

// Only the first wrong guess is dropped, as it may be why others fail.
static void reject(Proof *p, uint64_t key) {
  Lessons *lessons = p->lessons;
  if (p->has_rejected || lessons->rejected.count == MOST_REJECTIONS)
    return;
  p->has_rejected = true;
  map_slot_number(lessons->arena, &lessons->rejected, key);
  lessons->count++;
}

void phis_check(Proof *p, const Arrival *before, const Arrival *after) {
  PhiPairs **slot = &p->pairs[after->to->number];
  PhiPairs *all = *slot = *slot ? *slot : guess_pairs(p, (const Arrival *[]){before, after});
  for (uint32_t i = 0; i < all->phis[BEFORE].count; i++) {
    PhiPair pair = all->pairs[i];
    if (!pair.end)
      continue;
    Value old = before->incoming[i];
    // Each of AFTER's phis is a use of its own.
    undef_keep_apart(p, after->incoming + pair.first, pair.end - pair.first, true);
    Value image = image_of(&p->d, old.type, after->incoming, all->phis[AFTER].count, &pair);
    Sighting sighting = {"the value of a phi", all->phis[BEFORE].items[i],
                         .after = all->phis[AFTER].items[pair.first]};
    if (mismatch_unless_refined(p, old.lanes, image.lanes, value_lane_count(old), sighting) ==
            FAILURE_VALUE &&
        !pair.is_namesake)
      reject(p, pair_key(all, i, pair));
  }
}

void phis_enter(Proof *p, const Block *head) {
  Side *before = &p->sides[BEFORE], *after = &p->sides[AFTER];
  Phis phis = phis_of(p, head);
  Value *values = arena_array(p->d.arena, Value, phis.count);
  for (uint32_t i = 0; i < phis.count; i++) {
    const Operand *def = phis.items[i]->operands;
    values[i] = variable_of_shape(&p->d, interpreter_type(&after->m, def),
                                  p->lessons->shapes[reg_virtual_index(def->reg)]);
    interpreter_write(&after->m, def, values[i]);
    values_offer(p, def->reg);
  }
  const PhiPairs *all = p->is_stale ? NULL : p->pairs[head->number];
  for (uint32_t i = 0; all && i < all->phis[BEFORE].count; i++) {
    const Operand *def = all->phis[BEFORE].items[i]->operands;
    Type type = interpreter_type(&before->m, def);
    PhiPair pair = all->pairs[i];
    interpreter_write(
        &before->m, def,
        pair.end ? image_of(&p->d, type, values, phis.count, &pair)
                 : variable_of_shape(&p->d, type,
                                     (PhiShape){type.bits, type.bits, .as_signed = type.bits}));
    p->agreements[reg_virtual_index(def->reg)] = AGREEMENT_FOUND;
  }
}
