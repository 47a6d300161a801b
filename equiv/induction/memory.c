// Pairs BEFORE's loads and stores with AFTER's.
//
// A loaded byte is a variable, named by its address and by the last of AFTER's stores that may have
// written it. BEFORE's stores wait until they cover the same bytes as AFTER's next ones, which must
// then hold the same values; so stores may be merged and split. A temporary is left to the
// interpreter's memory, since nothing else can reach it.
#include "equiv/induction/effects.h"
#include "semantics/interpreter/access.h"
#include "semantics/interpreter/execute.h"

enum {
  LONGEST_EXPANDED_RUN = 4096,
  MOST_GROUPED = 256,
  LONGEST_LOOK_BACK = 256, // in stores
  MOST_BASES_TRIED = 4,
  NEAR_ACCESSES = 32,
  WORD_BYTES = 8,
};

// ---- Places ----

Place place_of(Pointer pointer) {
  Place place = {.space = pointer.space};
  place.base = term_split_offset(pointer.bits, &place.offset);
  return place;
}

static uint64_t distance(Place from, Place to) {
  return (to.offset - from.offset) & word_mask(MIN(from.base.width, INT_WORD_BITS));
}

static Place byte_of(Place place, uint64_t index) {
  place.offset = (place.offset + index) & word_mask(MIN(place.base.width, INT_WORD_BITS));
  return place;
}

static bool have_one_base(Place a, Place b) {
  return a.space == b.space && term_identical(a.base, b.base);
}

static bool is_in_its_object(const Proof *p, Place place, uint64_t size) {
  const Placement *object = object_at(p, place.base);
  return object && object->has_size && place.offset < object->bytes.size.word &&
         size <= object->bytes.size.word - place.offset;
}

static uint64_t size_of_store(const Store *store) { return value_lane_count(store->bytes); }

static bool holds(const Store *store, Place byte) {
  return have_one_base(store->place, byte) && distance(store->place, byte) < size_of_store(store);
}

static bool may_touch(const Proof *p, const Store *store, Place place, uint64_t size) {
  if (have_one_base(store->place, place))
    return holds(store, place) || distance(place, store->place) < size;
  return store->place.space != place.space || !is_in_its_object(p, place, size) ||
         !is_in_its_object(p, store->place, size_of_store(store));
}

bool is_temporary(const Proof *p, const Operand *object) {
  return object && object->kind == OPERAND_FRAME_INDEX && object->index >= 0 &&
         (uint32_t)object->index >= p->environment.function->stack.count;
}

static bool points_to_temporary(const Side *side, uint32_t operand) {
  const Instr *instr = side->instr;
  return is_after(side) &&
         side->m.function->stack.count > side->proof->environment.function->stack.count &&
         operand_is_reg(&instr->operands[operand]) &&
         is_temporary(side->proof, access_base_object(&side->m, instr_reg(instr, operand)));
}

// A pass may compute an address in another way. AFTER's accesses at about the same point of the
// stretch are the likeliest.
static Term locate(Driver *driver, Pointer pointer) {
  Side *side = (Side *)driver;
  Proof *p = side->proof;
  Stretch *stretch = current_stretch(p);
  uint64_t key = term_hash(place_of(pointer).base);
  if (is_after(side))
    map_slot_number(p->d.arena, &stretch->bases, key);
  if (map_find_number(&stretch->bases, key))
    return pointer.bits;
  effects_take_hazards(side);
  uint32_t middle = p->effects->accesses.count, tried = 0;
  for (uint32_t step = 0; step < 2 * NEAR_ACCESSES && tried < MOST_BASES_TRIED; step++) {
    uint32_t index = step % 2 ? middle - step / 2 - 1 : middle + step / 2;
    Term other = index < stretch->accesses.count ? stretch->accesses.items[index].access.bytes.start
                                                 : (Term){0};
    Term difference;
    if (other.width != pointer.bits.width ||
        !values_differ_by_constant(p, pointer.bits, other, &difference))
      continue;
    tried++;
    Lane old = lane_of(pointer.bits), new = lane_of(term_add(&p->d, other, difference));
    if (!query_bits(p, &old, &new, 1, (step ? TRY_QUICKLY : TRY_HARD) | WITHOUT_CHOICES).failure)
      return new.bits;
  }
  return pointer.bits;
}

// ---- Loads ----

