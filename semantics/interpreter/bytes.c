#include "semantics/interpreter/bytes.h"

#include "semantics/interpreter/execute.h"
#include "semantics/interpreter/objects.h"
#include "semantics/interpreter/packing.h"
#include "semantics/term/graph.h"

enum { LONGEST_SYMBOLIC_RUN = 128 };

static Term offset_by(Interpreter *m, Pointer pointer, uint64_t offset) {
  Domain *d = m->d;
  Term sum = term_add(d, pointer.bits, term_u64(d, pointer.bits.width, offset));
  return term_add(d, term_zext(d, sum, ADDRESS_BITS),
                  environment_space_offset(m->environment, pointer.space));
}

// Only BEFORE's accesses rule an input out, and only once the calls before them have returned.
// Those of AFTER are judged by equiv/safety.h.
static void rule_out(Interpreter *m, Term condition) {
  condition = term_and(m->d, m->path.guard, condition);
  if (m->environment->kind == ENVIRONMENT_SYMBOLIC && !term_is_false(condition))
    vec_push(m->d->arena, &m->hazards, (InterpreterHazard){condition, m->path.call_count});
  m->possible = term_and_not(m->d, m->possible, condition);
}

// Nothing points to the function's stack until an address in it escapes.
static void assume_off_stack(Interpreter *m, Term address) {
  if (m->environment->kind != ENVIRONMENT_SYMBOLIC || !m->is_before ||
      term_holds(address) & (HOLDS_LOCAL | HOLDS_CHOICE))
    return;
  Term on_stack =
      environment_is_in(m->environment, address, m->calls.count ? REGIONS_PRIVATE : REGIONS_LOCAL);
  rule_out(m, on_stack);
}

// A proof must cover an access that ends at the fence, though no counterexample has one.
void bytes_assume_in_one_half(Interpreter *m, Term pointer, Term size) {
  Domain *d = m->d;
  if (!m->is_before || (term_holds(pointer) | term_holds(size)) & HOLDS_CHOICE)
    return;
  size = term_zext(d, size, pointer.width);
  Term span = term_sub(d, size, term_like(d, size, m->environment->is_wary));
  rule_out(m, term_and(d, term_is_nonzero(d, size), objects_would_cross(d, pointer, span)));
}

// ---- Bytes ----

static Lane read_byte(Interpreter *m, Pointer pointer, uint64_t offset) {
  Term address = offset_by(m, pointer, offset);
  assume_off_stack(m, address);
  return memory_read(&m->memory, m->memory.writes.count, m->path.guard, address);
}

static void write_byte(Interpreter *m, Pointer pointer, uint64_t offset, Lane byte) {
  Term address = offset_by(m, pointer, offset);
  assume_off_stack(m, address);
  memory_write(&m->memory,
               (Write){WRITE_BYTE, .guard = m->path.guard, .address = address, .byte = byte});
}

// What holds a value of the type in memory. False, having stopped, if nothing can.
static bool bytes_for(Interpreter *m, Pointer pointer, Type type, Type *bytes) {
  bytes_assume_in_one_half(m, pointer.bits, size_of(type));
  if (type.scalable || !type.bits || type_bytes(type) > UINT16_MAX)
    interpreter_stop(m, STOP_UNSUPPORTED);
  *bytes = type_vector(type_bytes(type), type_scalar(BYTE_BITS));
  return interpreter_spend(m, type_bytes(type));
}

