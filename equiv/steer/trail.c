#include "equiv/steer/trail.h"

#include "semantics/interpreter/execute.h"
#include "semantics/term/graph.h"

enum {
  SMALL = 6,
  POINTER_STEP_BITS = 20, // between any two pointers that have not been changed
  NARROW_POINTER_STEP_BITS = 16,
  POINTER_PLACES = 1 << 13,
  SHORT_BITS = 16,
  LONGEST_WISH = 4096,
};

// ---- Inputs ----

// Pointers are aligned and far apart, and counts are small, so that a run is defined and ends.
static Term likely_input(Domain *d, Type type, Random *random) {
  if (type.kind == TYPE_POINTER) {
    uint64_t place = 1 + random_below(random, POINTER_PLACES);
    return term_u64(
        d, type.bits,
        place << (type.bits < INT_WORD_BITS ? NARROW_POINTER_STEP_BITS : POINTER_STEP_BITS));
  }
  bool is_data = type.bits <= SHORT_BITS || type_is_vector(type);
  if (is_data ? !random_one_in(random, SMALL) : random_one_in(random, 2 * SMALL))
    return term_from_int(int_random(d->arena, type.bits, random));
  return term_u64(d, type.bits, random_below(random, SMALL));
}

static uint64_t input_key(const Instr *reader, uint32_t reading) {
  return hash_pair(reader ? reader->id + 1 : 0, reading);
}

static Value supply(void *context, Type type) {
  Trail *t = context;
  Domain *d = t->m->d;
  const Instr *reader = t->is_over ? NULL : t->m->stopped_at;
  t->reading = ++map_slot_number(t->arena, &t->readings, input_key(reader, EVERY_READING))->number;
  const MapValue *own = map_find_number(&t->changed, input_key(reader, t->reading));
  const MapValue *every = map_find_number(&t->changed, input_key(reader, EVERY_READING));
  const Change *change = own && (!every || own->constant > every->constant) ? own->constant
                         : every                                            ? every->constant
                                                                            : NULL;
  Random random = {hash_combine(input_key(reader, t->reading), t->seed)};
  Value value = value_new(d, type);
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    value.lanes[i] = change && !i ? (Lane){term_i64(d, type.bits, (int64_t)change->value),
                                           term_bool(change->is_poison)}
                                  : lane_of(likely_input(d, type, &random));
  return value;
}

void trail_start(Trail *t, Environment *environment) {
  environment->supply = supply;
  environment->supply_context = t;
  t->latest = arena_array(t->arena, uint32_t, environment->function->vregs.count);
  vec_push(t->arena, &t->events, (Event){0});
  vec_each (change, t->changes)
    map_slot_number(t->arena, &t->changed, input_key(change->reader, change->reading))->constant =
        change;
}

// ---- Recording ----

static uint64_t low_word(Domain *d, Term bits) {
  return int_limb(term_int(partial_of(d, bits).ones), 0);
}

static uint32_t source_of(const Trail *t, const Operand *operand) {
  return operand_is_vreg_use(operand) ? t->latest[reg_virtual_index(operand->reg)] : 0;
}

static uint32_t source_of_phi(const Trail *t, const Instr *phi, uint64_t value) {
  uint32_t newest = 0;
  each_operand (operand, phi) {
    uint32_t source = source_of(t, operand);
    newest = t->events.items[source].value == value ? MAX(newest, source) : newest;
  }
  return newest;
}

// What is loaded comes from what was put there; failing that, the address picks it.
static void follow_memory(Trail *t, Event *event) {
  Term address = vec_last(&t->m->accesses).bytes.start;
  MapValue *holder = map_slot_number(t->arena, &t->holders, low_word(t->m->d, address));
  if (event->instr->opcode == G_STORE)
    holder->number = event->sources[0];
  else if (event->reading)
    holder->number = t->events.count;
  else if (holder->number)
    *event = (Event){event->instr, event->value, .sources = {holder->number}};
}

void trail_record(void *context, const Instr *instr, const Value *defs, uint32_t count) {
  Trail *t = context;
  Event event = {instr, count && defs->lanes ? low_word(t->m->d, defs->lanes->bits) : 0,
                 .reading = t->reading};
  t->reading = 0;
  for (uint32_t i = count, k = 0; i < instr->operand_count && k < EVENT_SOURCES; i++)
    event.sources[k++] = source_of(t, &instr->operands[i]);
  if (instr_is_phi(instr))
    event = (Event){instr, event.value, .sources = {source_of_phi(t, instr, event.value)}};
  if ((instr_is_load(instr) || instr->opcode == G_STORE) && t->m->accesses.count)
    follow_memory(t, &event);
  event.depends_on_input = event.reading;
  for (unsigned k = 0; k < EVENT_SOURCES; k++)
    event.depends_on_input |= t->events.items[event.sources[k]].depends_on_input;
  for (uint32_t i = 0; i < count; i++)
    if (reg_is_virtual(instr_reg(instr, i)))
      t->latest[reg_virtual_index(instr_reg(instr, i))] = t->events.count;
  vec_push(t->arena, &t->events, event);
}