// How many of AFTER's stores it takes until the bytes are as they are after `time` of them.
static uint32_t last_change(const Proof *p, Place place, uint64_t size, uint32_t time) {
  const Store *stores = current_stretch(p)->stores.items;
  while (time % LONGEST_LOOK_BACK && !may_touch(p, &stores[time - 1], place, size))
    time--;
  return time;
}

static bool may_hold_undef(UndefBytes where, Term address) {
  return where == UNDEF_ANYWHERE ||
         term_holds(address) & (where == UNDEF_ON_STACK ? HOLDS_LOCAL : HOLDS_PRIVATE);
}

static Lane named_byte(Proof *p, Place byte, uint64_t version, bool may_be_undef) {
  enum { NAME_BYTE = 0x100 };
  uint64_t name = hash_combine(hash_pair(NAME_BYTE, p->region->number),
                               hash_pair(p->effects->current, version));
  name = hash_combine(hash_combine(name, term_hash(byte.base)), hash_pair(byte.offset, byte.space));
  return (Lane){named_variable(p, name, BYTE_BITS, may_be_undef ? HOLDS_UNDEF : 0),
                named_variable(p, name, 1, 0)};
}

static Lane byte_at(Proof *p, Place byte, uint32_t time) {
  const Stretch *stretch = current_stretch(p);
  uint32_t version = last_change(p, byte, 1, time);
  UndefBytes where =
      version ? stretch->stores.items[version - 1].undef_bytes : stretch->undef_bytes;
  const Placement *object = object_at(p, byte.base);
  return named_byte(p, byte, version,
                    !(object && object->is_constant) && may_hold_undef(where, byte.base));
}

static void read_bytes(Side *side, Place place, Value bytes) {
  Proof *p = side->proof;
  Effects *effects = p->effects;
  uint32_t count = value_lane_count(bytes);
  uint32_t time = last_change(p, place, count,
                              is_after(side) ? current_stretch(p)->stores.count : effects->synced);
  for (uint32_t i = 0; i < count; i++) {
    Place byte = byte_of(place, i);
    bool is_stray =
        !is_after(side) && vec_any(store, &effects->pending, may_touch(p, store, byte, 1));
    bytes.lanes[i] =
        is_stray ? named_byte(p, byte, --effects->stray_count, true) : byte_at(p, byte, time);
    if (i != (side->m.big_endian ? count - 1 : 0))
      values_sample_as_high_byte(p, bytes.lanes[i].bits);
  }
}

// Nothing is known of what an earlier region left in a temporary.
static void require_written(Side *side, Term address, uint32_t size) {
  Domain *d = &side->proof->d;
  for (uint32_t i = 0; i < size; i++) {
    Term byte = term_add(d, address, term_like(d, address, i)), is_written = term_bool(false);
    vec_each (extent, &side->proof->effects->temporary_stores)
      is_written = term_or(d, is_written, extent_holds(d, *extent, byte));
    interpreter_undefined_if(&side->m, term_not(d, is_written));
  }
}

static bool load(Driver *driver, Pointer pointer, Value bytes) {
  Side *side = (Side *)driver;
  if (instr_is_load(side->instr) && points_to_temporary(side, 1)) {
    require_written(side, pointer.bits, value_lane_count(bytes));
    return false;
  }
  read_bytes(side, place_of(pointer), bytes);
  return true;
}

// ---- Stores ----

static const Store *last_to_write(const Store *stores, uint32_t count, Place byte) {
  while (count && !holds(&stores[count - 1], byte))
    count--;
  return count ? &stores[count - 1] : NULL;
}

static bool cover(const Store *stores, uint32_t count, const Store *others, uint32_t other_count) {
  for (uint32_t k = other_count; k-- > 0;)
    for (uint64_t i = size_of_store(&others[k]); i-- > 0;)
      if (!last_to_write(stores, count, byte_of(others[k].place, i)))
        return false;
  return true;
}

// Then the order of stores matters only among those with one base.
static bool have_bases_apart(const Proof *p, const Stores *stores) {
  vec_each (a, stores)
    for (const Store *b = stores->items; b < a; b++)
      if (!have_one_base(a->place, b->place) && may_touch(p, a, b->place, size_of_store(b)))
        return false;
  return true;
}