bool bytes_load(Interpreter *m, Pointer pointer, Type type, Value *value) {
  Type bytes;
  if (!bytes_for(m, pointer, type, &bytes))
    return false;
  *value = value_new(m->d, bytes);
  m->environment->loading.address = pointer.bits.word;
  m->environment->loading.type = type;
  bool is_read = objects_read_pool(m->environment, pointer.bits, *value) ||
                 (m->driver && m->driver->load(m->driver, pointer, *value));
  for (uint32_t i = 0; !is_read && i < type_bytes(type); i++)
    value->lanes[i] = read_byte(m, pointer, i);
  uint32_t spare = type_bits(bytes) - type_bits(type);
  if (spare) { // llc takes these bits to be as a store of the type leaves them
    Term top = value->lanes[m->big_endian ? 0 : type_bytes(type) - 1].bits;
    Term is_foreign = term_is_nonzero(m->d, term_extract(m->d, top, BYTE_BITS - spare, spare));
    for (uint32_t i = 0; i < type_bytes(type); i++)
      value->lanes[i].poison = term_or(m->d, value->lanes[i].poison, is_foreign);
  }
  *value = interpreter_convert(m, *value, type);
  return true;
}

void bytes_store(Interpreter *m, Pointer pointer, Value value) {
  Type bytes;
  if (!bytes_for(m, pointer, value.type, &bytes))
    return;
  if (m->is_before && m->environment->kind != ENVIRONMENT_SYMBOLIC)
    environment_note_escape(
        m->environment, term_add(m->d, m->path.call_count, term_word(CALL_NUMBER_BITS, 1)), value);
  value = packing_convert(m, value, bytes);
  if (m->driver && m->driver->store(m->driver, pointer, &value))
    return;
  for (uint32_t i = 0; i < type_bytes(bytes); i++)
    write_byte(m, pointer, i, lane_doubting_undef(m->d, value.lanes[i]));
}

// ---- Runs of bytes ----

// A back end copies in words of any size, and one poison byte poisons a word.
static void doubt_beside_poison(Domain *d, Lane *bytes, uint64_t count) {
  Term has_poison = term_bool(false);
  for (uint64_t i = 0; i < count; i++)
    has_poison = term_or(d, has_poison, bytes[i].poison);
  for (uint64_t i = 0; i < count && !term_is_false(has_poison); i++)
    bytes[i].poison = term_or(d, bytes[i].poison, term_and(d, has_poison, term_doubt(d, 1)));
}

void bytes_write_run(Interpreter *m, Pointer to, Pointer from, Lane byte, Term size) {
  Domain *d = m->d;
  if (m->driver) {
    m->driver->write_run(m->driver, to, from, byte, size);
    return;
  }
  if (m->environment->kind == ENVIRONMENT_SYMBOLIC &&
      (size.kind || size.word > LONGEST_SYMBOLIC_RUN)) {
    WriteRange range = {size, from.bits.width ? offset_by(m, from, 0) : from.bits};
    memory_write(&m->memory,
                 (Write){from.bits.width ? WRITE_COPY : WRITE_FILL, .guard = m->path.guard,
                         .address = offset_by(m, to, 0), .byte = byte,
                         .range = arena_copy(d->arena, &range, sizeof range)});
    return;
  }
  if (!interpreter_spend(m, size.word))
    return;
  Lane *bytes = arena_array(d->arena, Lane, size.word);
  for (uint64_t i = 0; i < size.word; i++) {
    bytes[i] = from.bits.width ? read_byte(m, from, i) : lane_doubting_undef(d, byte);
    term_reuse(d, &byte.bits, !from.bits.width); // each byte of a fill is a use
  }
  if (from.bits.width && m->environment->counts_packing)
    doubt_beside_poison(d, bytes, size.word);
  for (uint64_t i = 0; i < size.word; i++)
    write_byte(m, to, i, bytes[i]);
}

void bytes_require_separate(Interpreter *m, Pointer to, Pointer from, Term size) {
  Domain *d = m->d;
  Term distance = term_sub(d, offset_by(m, to, 0), offset_by(m, from, 0));
  interpreter_undefined_if(
      m, term_and(d, term_is_nonzero(d, distance), term_ult(d, term_abs(d, distance), size)));
  if (d->is_before && term_is_true(m->path.guard) && term_is_constant(size) && distance.kind &&
      !(term_holds(distance) & HOLDS_CHOICE))
    vec_push(d->arena, &m->environment->separations, (Separation){distance, size.word});
}
