// The functions that meanings can call, beside opcodes and definitions. docs/meanings.md lists
// them.
#include "base/limits.h"
#include "meanings/expander.h"
#include "mir/module.h"

#define PRIMITIVE(name)                                                                            \
  static Thing name(Expander *x, const Thing *a, __attribute__((unused)) uint32_t count)

enum { MOST_FIELD_BITS = 127 };

static Reg register_in(Expander *x, Thing thing) { return thing_as_register(x, thing, NO_TYPE); }

static Type checked(Expander *x, Type type) {
  if (type_bits(type) > TYPE_MAX_BITS)
    expander_decline(x);
  return type;
}

// ---- Types ----

PRIMITIVE(type_of) { return thing_type(thing_as_type(x, a[0])); }
PRIMITIVE(bits) { return thing_number(thing_as_type(x, a[0]).bits); }
PRIMITIVE(lanes) { return thing_number(type_lane_count(thing_as_type(x, a[0]))); }
PRIMITIVE(space) { return thing_number(thing_as_type(x, a[0]).address_space); }
PRIMITIVE(element) { return thing_type(type_element(thing_as_type(x, a[0]))); }
PRIMITIVE(scalar) {
  return thing_type(type_scalar(thing_as_count(x, a[0], 1, LIMIT_INTEGER_BITS)));
}
PRIMITIVE(vector) {
  uint32_t lane_count = thing_as_count(x, a[0], 1, LIMIT_VECTOR_LANES);
  return thing_type(checked(x, type_vector(lane_count, thing_as_type(x, a[1]))));
}
PRIMITIVE(pointer_bits) {
  (void)a;
  return thing_number(function_pointer_type(x->function, 0).bits);
}

// ---- Values ----

PRIMITIVE(is_number) {
  (void)x;
  return thing_number(a[0].kind == THING_NUMBER);
}

PRIMITIVE(constant) {
  return thing_register(emit_constant(x, thing_as_type(x, a[0]), thing_as_number(x, a[1])));
}

PRIMITIVE(cast) {
  Type type = thing_as_type(x, a[0]);
  return thing_register(emit_cast(x, type, thing_as_register(x, a[1], type)));
}

static Thing resize(Expander *x, Opcode extension, const Thing *a) {
  Type type = thing_as_type(x, a[0]);
  return thing_register(emit_resize(x, extension, type, thing_as_register(x, a[1], type)));
}
PRIMITIVE(zext) { return resize(x, G_ZEXT, a); }
PRIMITIVE(sext) { return resize(x, G_SEXT, a); }
PRIMITIVE(anyext) { return resize(x, G_ANYEXT, a); }

PRIMITIVE(field) {
  bool is_known = a[0].kind != THING_REGISTER;
  uint32_t width = is_known ? MOST_FIELD_BITS : thing_as_type(x, a[0]).bits;
  uint32_t low = thing_as_count(x, a[1], 0, width - 1);
  uint32_t size = thing_as_count(x, a[2], 1, width - low);
  if (is_known)
    return thing_number(thing_as_number(x, a[0]) >> low & (((UnsignedNumber)1 << size) - 1));
  return thing_register(emit_field(x, a[0].reg, low, size));
}

PRIMITIVE(trailing_zeros) {
  UnsignedNumber number = thing_as_number(x, a[0]);
  uint32_t zeros = 0;
  if (!number)
    expander_decline(x);
  while (!(number >> zeros & 1))
    zeros++;
  return thing_number(zeros);
}

// The arguments after the first are the choices.
PRIMITIVE(pick) { return a[1 + thing_as_count(x, a[0], 0, count - 2)]; }