// Bytes of one value are put together again, so that one query answers for all.
static void add_byte(Proof *p, Lane *const lanes[2], uint32_t *count, Lane before, Lane after) {
  Lane *old = *count ? &lanes[BEFORE][*count - 1] : NULL;
  if (old && term_identical(old->poison, before.poison) &&
      old->bits.width < WORD_BYTES * BYTE_BITS) {
    Lane *new = &lanes[AFTER][*count - 1];
    old->bits = term_concat(&p->d, before.bits, old->bits);
    *new = (Lane){term_concat(&p->d, after.bits, new->bits),
                  term_or(&p->d, new->poison, after.poison)};
    return;
  }
  lanes[BEFORE][*count] = before;
  lanes[AFTER][(*count)++] = after;
}

// Each store is a use of its own, so those that make up one of BEFORE's must share no undef.
static void compare_store(Proof *p, const Store *old, const Store *news, uint32_t new_count) {
  const Stores *olds = &p->effects->pending;
  uint32_t size = size_of_store(old), count = 0;
  Value *values = arena_array(p->d.arena, Value, new_count);
  for (uint32_t i = 0; i < new_count; i++)
    if (may_touch(p, &news[i], old->place, size))
      values[i] = news[i].bytes;
  undef_keep_apart(p, values, new_count, true);
  Lane *lanes[] = {arena_array(p->d.arena, Lane, size), arena_array(p->d.arena, Lane, size)};
  const Store *new = news;
  bool are_identical = true;
  for (uint32_t pass = 0; pass < 2 && (!pass || !are_identical); pass++) {
    for (uint32_t i = 0; i < size; i++) {
      Place byte = byte_of(old->place, i);
      if (last_to_write(olds->items, olds->count, byte) != old)
        continue;
      new = last_to_write(news, new_count, byte);
      Lane before = old->bytes.lanes[i],
           after = values[new - news].lanes[distance(new->place, byte)];
      are_identical &=
          term_identical(before.bits, after.bits) && term_identical(before.poison, after.poison);
      if (pass)
        add_byte(p, lanes, &count, before, after);
    }
  }
  mismatch_unless_refined(p, lanes[BEFORE], lanes[AFTER], count,
                          (Sighting){"a stored value", old->instr, .after = new->instr});
}

static void pair_stores(Proof *p) {
  Effects *effects = p->effects;
  Stores *olds = &effects->pending;
  const Stores *all = &current_stretch(p)->stores;
  const Store *news = all->count ? all->items + effects->synced : NULL;
  uint32_t count = 0, most = MIN(all->count - effects->synced, MOST_GROUPED);
  for (; !cover(news, count, olds->items, olds->count); count++)
    if (count == most || !cover(olds->items, olds->count, &news[count], 1))
      return;
  if (!have_bases_apart(p, olds))
    return;
  vec_each (old, olds)
    compare_store(p, old, news, count);
  current_stretch(p)->has_regrouped |= count != 1 || olds->count != 1;
  effects->synced += count;
  olds->count = 0;
}

void memory_finish_stretch(Proof *p) {
  Effects *effects = p->effects;
  const Stores *news = &current_stretch(p)->stores;
  if (effects->pending.count || effects->synced < news->count)
    mismatch_note(
        p, (Sighting){"the bytes that are stored to",
                      effects->pending.count ? effects->pending.items->instr : NULL,
                      effects->synced < news->count ? news->items[effects->synced].instr : NULL,
                      .answer = {.failure = FAILURE_VALUE}});
  effects->pending.count = effects->synced = 0;
}

// Once the address of a stack object has been stored, any pointer that is loaded may be that one.
static void note_stored(Effects *effects, Term address, Term stored) {
  if (term_holds(stored) & HOLDS_LOCAL ||
      (term_holds_undef(stored) && !(term_holds(address) & HOLDS_PRIVATE)))
    effects->undef_bytes = UNDEF_ANYWHERE;
}

static void add_store(Side *side, Place place, Value bytes) {
  Proof *p = side->proof;
  Store store = {place, bytes, .instr = side->instr};
  if (is_after(side)) {
    for (uint32_t i = 0; i < value_lane_count(bytes); i++)
      note_stored(p->effects, place.base, bytes.lanes[i].bits);
    store.undef_bytes = p->effects->undef_bytes;
    vec_push(p->d.arena, &current_stretch(p)->stores, store);
    return;
  }
  effects_take_hazards(side);
  if (p->effects->pending.count == MOST_GROUPED)
    return; // they will not be paired
  vec_push(p->d.arena, &p->effects->pending, store);
  if (p->effects->pending.count < MOST_GROUPED)
    pair_stores(p);
}

