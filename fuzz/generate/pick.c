// Random types, constants, flags and opcodes, drawn where rules have their edge cases.
#include "fuzz/generate/draft.h"
#include "mir/opcode_types.h"

#include <math.h>

enum { TYPE_ATTEMPTS = 12, WIDEST = 256, MOST_LANES = 16 };

uint32_t pick_width(Draft *draft) {
  static const uint8_t USUAL[] = {8, 8, 8, 16, 16, 32, 32, 32, 64, 64};
  static const uint8_t ORDINARY[] = {8, 8, 16, 16, 32, 32, 32, 32, 32, 64, 64, 64, 64, 64, 128};
  // Narrow values meet their boundaries by chance.
  static const uint16_t ODD[] = {1,  1,  1,  2,  2,  3,  4,  4,  5,  6,   7,   9,   12,  17,
                                 24, 31, 33, 48, 63, 65, 72, 88, 96, 128, 128, 128, 129, 256};
  if (draft->is_ordinary)
    return draft_among(draft, ORDINARY);
  return draft_one_in(draft, 3) ? draft_among(draft, ODD) : draft_among(draft, USUAL);
}

uint32_t pick_lanes(Draft *draft) {
  static const uint8_t LANES[] = {2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 4, 4, 4, 4, 8};
  if (draft->is_ordinary)
    return 2U << draft_below(draft, 3);
  return draft_one_in(draft, 16) ? 5 + draft_below(draft, 3) : draft_among(draft, LANES);
}

void pick_style(Draft *draft) {
  static const uint8_t FLAG_ODDS[] = {0, 0, 0, 1, 2, 2, 3, 5};
  // Code tends to assume that an amount can hold the value's width, and fits a machine word.
  static const uint8_t AMOUNT_WIDTHS[] = {0, 0, 0, 0, 0, 0, 2, 3, 4, 8, 32, 64, 64, 65, 128, 128};
  draft->amount_width = draft->is_translated ? 0 : draft_among(draft, AMOUNT_WIDTHS);
  draft->is_ordinary = draft->is_translated && !draft_one_in(draft, 3);
  for (uint32_t i = 0; i < DRAFT_WIDTHS; i++)
    draft->widths[i] = pick_width(draft);
  draft->lanes = pick_lanes(draft);
  if (draft->is_ordinary && !draft_one_in(draft, 4))
    draft->lanes = MAX(2, (draft_one_in(draft, 3) ? 64 : 128) / draft->widths[0]);
  draft->likes_vectors = draft_one_in(draft, draft->is_translated ? 3 : 6);
  draft->likes_pointers = draft_one_in(draft, 8);
  draft->likes_small_numbers = draft_one_in(draft, 3);
  draft->flag_odds =
      draft->is_translated && draft_one_in(draft, 2) ? 0 : draft_among(draft, FLAG_ODDS);
}

// ---- Types ----

static uint32_t own_width(Draft *draft) {
  return draft->widths[draft_one_in(draft, 2) ? 0 : draft_below(draft, DRAFT_WIDTHS)];
}

static Type pick_element(Draft *draft, uint8_t elements) {
  static const uint8_t FLOAT_WIDTHS[] = {16, 16, 32, 32, 32, 64, 64};
  if (elements == ELEMENT_POINTER ||
      ((elements & ELEMENT_POINTER) && draft->likes_pointers && draft_one_in(draft, 2)))
    return function_pointer_type(draft->function, draft_one_in(draft, 24));
  uint32_t width = own_width(draft);
  if (elements == ELEMENT_FLOAT && (!float_format_of_width(width) || draft_one_in(draft, 4)))
    width = draft_among(draft, FLOAT_WIDTHS);
  return type_scalar(width);
}

