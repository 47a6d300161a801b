#include "semantics/interpreter/memory.h"

#include "semantics/interpreter/registers.h"
#include "semantics/interpreter/stack.h"
#include "semantics/term/graph.h"

// Bounds the recursion through copies of copies.
enum { DEEPEST_COPY = 64 };

void memory_write(Memory *memory, Write write) {
  Arena *arena = memory->d->arena;
  uint32_t time = memory->writes.count + 1;
  Term place = write.kind == WRITE_CALL ? write.range->source : write.address;
  memory->is_mixed |= !term_is_true(write.guard) || place.kind != TERM_WORD || write_is_run(&write);
  if (write.kind == WRITE_CALL) {
    vec_push(arena, &memory->call_times, time);
  } else if (!memory->is_mixed) {
    MapValue *latest = map_slot_number(arena, &memory->latest, place.word);
    write.previous = latest->number;
    latest->number = time;
  }
  vec_push(arena, &memory->writes, write);
}

// How many calls came before the time.
static uint32_t calls_before(const Memory *memory, uint32_t time) {
  uint32_t low = 0;
  for (uint32_t end = memory->call_times.count; low < end;) {
    uint32_t middle = low + (end - low) / 2;
    if (memory->call_times.items[middle] <= time)
      low = middle + 1;
    else
      end = middle;
  }
  return low;
}

uint32_t memory_last_call(const Memory *memory, uint32_t time, Term guard) {
  for (uint32_t i = calls_before(memory, time); i-- > 0;)
    if (guard_is_certain(memory->writes.items[memory->call_times.items[i] - 1].guard, guard))
      return memory->call_times.items[i];
  return 0;
}

static Lane initial_byte(Memory *memory, Term address) {
  Lane byte;
  Environment *w = memory->environment;
  environment_byte(w, term_word(CALL_NUMBER_BITS, 0), address, &byte);
  if (!memory->starts_at_entry || !w->other)
    return byte;
  // A stack object is undef until it is written. In a test, the new code finds arbitrary bits.
  bool may_be_undef = w->kind == ENVIRONMENT_SYMBOLIC ? term_holds(address) & HOLDS_PLACE
                                                      : memory->d->mode != CHOOSE_FIXED;
  Term is_undef = may_be_undef ? environment_is_local(w, address, REGIONS_FRAME) : term_bool(false);
  if (term_is_false(is_undef))
    return byte;
  Term undef = term_undef(memory->d, BYTE_BITS);
  return lane_select(memory->d, is_undef, lane_of(undef), byte);
}

// The condition under which a call wrote the byte.
static Term call_writes(Memory *memory, const Write *call, Term address, Lane *byte) {
  Environment *w = memory->environment;
  if (!w->calls_write_memory)
    return term_bool(false);
  Term reached = term_not(memory->d, environment_is_unknown_to(w, call->range->source, address));
  return term_is_false(reached) || environment_byte(w, call->range->source, address, byte)
             ? reached
             : term_bool(false);
}

static Lane read_plain(Memory *memory, uint32_t time, Term address) {
  const MapValue *latest = map_find_number(&memory->latest, address.word);
  uint32_t written = latest ? latest->number : 0;
  for (; written > time; memory->work++)
    written = memory->writes.items[written - 1].previous;
  if (memory->environment->calls_write_memory &&
      !term_is_true(environment_is_local(memory->environment, address, REGIONS_PRIVATE))) {
    Lane byte;
    const uint32_t *times = memory->call_times.items;
    for (uint32_t i = calls_before(memory, time); i-- > 0 && times[i] > written;)
      if (term_is_true(call_writes(memory, &memory->writes.items[times[i] - 1], address, &byte)))
        return byte;
  }
  return written ? memory->writes.items[written - 1].byte : initial_byte(memory, address);
}