// A division that gives poison where it would have undefined behaviour.
PRIMITIVE(speculate) {
  if (a[0].kind != THING_OPCODE || a[0].opcode < G_SDIV || a[0].opcode > G_UREM)
    expander_fail(x, "expected G_SDIV, G_UDIV, G_SREM or G_UREM");
  Instr *division = emit_generic(x, a[0].opcode, &NO_TYPE, 1, a + 1, 2);
  division->flags |= FLAG_SPECULATED;
  return thing_register(instr_reg(division, 0));
}

// A float, subject to the instruction's nnan, ninf and nsz.
PRIMITIVE(flagged) {
  Flags flags = x->instr->flags & (FLAG_NNAN | FLAG_NINF | FLAG_NSZ);
  if (!flags)
    return a[0];
  Thing always = thing_register(emit_constant(x, type_scalar(1), 1));
  Instr *select = emit_generic(x, G_SELECT, &NO_TYPE, 1, (Thing[]){always, a[0], a[0]}, 3);
  select->flags = flags;
  return thing_register(instr_reg(select, 0));
}

// The physical register that the instruction being expanded read for this value, if any.
static Reg physical_source(const Expander *x, Thing thing) {
  vec_each (instr, &x->pending)
    if (thing.kind == THING_REGISTER && (*instr)->opcode == OP_COPY &&
        instr_reg(*instr, 0) == thing.reg && reg_is_physical(instr_reg(*instr, 1)))
      return instr_reg(*instr, 1);
  return REG_NONE;
}

PRIMITIVE(is_register) {
  return thing_number(physical_source(x, a[0]) &&
                      physical_source(x, a[0]) == physical_source(x, a[1]));
}

PRIMITIVE(discards_result) {
  (void)a;
  const Operand *def = x->instr->operands;
  return thing_number(instr_def_count(x->instr) && operand_is_physical(def) &&
                      target_reg_is_zero(x->target, def->reg));
}

// Whether a key of machineFunctionInfo, such as mode.ieee, is false.
PRIMITIVE(is_disabled) {
  if (a[0].kind != THING_WORD)
    expander_fail(x, "expected a key of machineFunctionInfo");
  if (x->mode.is_enabled)
    return thing_number(!x->mode.is_enabled(x->mode.context, a[0].word));
  const Field *field = field_find(&x->source->header, "machineFunctionInfo");
  for (Str rest = a[0].word; field && rest.size;)
    field = field_find(field, str_copy(&x->arena, str_cut(&rest, '.')).data);
  return thing_number(field && str_is(field->text, "false"));
}

PRIMITIVE(has_feature) {
  if (a[0].kind != THING_WORD)
    expander_fail(x, "expected the name of a feature");
  if (x->mode.is_enabled)
    return thing_number(x->mode.is_enabled(x->mode.context, a[0].word));
  bool has = target_has_feature(x->target, str_copy(&x->arena, a[0].word).data);
  for (Str rest = x->source->features; rest.size;) {
    Str feature = str_cut(&rest, ',');
    if (str_equal(str_drop(feature, 1), a[0].word))
      has = *feature.data == '+';
  }
  return thing_number(has);
}

// ---- Vectors ----

PRIMITIVE(build) {
  Type lane = type_element(thing_as_type(x, a[0]));
  Operand *parts = arena_array(&x->arena, Operand, count);
  for (uint32_t i = 1; i < count; i++)
    parts[i] = operand_use(emit_cast(x, lane, thing_as_register(x, a[i], lane)));
  if (count == 2)
    return thing_register(parts[1].reg);
  Type type =
      checked(x, type_vector(thing_as_count(x, thing_number(count - 1), 2, UINT16_MAX), lane));
  return thing_register(emit_value(x, G_BUILD_VECTOR, type, parts + 1, count - 1));
}