static Type shaped(Draft *draft, Type element, uint8_t shapes) {
  bool is_vector = !(shapes & SHAPE_SCALAR) ||
                   ((shapes & SHAPE_FIXED) && draft->likes_vectors && !draft_one_in(draft, 8));
  if (!is_vector)
    return element;
  uint32_t lanes = draft_one_in(draft, 4) ? pick_lanes(draft) : draft->lanes;
  // Large vectors are slow to run, and show nothing that small ones do not.
  return type_vector(lanes * element.bits > WIDEST ? 2 : lanes, element);
}

Type pick_type(Draft *draft) { return shaped(draft, pick_element(draft, ELEMENT_ANY), SHAPE_ANY); }

// A part or a multiple of the type.
static Type scaled(Draft *draft, Type type) {
  uint32_t factor = draft_one_in(draft, 2) ? 2 : 2 + draft_below(draft, 3);
  bool grows = draft_one_in(draft, 2);
  if (type_is_vector(type) || (grows && draft_one_in(draft, draft->likes_vectors ? 1 : 3))) {
    uint32_t lanes = grows ? type_lane_count(type) * factor : type_lane_count(type) / factor;
    return type_vector(lanes > MOST_LANES || draft_one_in(draft, 4) ? 1 : lanes, type);
  }
  uint32_t bits = grows ? type.bits * factor : type.bits / factor;
  return type_scalar(bits && bits <= WIDEST ? bits : 1);
}

static Type recut(Draft *draft, Type type) {
  uint32_t lanes = type_is_vector(type) && draft_one_in(draft, 2) ? 1 : pick_lanes(draft);
  uint64_t bits = type_bits(type) / lanes;
  return bits && bits <= WIDEST ? type_vector(lanes, type_scalar(bits)) : type;
}

// As in real code, the shift amounts and the like of one piece mostly have one type.
static Type pick_amount_type(Draft *draft, Type value, Type other) {
  if (!draft->is_translated && draft_one_in(draft, 4))
    return other;
  return draft->amount_width ? type_scalar(draft->amount_width) : value;
}

// A guess at a type that stands in those relations to `other`, whichever way round they go.
static Type propose(Draft *draft, const TypeRule *rule, uint32_t relations, Type other) {
  if (type_is_valid(other) && (relations & (RELATION_PART | RELATION_WHOLE)))
    return scaled(draft, other);
  if (type_is_valid(other) && (relations & RELATION_SAME_SIZE))
    return recut(draft, other);
  Type element = pick_element(draft, rule->elements);
  if (rule->relations & RELATION_BOOLEAN)
    element = !draft->is_translated && draft_one_in(draft, 32) ? element : type_scalar(1);
  else if (type_is_valid(other) && (relations & (RELATION_SAME_ELEMENT | RELATION_USUALLY_ELEMENT)))
    element = type_element(other);
  else if (type_is_valid(other) && (relations & (RELATION_NARROWER | RELATION_WIDER)) &&
           draft_one_in(draft, 2) && other.bits > 1 && other.bits < WIDEST)
    element = type_scalar(draft_one_in(draft, 2) ? other.bits * 2 : other.bits / 2);
  else if (type_is_scalar(type_element(other)) && rule->elements == ELEMENT_INTEGER &&
           relations == RELATION_SAME_LANES)
    element = pick_amount_type(draft, type_element(other), element);
  if (type_is_valid(other) && ((relations & RELATION_SAME_LANES) ||
                               ((relations & RELATION_LANES_OR_SCALAR) && draft_one_in(draft, 2))))
    return type_with_element(other, element);
  return shaped(draft, element, rule->shapes);
}

// The width that the target wants of that type, or 0.
static uint32_t fixed_width(const Draft *draft, Opcode opcode, uint32_t index, Type first) {
  if ((opcode == G_EXTRACT_VECTOR_ELT || opcode == G_INSERT_VECTOR_ELT) && index == 2)
    return draft->vocabulary->lane_index_bits;
  if ((opcode == G_PTR_ADD || opcode == G_PTRMASK) && index == 1)
    return function_index_bits(draft->function, first.address_space);
  return 0;
}

