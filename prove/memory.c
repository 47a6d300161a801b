#include "prove/memory.h"

// The value's own type, or one with narrower lanes.
static Type accessed_type(const Access *access, Type value) {
  if (type_bits(access->type) >= type_bits(value))
    return value;
  return type_with_element(value, type_scalar(type_bits(access->type) / type_lane_count(value)));
}

static Type bytes_type(Type type) {
  return type_vector((uint32_t)type_bytes(type), type_scalar(BYTE_BITS));
}

// The bytes of an access lie in one object, so a G_PTR_ADD to any of them may have every flag.
static Term leaves_object(Domain *d, const Access *access) {
  Value address = access->address, last = value_new(d, address.type);
  Term distance = term_u64(d, address.type.bits, type_bytes(access->type) - 1);
  Value operands[] = {address, value_splat(d, type_scalar(distance.width), distance)};
  Operation sum = {G_PTR_ADD,          flags_term(FLAG_NUW | FLAG_INBOUNDS),
                   operands,           &last,
                   COUNT_OF(operands), .result_count = 1};
  Term never = term_bool(false);
  meaning_apply(d, &sum, &never);
  return last.lanes->poison;
}

static void follow_address(Path *path, Side *side, const Access *access) {
  Domain *d = &path->domain;
  Lane first = *access->address.lanes, second = *value_reuse(d, access->address).lanes;
  Term is_undef = term_not(d, term_eq(d, first.bits, second.bits));
  side->undefined = term_or(d, side->undefined, term_or(d, first.poison, is_undef));
  if (side == &path->before)
    side->undefined = term_or(d, side->undefined, leaves_object(d, access));
}

static Value convert(Path *path, Value value, Type type) {
  bool has_order = type_bytes(type) > 1 || type_is_vector(type) || type_is_vector(value.type);
  return value_convert(&path->domain, value, type, has_order && path_is_big_endian(path));
}

// The rest of a byte that the type fills in part must be as a store of the type leaves it.
static Term has_foreign_bits(Path *path, Value bytes, Type type) {
  uint32_t spare = (uint32_t)(type_bits(bytes.type) - type_bits(type));
  if (!spare)
    return term_bool(false);
  Term top = bytes.lanes[path_is_big_endian(path) ? 0 : value_lane_count(bytes) - 1].bits;
  return term_is_nonzero(&path->domain, term_extract(&path->domain, top, BYTE_BITS - spare, spare));
}

static Value resize(Path *path, Opcode cast, Value value, Type type) {
  if (value.type.bits == type.bits)
    return value;
  Value result = value_new(&path->domain, type);
  Operation operation = {cast, flags_term(0), &value, &result, 1, .result_count = 1};
  Term never = term_bool(false);
  meaning_apply(&path->domain, &operation, &never);
  return result;
}

Value path_load(Path *path, Side *side, const Access *access, Value bytes, Type result) {
  Domain *d = &path->domain;
  follow_address(path, side, access);
  Type type = accessed_type(access, result);
  bytes = (Value){bytes_type(type), bytes.lanes + access->offset};
  Opcode extension = access->opcode == G_SEXTLOAD   ? G_SEXT
                     : access->opcode == G_ZEXTLOAD ? G_ZEXT
                                                    : G_ANYEXT;
  Value read = resize(path, extension, convert(path, bytes, type), result);
  Term is_foreign = has_foreign_bits(path, bytes, type);
  Term is_nonnull = term_is_nonzero(d, term_and(d, access->flags, flags_term(FLAG_NONNULL)));
  Value loaded = value_new(d, result);
  for (uint32_t i = 0; i < value_lane_count(loaded); i++) {
    Lane lane = read.lanes[i];
    Term is_broken = term_or(d, is_foreign, term_and(d, is_nonnull, term_is_zero(d, lane.bits)));
    loaded.lanes[i] = (Lane){lane.bits, term_or(d, lane.poison, is_broken)};
  }
  return loaded;
}

Value path_store(Path *path, Side *side, const Access *access, Value bytes, Value stored) {
  Domain *d = &path->domain;
  follow_address(path, side, access);
  Type type = accessed_type(access, stored.type);
  Value written = convert(path, resize(path, G_TRUNC, stored, type), bytes_type(type));
  bytes.lanes = arena_copy(d->arena, bytes.lanes, value_lane_count(bytes) * sizeof(Lane));
  for (uint32_t i = 0; i < value_lane_count(written); i++)
    bytes.lanes[access->offset + i] = lane_doubting_undef(d, written.lanes[i]);
  return bytes;
}