static bool store(Driver *driver, Pointer pointer, Value *bytes) {
  Side *side = (Side *)driver;
  if (side->instr->opcode == G_STORE && points_to_temporary(side, 1)) {
    *bytes = undef_detach(side->proof, *bytes);
    vec_push(side->proof->d.arena, &side->proof->effects->temporary_stores,
             (Extent){pointer.bits, term_word(ADDRESS_BITS, value_lane_count(*bytes)), true});
    return false;
  }
  add_store(side, place_of(pointer), *bytes);
  return true;
}

// ---- The memory functions ----

// Whether AFTER's store, which lies in `whole`, copies what the source held at some time since.
static bool is_part_of_copy(Proof *p, const Store *whole, Place from, uint32_t index) {
  const Store *store = &current_stretch(p)->stores.items[index];
  Lane *sources = arena_array(p->d.arena, Lane, size_of_store(store));
  for (uint32_t i = 0; i < size_of_store(store); i++) {
    Place source = byte_of(from, distance(whole->place, store->place) + i);
    for (uint32_t time = index + 1; !term_identical(sources[i].bits, store->bytes.lanes[i].bits);) {
      if (time-- == p->effects->synced)
        return false;
      sources[i] = byte_at(p, source, time);
    }
  }
  mismatch_unless_refined(p, sources, store->bytes.lanes, size_of_store(store),
                          (Sighting){"a copied value", whole->instr, .after = store->instr});
  return true;
}

// The ranges of a memcpy are the same or apart, so its source never changes, and AFTER may load
// from it between its stores.
static bool follow_copy(Proof *p, const Store *whole, Place from) {
  Effects *effects = p->effects;
  const Stores *all = &current_stretch(p)->stores;
  const Store *news = all->count ? all->items + effects->synced : NULL;
  uint32_t count = 0, most = MIN(all->count - effects->synced, MOST_GROUPED);
  for (; !cover(news, count, whole, 1); count++)
    if (count == most || !cover(whole, 1, &news[count], 1) ||
        !is_part_of_copy(p, whole, from, effects->synced + count))
      return false;
  effects->synced += count;
  return true;
}

static void expand_run(Side *side, Barrier run) {
  Proof *p = side->proof;
  Store whole = {place_of(run.to),
                 value_new(&p->d, type_vector(run.size.word, type_scalar(BYTE_BITS))),
                 .instr = side->instr};
  bool is_memcpy = side->instr->opcode == G_MEMCPY || side->instr->opcode == G_MEMCPY_INLINE;
  effects_take_hazards(side);
  if (is_memcpy && !p->effects->pending.count && follow_copy(p, &whole, place_of(run.from)))
    return;
  if (run.from.bits.width)
    read_bytes(side, place_of(run.from), whole.bytes);
  for (uint32_t i = 0; !run.from.bits.width && i < run.size.word; i++)
    whole.bytes.lanes[i] = run.byte;
  add_store(side, whole.place, whole.bytes);
}

static void write_run(Driver *driver, Pointer to, Pointer from, Lane byte, Term size) {
  Side *side = (Side *)driver;
  Proof *p = side->proof;
  Barrier run = {BARRIER_RUN, side->instr, .to = to, .from = from, .byte = byte, .size = size};
  if (term_is_constant(size) && !size.word)
    return;
  if (points_to_temporary(side, 0) || points_to_temporary(side, 1))
    proof_give_up(p, "AFTER calls a memory function on a stack object of its own");
  const Stretch *stretch = current_stretch(p);
  bool is_kept = stretch->end.kind == BARRIER_RUN && p->effects->synced == stretch->stores.count;
  if (is_after(side) && from.bits.width && may_hold_undef(p->effects->undef_bytes, from.bits))
    p->effects->undef_bytes = UNDEF_ANYWHERE;
  if (is_after(side))
    note_stored(p->effects, to.bits, byte.bits);
  if (is_after(side) || is_kept || !term_is_constant(size) || size.word > LONGEST_EXPANDED_RUN)
    effects_meet_barrier(side, run);
  else
    expand_run(side, run);
}

void memory_drive(Driver *driver) {
  driver->locate = locate;
  driver->load = load;
  driver->store = store;
  driver->write_run = write_run;
}