static bool pick_one_type(Draft *draft, Opcode opcode, Type *types, uint32_t index) {
  const OpcodeInfo *info = opcode_info(opcode);
  uint32_t other = 0;
  while (index == 0 && other + 1 < info->type_count && !type_is_valid(types[other]))
    other++;
  uint32_t relations = info->types[index ? index : other].relations;
  uint32_t width = fixed_width(draft, opcode, index, types[0]);
  for (uint32_t attempt = 0; attempt < TYPE_ATTEMPTS; attempt++) {
    Type type = propose(draft, &info->types[index], relations, types[other]);
    types[index] = width ? type_with_element(type, type_scalar(width)) : type;
    if (opcode_accepts_types(opcode, types, TYPES_VALID, NULL) &&
        opcode_has_float_formats(opcode, types))
      return true;
    types[index] = NO_TYPE;
  }
  return false;
}

bool pick_types(Draft *draft, Opcode opcode, Type *types) {
  const OpcodeInfo *info = opcode_info(opcode);
  for (uint32_t i = 0; i < info->type_count; i++)
    if (!type_is_valid(types[i]) && !pick_one_type(draft, opcode, types, i))
      return false;
  return opcode_accepts_types(opcode, types, TYPES_VALID, NULL) &&
         opcode_has_float_formats(opcode, types) && opcode_part_count(opcode, types) <= MOST_LANES;
}

// ---- Constants ----

int64_t pick_between(Draft *draft, int64_t least, int64_t most) {
  int64_t width = own_width(draft);
  switch (draft_below(draft, 8)) {
  case 0: return least;
  case 1: return most;
  case 2:
    if (width >= least && width <= most)
      return width;
    break;
  default: break;
  }
  return least + draft_below(draft, (uint32_t)(most - least + 1));
}

// What a shift amount or a bit's place might be.
static uint32_t pick_amount(Draft *draft, uint32_t width) {
  uint32_t bits = draft_one_in(draft, 2) ? width : own_width(draft);
  switch (draft_below(draft, 10)) {
  case 0: return bits - 1;
  case 1: return bits;
  case 2: return bits / 2;
  case 3: return draft_below(draft, 4);
  case 4: return draft_below(draft, (bits + 7) / 8) * 8;
  case 5: return draft_one_in(draft, 2) ? bits + 1 : bits - draft->widths[1] % bits;
  default: return draft_below(draft, bits);
  }
}

static Int pick_relative(Draft *draft, uint32_t width) {
  Arena *arena = &draft->function->arena;
  Int earlier = draft->constants[draft_below(draft, MIN(draft->constant_count, DRAFT_CONSTANTS))];
  Int same = (draft_one_in(draft, 2) ? int_sext : int_zext)(arena, earlier, width);
  uint32_t amount = (uint32_t)int_limited(earlier, width);
  switch (draft_below(draft, 12)) {
  case 0: return int_neg(arena, same);
  case 1: return int_not(arena, same);
  case 2: return int_add(arena, same, int_from_u64(arena, width, 1));
  case 3: return int_sub(arena, same, int_from_u64(arena, width, 1));
  case 4:
  case 5: return int_sub(arena, int_from_u64(arena, width, own_width(draft)), same);
  case 6: return int_low_bits(arena, width, draft_one_in(draft, 2) ? amount : width - amount);
  case 7: return int_high_bits(arena, width, draft_one_in(draft, 2) ? amount : width - amount);
  case 8: return int_xor(arena, same, int_one_bit(arena, width, pick_amount(draft, width)));
  case 9: return int_add(arena, same, int_one_bit(arena, width, pick_amount(draft, width)));
  default: return same;
  }
}

static Int random_bits(Draft *draft, uint32_t width) {
  return int_random(&draft->function->arena, width, draft->random);
}