PRIMITIVE(shuffle) {
  Reg first = register_in(x, a[0]);
  Type type = expander_type(x, first);
  uint32_t size = thing_as_count(x, thing_number(count - 2), 1, LIMIT_VECTOR_LANES);
  int32_t *mask = arena_array(&x->function->arena, int32_t, size);
  for (uint32_t i = 0; i < size; i++)
    mask[i] = (int32_t)thing_as_count(x, a[i + 2], 0, 2 * type_lane_count(type) - 1);
  Operand uses[] = {operand_use(first),
                    operand_use(emit_cast(x, type, thing_as_register(x, a[1], type))),
                    {.kind = OPERAND_SHUFFLE_MASK, .mask = {mask, size}}};
  return thing_register(
      emit_value(x, G_SHUFFLE_VECTOR, checked(x, type_vector(size, type)), uses, COUNT_OF(uses)));
}

// ---- Symbols ----

PRIMITIVE(is_symbol) {
  (void)x;
  return thing_number(a[0].kind == THING_OPERAND);
}

PRIMITIVE(has_flags) {
  if (a[1].kind != THING_WORD)
    expander_fail(x, "expected target-flags(...)");
  uint32_t wanted = 0, value;
  for (Str rest = a[1].word; rest.size; wanted |= value) {
    Str name = str_trim(str_cut(&rest, ','));
    if (!target_find_value(x->target, TARGET_DIRECT_FLAG, name, &value) &&
        !target_find_value(x->target, TARGET_BITMASK_FLAG, name, &value))
      expander_decline(x);
  }
  return thing_number(a[0].kind == THING_OPERAND && a[0].operand->target_flags == wanted);
}

PRIMITIVE(offset_of) {
  if (a[0].kind != THING_OPERAND)
    expander_decline(x);
  return thing_number(a[0].operand->offset);
}

PRIMITIVE(address) {
  if (a[0].kind != THING_OPERAND)
    expander_decline(x);
  Reg pointer = emit_address(x, a[0].operand);
  return thing_register(emit_cast(x, type_scalar(expander_type(x, pointer).bits), pointer));
}

// ---- Memory ----

PRIMITIVE(load) { return emit_load(x, a, ORDERS_NOTHING); }
PRIMITIVE(ordered_load) { return emit_load(x, a, ORDERS_BOTH); }
PRIMITIVE(store) { return emit_store(x, a, ORDERS_NOTHING); }
PRIMITIVE(ordered_store) { return emit_store(x, a, ORDERS_BOTH); }
PRIMITIVE(aligned_load) { return require_alignment(x, emit_load(x, a, ORDERS_NOTHING)); }
PRIMITIVE(aligned_store) { return require_alignment(x, emit_store(x, a, ORDERS_NOTHING)); }

#define FIXED(name, count)                                                                         \
  { #name, count, count, name }

const Primitive PRIMITIVES[] = {
    {"type", 1, 1, type_of},
    FIXED(bits, 1),
    FIXED(lanes, 1),
    FIXED(space, 1),
    FIXED(element, 1),
    FIXED(scalar, 1),
    FIXED(vector, 2),
    FIXED(pointer_bits, 0),
    FIXED(is_number, 1),
    FIXED(constant, 2),
    FIXED(cast, 2),
    FIXED(zext, 2),
    FIXED(sext, 2),
    FIXED(anyext, 2),
    FIXED(field, 3),
    FIXED(trailing_zeros, 1),
    {"pick", 2, 0, pick},
    FIXED(speculate, 3),
    FIXED(flagged, 1),
    FIXED(is_register, 2),
    FIXED(discards_result, 0),
    FIXED(is_disabled, 1),
    FIXED(has_feature, 1),
    {"build", 2, 0, build},
    {"shuffle", 3, 0, shuffle},
    FIXED(is_symbol, 1),
    FIXED(has_flags, 2),
    FIXED(offset_of, 1),
    FIXED(address, 1),
    FIXED(aligned_load, 2),
    FIXED(aligned_store, 2),
    FIXED(load, 2),
    FIXED(ordered_load, 2),
    FIXED(store, 2),
    FIXED(ordered_store, 2),
    {"atomic", 4, 5, emit_atomic},
    {0},
};