// Spares the solver from finding out, byte by byte, that a copy does not overwrite its source.
static bool are_separate(Memory *memory, Term a, Term b) {
  Domain *d = memory->d;
  vec_each (separation, &memory->environment->separations) {
    memory->work++;
    Term shift = term_sub(d, term_sub(d, a, b), separation->distance);
    if (term_is_constant(shift) && shift.word && term_abs(d, shift).word < separation->size)
      return true;
  }
  return false;
}

// The condition under which the write, if it happened, wrote the byte at the address.
static Term hits(Memory *memory, const Write *write, Term address, Lane *byte) {
  Domain *d = memory->d;
  *byte = write->byte;
  switch (write->kind) {
  case WRITE_BYTE: {
    if (environment_are_apart(write->address, term_word(ADDRESS_BITS, 1), address))
      return term_bool(false);
    Term same = term_eq(d, write->address, address);
    return same.kind && are_separate(memory, write->address, address) ? term_bool(false) : same;
  }
  case WRITE_CALL: return call_writes(memory, write, address, byte);
  default:
    if (environment_are_apart(write->address, write->range->size, address))
      return term_bool(false);
    return term_ult(d, term_sub(d, address, write->address), write->range->size);
  }
}

typedef struct Candidate {
  Term when;
  Lane byte;
} Candidate;

static Lane read_mixed(Memory *memory, uint32_t time, Term guard, Term address, unsigned depth) {
  Domain *d = memory->d;
  VEC(Candidate) candidates = {0};
  Candidate last = {term_bool(false), lane_of(term_word(BYTE_BITS, 0))};
  if (depth == DEEPEST_COPY || (d->graph && d->graph->node_count > GRAPH_MAX_NODES))
    memory->work = MEMORY_MOST_WORK;
  for (; time-- > 0 && !term_is_true(last.when) && memory->work < MEMORY_MOST_WORK;
       memory->work++) {
    const Write *write = &memory->writes.items[time];
    last.when = hits(memory, write, address, &last.byte);
    if (!guard_is_certain(write->guard, guard))
      last.when = term_and(d, write->guard, last.when);
    if (term_is_false(last.when))
      continue;
    if (write->kind == WRITE_UNDEF)
      last.byte = lane_of(term_undef(d, BYTE_BITS));
    if (write->kind == WRITE_COPY) {
      Term source = term_add(d, write->range->source, term_sub(d, address, write->address));
      last.byte = read_mixed(memory, time, guard, source, depth + 1);
    }
    vec_push(d->arena, &candidates, last);
  }
  Lane byte = term_is_true(last.when) ? last.byte : initial_byte(memory, address);
  for (uint32_t i = candidates.count; i-- > 0;)
    byte = lane_select(d, candidates.items[i].when, candidates.items[i].byte, byte);
  return byte;
}

// In a test, whether BEFORE has allocated the byte on the dynamic stack and not written it since.
static bool is_fresh(Memory *memory, uint32_t time, Term address) {
  const Environment *w = memory->environment;
  if (LIKELY(!w->allocations.count) || !memory->d->is_before || memory->d->mode == CHOOSE_FIXED)
    return false;
  const Allocation *allocation = allocation_at(w, address, UINT64_MAX);
  if (!allocation || allocation->time > time)
    return false;
  Lane byte;
  for (; time-- > allocation->time && memory->work < MEMORY_MOST_WORK; memory->work++)
    if (!term_is_false(hits(memory, &memory->writes.items[time], address, &byte)))
      return false;
  return true;
}

Lane memory_read(Memory *memory, uint32_t time, Term guard, Term address) {
  Lane byte = memory->is_mixed || address.kind != TERM_WORD
                  ? read_mixed(memory, time, guard, address, 0)
                  : read_plain(memory, time, address);
  // It keeps any poison, since AFTER finds what was there.
  if (is_fresh(memory, time, address))
    byte.bits = term_undef(memory->d, BYTE_BITS);
  return byte;
}