static Int pick_boundary(Draft *draft, uint32_t width) {
  Arena *arena = &draft->function->arena;
  uint32_t amount = pick_amount(draft, width);
  switch (draft_below(draft, draft->likes_small_numbers ? 48 : 20)) {
  case 0:
  case 1: return int_zero(arena, width);
  case 2:
  case 3: return int_from_u64(arena, width, 1);
  case 4:
  case 5: return int_all_ones(arena, width);
  case 6: return int_signed_min(arena, width);
  case 7: return int_signed_max(arena, width);
  case 8:
  case 9: return int_one_bit(arena, width, amount);
  case 10:
  case 11: return int_low_bits(arena, width, amount);
  case 12: return int_bit_range(arena, width, amount, width);
  case 13: return int_bit_range(arena, width, amount, amount + 1 + draft_below(draft, width));
  case 17: return int_low_bits(arena, width, MIN(width / 2, 8U << draft_below(draft, 3)));
  case 14: return int_from_i64(arena, width, (int64_t)draft_below(draft, 24) - 8);
  case 15:
  case 16: return random_bits(draft, width);
  default: return int_from_u64(arena, width, amount);
  }
}

void draft_remember(Draft *draft, Int constant) {
  draft->constants[draft->constant_count++ % DRAFT_CONSTANTS] = constant;
}

Int pick_integer(Draft *draft, uint32_t width) {
  Int value = draft->constant_count && draft_one_in(draft, 3) ? pick_relative(draft, width)
                                                              : pick_boundary(draft, width);
  draft_remember(draft, value);
  return value;
}

Int pick_float(Draft *draft, FloatFormat format) {
  static const double VALUES[] = {0, 0, 0, 1, 1, 2, 0.5, 3, 0.1, 65504, 1e30, INFINITY};
  Arena *arena = &draft->function->arena;
  uint32_t width = float_width(format);
  Int value;
  // Not every pattern of 80 bits is a number.
  switch (format == FLOAT_X87 ? 0 : draft_below(draft, 12)) {
  case 1: value = float_default_nan(arena, format); break;
  case 2: // a signalling NaN
    value = int_or(arena, float_infinity(arena, format), int_from_u64(arena, width, 1));
    break;
  case 3: value = int_from_u64(arena, width, 1); break;
  case 4:
  case 5: value = random_bits(draft, width); break;
  default: value = float_from_double(arena, format, draft_among(draft, VALUES)); break;
  }
  return draft_one_in(draft, 3) ? int_xor(arena, value, int_signed_min(arena, width)) : value;
}

// ---- Flags and opcodes ----

Flags pick_flags(Draft *draft, Flags allowed) {
  Flags flags = 0;
  for (allowed &= ~FLAG_NONNULL; allowed && draft->flag_odds; allowed &= allowed - 1)
    if (draft_one_in(draft, draft->flag_odds))
      flags |= allowed & -allowed;
  return flags;
}

Opcode pick_opcode(Draft *draft) {
  // Those that analyses know something of, and that most rules look for.
  static const Opcode COMMON[] = {
      G_ADD,  G_SUB,   G_MUL,    G_AND,    G_AND,  G_AND,        G_OR,     G_OR,
      G_XOR,  G_SHL,   G_SHL,    G_LSHR,   G_LSHR, G_ASHR,       G_ZEXT,   G_ZEXT,
      G_SEXT, G_TRUNC, G_ANYEXT, G_SELECT, G_ICMP, G_SEXT_INREG, G_FREEZE, G_BUILD_VECTOR};
  return draft_one_in(draft, 3) ? draft_item(draft, &draft->vocabulary->all)
                                : draft_among(draft, COMMON);
}

int pick_use(Draft *draft, const Instr *instr) {
  int found = -1;
  for (uint32_t i = 0, seen = 0; i < instr->operand_count && !instr_is_phi(instr); i++)
    if (operand_is_vreg_use(&instr->operands[i]) && draft_one_in(draft, ++seen))
      found = (int)i;
  return found;
}
