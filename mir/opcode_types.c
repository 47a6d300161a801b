#include "mir/opcode_types.h"

enum { BYTE_PAIR_BITS = 16, LEAST_THREE_WAY_BITS = 2 };

static unsigned elements_of(Type type, TypeRigor rigor) {
  switch ((TypeKind)type.kind) {
  case TYPE_SCALAR:
    if (rigor == TYPES_USUAL && type_float_format(type) == FLOAT_NONE)
      return ELEMENT_INTEGER;
    return ELEMENT_NUMBER;
  case TYPE_INTEGER: return ELEMENT_INTEGER;
  case TYPE_FLOAT:
  case TYPE_BFLOAT: return ELEMENT_FLOAT;
  case TYPE_POINTER: return ELEMENT_POINTER;
  default: return 0;
  }
}

static unsigned shape_of(Type type) {
  if (!type_is_vector(type))
    return SHAPE_SCALAR;
  return type.scalable ? SHAPE_SCALABLE : SHAPE_FIXED;
}

static bool is_part_of(Type part, Type whole, TypeRigor rigor) {
  if (type_bits(part) == 0 || type_bits(whole) % type_bits(part) != 0 ||
      type_bits(whole) == type_bits(part) || part.scalable != whole.scalable)
    return false;
  if (type_is_vector(part))
    return type_is_vector(whole) &&
           (type_same_element(part, whole) || (rigor == TYPES_VALID && type_has_pointers(whole)));
  if (rigor == TYPES_VALID)
    return true;
  return type_is_vector(whole) ? type_same_element(part, whole)
                               : !type_has_pointers(part) && !type_has_pointers(whole);
}

static bool is_element_or_wider(Type type, Type first, TypeRigor rigor) {
  if (rigor == TYPES_USUAL)
    return type_same_element(type, first);
  if (type_is_vector(type) == type_is_vector(first))
    return true;
  return type_is_vector(type) ? first.bits >= type.bits : type.bits >= first.bits;
}

static bool can_be_cast(Type type, Type first, TypeRigor rigor) {
  if (type_identical(type, first) || type_bits(type) != type_bits(first) ||
      type.scalable != first.scalable || type_is_pointer(type) != type_is_pointer(first))
    return false;
  return rigor == TYPES_VALID || (!type_has_pointers(type) && !type_has_pointers(first));
}

static bool relation_holds(unsigned relation, Type type, Type first, TypeRigor rigor) {
  switch (relation) {
  case RELATION_SAME_LANES: return type_same_lanes(type, first);
  case RELATION_LANES_OR_SCALAR: return !type_is_vector(type) || type_same_lanes(type, first);
  case RELATION_NARROWER: return type.bits < first.bits;
  case RELATION_WIDER: return type.bits > first.bits;
  case RELATION_SAME_ELEMENT: return type_same_element(type, first);
  case RELATION_USUALLY_ELEMENT: return is_element_or_wider(type, first, rigor);
  case RELATION_SAME_SIZE: return can_be_cast(type, first, rigor);
  case RELATION_SMALLER: return type_bits(type) < type_bits(first);
  case RELATION_LARGER: return type_bits(type) > type_bits(first);
  case RELATION_NOT_SMALLER: return type_bits(type) >= type_bits(first);
  case RELATION_NOT_LARGER: return type_bits(type) <= type_bits(first);
  case RELATION_PART: return is_part_of(type, first, rigor);
  case RELATION_WHOLE: return is_part_of(first, type, rigor);
  case RELATION_OTHER_SPACE: return type.address_space != first.address_space;
  case RELATION_BOOLEAN: return rigor == TYPES_VALID || type.bits == 1;
  case RELATION_WHOLE_BYTES: return type.bits % BYTE_PAIR_BITS == 0;
  case RELATION_TWO_BITS: return type.bits >= LEAST_THREE_WAY_BITS;
  default: return true;
  }
}

static bool obeys(const TypeRule *rule, Type type, Type first, TypeRigor rigor, TypeFault *fault) {
  bool takes_token = rule->elements == ELEMENT_ANY && rigor == TYPES_VALID;
  if (!(elements_of(type, rigor) & rule->elements) && !(takes_token && type_is_token(type))) {
    fault->elements = rule->elements;
    return false;
  }
  if (!(shape_of(type) & rule->shapes)) {
    fault->shapes = rule->shapes;
    return false;
  }
  unsigned rest = rule->relations & (type_is_valid(first) ? ~0U : RELATIONS_OF_ONE_TYPE);
  for (; rest; rest &= rest - 1) {
    if (!relation_holds(rest & -rest, type, first, rigor)) {
      fault->relation = rest & -rest;
      return false;
    }
  }
  return true;
}

bool opcode_accepts_types(Opcode opcode, const Type *types, TypeRigor rigor, TypeFault *fault) {
  const OpcodeInfo *info = opcode_info(opcode);
  for (uint8_t index = 0; index < info->type_count; index++) {
    TypeFault found = {.type_index = index};
    if (type_is_valid(types[index]) &&
        !obeys(&info->types[index], types[index], types[0], rigor, &found)) {
      if (fault)
        *fault = found;
      return false;
    }
  }
  return true;
}

uint32_t opcode_part_count(Opcode opcode, const Type *types) {
  const OpcodeInfo *info = opcode_info(opcode);
  if (info->variadic == VARIADIC_DEFS)
    return (uint32_t)(type_bits(types[1]) / type_bits(types[0]));
  if (info->variadic != VARIADIC_USES)
    return 1;
  if (info->types[1].relations & RELATION_PART)
    return (uint32_t)(type_bits(types[0]) / type_bits(types[1]));
  return type_lane_count(types[0]);
}

Opcode resized_opcode(Opcode family, Type to, Type from) {
  if (family == G_BITCAST && !type_equal(to, from))
    return type_has_pointers(from) == type_has_pointers(to) ? G_BITCAST
           : type_has_pointers(from)                        ? G_PTRTOINT
                                                            : G_INTTOPTR;
  if (family == G_BITCAST || to.bits == from.bits)
    return OP_COPY;
  return to.bits > from.bits ? family : family == G_FPEXT ? G_FPTRUNC : G_TRUNC;
}

bool opcode_has_float_formats(Opcode opcode, const Type *types) {
  const OpcodeInfo *info = opcode_info(opcode);
  for (uint32_t i = 0; i < info->type_count; i++)
    if (info->types[i].elements == ELEMENT_FLOAT && type_is_valid(types[i]) &&
        !type_float_format(types[i]))
      return false;
  return true;
}