// ---- Wishes ----

static bool is_plain_operation(const Trail *t, const Instr *instr) {
  return meaning_exists(instr->opcode) && instr_def_count(instr) == 1 &&
         instr->operand_count <= 1 + EVENT_SOURCES &&
         !any_operand(operand, instr,
                      operand_is_reg(operand) && (!operand_is_vreg(operand) ||
                                                  type_is_vector(interpreter_type(t->m, operand))));
}

// Whether the event would give the value, if that operand had another.
static bool would_give(const Trail *t, const Event *event, unsigned which, uint64_t operand,
                       uint64_t wanted) {
  Domain d = {.arena = t->arena};
  const Instr *instr = event->instr;
  Value operands[EVENT_SOURCES], result = value_new(&d, interpreter_type(t->m, instr->operands));
  for (unsigned k = 0; k + 1 < instr->operand_count; k++) {
    const Operand *from = &instr->operands[k + 1];
    Type type = operand_is_reg(from) ? interpreter_type(t->m, from) : NO_TYPE;
    uint64_t value = k == which ? operand : t->events.items[event->sources[k]].value;
    operands[k] = type.bits ? value_splat(&d, type, term_u64(&d, type.bits, value))
                            : interpreter_read(t->m, from);
  }
  Operation operation = {
      instr->opcode, flags_term(0), operands, &result, instr->operand_count - 1, .result_count = 1};
  Term undefined = term_bool(false);
  return meaning_apply(&d, &operation, &undefined) && !undefined.word &&
         low_word(&d, result.lanes->bits) ==
             (wanted & word_mask(MIN(result.type.bits, INT_WORD_BITS)));
}

// Tries what undoes the common operations, rather than know which this is.
static bool solve_for(const Trail *t, const Event *event, unsigned which, uint64_t *wanted,
                      Random *random) {
  unsigned last = event->instr->operand_count - 2;
  uint64_t own = t->events.items[event->sources[which]].value, w = *wanted;
  uint64_t other = t->events.items[event->sources[which == last ? MAX(last, 1U) - 1 : last]].value;
  uint64_t shift = other % INT_WORD_BITS, near = 1 + random_below(random, 2 * SMALL);
  const uint64_t tries[] = {w,
                            w - other,
                            w + other,
                            other - w,
                            w ^ other,
                            w << shift,
                            w >> shift,
                            w * other,
                            other ? w / other : 0,
                            (own & ~other) | w,
                            other,
                            other + 1,
                            other - 1,
                            other + near,
                            other - near,
                            own ^ 1,
                            0,
                            random_next(random)};
  uint32_t first = random_below(random, COUNT_OF(tries));
  for (size_t i = 0; i < COUNT_OF(tries); i++) {
    uint64_t value = tries[(first + i) % COUNT_OF(tries)];
    if (would_give(t, event, which, value, w)) {
      *wanted = value;
      return true;
    }
  }
  return false;
}

// The source to pass the wish on to, or 0.
static uint32_t pass_on(const Trail *t, const Event *event, uint64_t *wanted, Random *random) {
  uint32_t first = random_below(random, 2 * EVENT_SOURCES), fallback = 0;
  bool is_plain = is_plain_operation(t, event->instr);
  for (unsigned i = 0; i < EVENT_SOURCES; i++) {
    unsigned which = (first < EVENT_SOURCES ? first + i : first - i) % EVENT_SOURCES;
    uint32_t source = event->sources[which];
    if (!t->events.items[source].depends_on_input)
      continue;
    if (is_plain && solve_for(t, event, which, wanted, random))
      return source;
    // One step may not be enough, as with a conjunction.
    if (!fallback || t->events.items[fallback].value == *wanted)
      fallback = source;
  }
  return fallback;
}

Change trail_wish(const Trail *t, uint32_t number, uint64_t value, Random *random) {
  for (unsigned i = 0; i < LONGEST_WISH && t->events.items[number].depends_on_input; i++) {
    const Event *event = &t->events.items[number];
    if (event->reading)
      return (Change){event->instr, event->reading, .value = value};
    number = pass_on(t, event, &value, random);
  }
  return (Change){0};
}
