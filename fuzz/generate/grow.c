// Random code, typed by the opcode table.
#include "fuzz/generate/draft.h"
#include "fuzz/program.h"
#include "mir/opcode_types.h"
#include "prove/instance.h"

enum { LOOK_BACK = 12, OPCODE_ATTEMPTS = 4, MOST_OPERANDS = 24 };

static bool same_operands(const OpcodeInfo *a, const OpcodeInfo *b) {
  if (a->slot_count != b->slot_count || a->def_count != b->def_count ||
      a->variadic != b->variadic || !(a->types[0].elements & b->types[0].elements))
    return false;
  for (uint32_t i = 0; i < a->slot_count; i++)
    if (a->slots[i].kind != b->slots[i].kind ||
        (a->slots[i].type_index != b->slots[i].type_index && a->slot_count == 2))
      return false;
  return a->type_count == b->type_count || a->slot_count > 2;
}

void vocabulary_init(Vocabulary *vocabulary, Arena *arena, const Target *target, const Abi *abi) {
  *vocabulary = (Vocabulary){.lane_index_bits = target_vector_index_bits(target), .abi = abi};
  for (Opcode opcode = OPCODE_GENERIC_FIRST; opcode < OPCODE_NEWER_FIRST; opcode++)
    if (opcode_suits_rules(opcode_info(opcode)) && meaning_exists(opcode) &&
        opcode_info(opcode)->types[0].shapes != SHAPE_SCALABLE)
      vec_push(arena, &vocabulary->all, opcode);
  vec_each (opcode, &vocabulary->all)
    vec_each (other, &vocabulary->all)
      if (same_operands(opcode_info(*opcode), opcode_info(*other)))
        vec_push(arena, &vocabulary->siblings[*opcode], *other);
}

Reg draft_emit(Draft *draft, Opcode opcode, Type type, const Reg *uses, uint32_t use_count) {
  Reg def = function_new_vreg(draft->function, type);
  insert_instr(draft->block, draft->position, opcode, def, uses, use_count);
  return def;
}

// ---- Constants ----

static Reg emit_literal(Draft *draft, Type type, Operand literal) {
  Reg reg =
      draft_emit(draft, literal.kind == OPERAND_FLOAT ? G_FCONSTANT : G_CONSTANT, type, NULL, 0);
  instr_add_operand(draft->function, function_def(draft->function, reg), literal);
  return reg;
}

static Reg grow_lane(Draft *draft, Type type, bool is_float) {
  FloatFormat format = is_float ? type_float_format(type) : FLOAT_NONE;
  return emit_literal(draft, type,
                      format ? operand_float(format, pick_float(draft, format))
                             : operand_int(pick_integer(draft, type.bits)));
}

static Reg emit_splat(Draft *draft, Type type, Reg lane, bool is_float, bool is_exact) {
  if (!type_is_vector(type))
    return lane;
  if (type.scalable)
    return draft_emit(draft, G_SPLAT_VECTOR, type, &lane, 1);
  Reg *lanes = arena_array(draft->scratch, Reg, type.lanes);
  for (uint32_t i = 0; i < type.lanes; i++)
    lanes[i] = is_exact || !i || draft_one_in(draft, 2) ? lane
               : draft_one_in(draft, draft->is_translated ? 16 : 4)
                   ? draft_emit(draft, G_IMPLICIT_DEF, type_element(type), NULL, 0)
                   : grow_lane(draft, type_element(type), is_float);
  return draft_emit(draft, G_BUILD_VECTOR, type, lanes, type.lanes);
}

Reg grow_integer(Draft *draft, Type type, Int value) {
  Reg lane = emit_literal(draft, type_element(type), operand_int(value));
  return emit_splat(draft, type, lane, false, true);
}

Reg grow_constant(Draft *draft, Type type, bool is_float) {
  Reg lane = grow_lane(draft, type_element(type), is_float);
  return emit_splat(draft, type, lane, is_float, !draft_one_in(draft, 3));
}

// ---- Values ----

// One of the arguments, or of the values just before the draft's position; or REG_NONE.
static Reg earlier_value(Draft *draft, Type type) {
  Function *function = draft->function;
  const Instr *instr = draft->position ? draft->position->previous : draft->block->last;
  Reg found = REG_NONE;
  for (uint32_t count = 0, seen = 0; instr && count < LOOK_BACK; instr = instr->previous, count++)
    each_operand (operand, instr)
      if (operand_is_vreg(operand) && (operand_is_def(operand) || !instr_is_phi(instr)) &&
          type_identical(function_type(function, operand->reg), type) &&
          draft_one_in(draft, ++seen))
        found = operand->reg;
  return found;
}

static Reg grow_tree(Draft *draft, Type type, bool is_float, uint32_t depth) {
  for (uint32_t attempt = 0; attempt < OPCODE_ATTEMPTS; attempt++) {
    Opcode opcode = is_float ? draft_item(draft, &draft->vocabulary->all) : pick_opcode(draft);
    const OpcodeInfo *info = opcode_info(opcode);
    uint32_t def = draft_below(draft, info->def_count);
    Type types[OPCODE_MAX_TYPES] = {0};
    types[info->slots[def].type_index] = type;
    if (!opcode_accepts_types(opcode, types, TYPES_VALID, NULL) ||
        (type.bits > 1 && (info->types[info->slots[def].type_index].relations & RELATION_BOOLEAN) &&
         !draft_one_in(draft, 8)))
      continue;
    const Instr *instr = grow_instr(draft, opcode, types, depth - 1);
    if (instr)
      return instr_reg(instr, def);
  }
  return REG_NONE;
}

Reg grow_value(Draft *draft, Type type, bool is_float, uint32_t depth) {
  uint32_t roll = draft_below(draft, 32);
  Reg reg = REG_NONE;
  if (roll == 0 && (!draft->is_translated || draft_one_in(draft, 8)))
    reg = draft_emit(draft, G_IMPLICIT_DEF, type, NULL, 0);
  else if (roll < 4)
    reg = grow_constant(draft, type, is_float);
  else if (roll < 10)
    reg = earlier_value(draft, type);
  else if (roll < 20 && depth)
    reg = grow_tree(draft, type, is_float, depth);
  return reg ? reg : function_new_vreg(draft->function, type);
}

Reg grow_partly_known(Draft *draft, Reg value) {
  Arena *arena = &draft->function->arena;
  Type type = function_type(draft->function, value);
  if (type_has_pointers(type) || draft_one_in(draft, 8))
    return value;
  if (type.bits > 1 && draft_one_in(draft, 3)) {
    value = draft_emit(draft, G_SEXT_INREG, type, &value, 1);
    instr_add_operand(draft->function, function_def(draft->function, value),
                      operand_immediate(pick_between(draft, 1, type.bits - 1)));
    return value;
  }
  Int free = int_zero(arena, type.bits);
  for (uint32_t count = 1 + draft_below(draft, 4); count; count--) {
    uint32_t reach = draft_one_in(draft, 2) ? type.bits : MIN(type.bits, 4);
    free = int_or(arena, free, int_one_bit(arena, type.bits, draft_below(draft, reach)));
  }
  Reg uses[] = {value, grow_integer(draft, type, free)};
  uses[0] = draft_emit(draft, G_AND, type, uses, 2);
  if (draft_one_in(draft, 3))
    return uses[0];
  uses[1] = grow_integer(draft, type,
                         int_and(arena, pick_integer(draft, type.bits), int_not(arena, free)));
  return draft_emit(draft, G_OR, type, uses, 2);
}

Reg grow_condition(Draft *draft, uint32_t depth) {
  static const Opcode LOGIC[] = {G_AND, G_AND, G_OR, G_OR, G_XOR};
  Type types[OPCODE_MAX_TYPES] = {type_scalar(1)};
  if (depth && draft_one_in(draft, 4)) {
    Reg uses[2] = {grow_condition(draft, depth - 1)};
    uses[1] = grow_condition(draft, depth - 1);
    return draft_emit(draft, draft_among(draft, LOGIC), types[0], uses, 2);
  }
  const Instr *comparison =
      draft_one_in(draft, 4)
          ? NULL
          : grow_instr(draft, draft_one_in(draft, 3) ? G_FCMP : G_ICMP, types, depth);
  return comparison ? instr_reg(comparison, 0) : grow_value(draft, type_scalar(1), false, 1);
}

// A constant, or an index that may be extended and scaled.
static Reg grow_offset(Draft *draft, Type type, bool is_in_global) {
  Arena *arena = &draft->function->arena;
  if (is_in_global)
    return grow_integer(
        draft, type,
        int_from_u64(arena, type.bits, draft_below(draft, PROGRAM_VARIABLE_BYTES / 2)));
  if (draft_one_in(draft, 2)) {
    int64_t step = (int64_t)draft_below(draft, 5) - 2, edge = INT64_C(1) << draft_below(draft, 17);
    return grow_integer(
        draft, type,
        int_from_i64(arena, type.bits, (draft_one_in(draft, 3) ? -edge : edge) + step));
  }
  Type narrow = type_scalar(type.bits >> draft_below(draft, 3));
  Reg uses[2] = {grow_value(draft, narrow, false, 1)};
  if (narrow.bits < type.bits)
    uses[0] = draft_emit(draft, draft_one_in(draft, 2) ? G_SEXT : G_ZEXT, type, uses, 1);
  if (draft_one_in(draft, 3))
    return uses[0];
  uses[1] = grow_integer(draft, type, int_from_u64(arena, type.bits, 1 + draft_below(draft, 4)));
  return draft_emit(draft, G_SHL, type, uses, 2);
}

Reg grow_address(Draft *draft) {
  Function *function = draft->function;
  Type pointer = function_pointer_type(function, 0);
  bool is_global = draft_one_in(draft, 4);
  Reg uses[2] = {is_global ? draft_emit(draft, G_GLOBAL_VALUE, pointer, NULL, 0)
                           : function_new_vreg(function, pointer)};
  if (is_global)
    instr_add_operand(function, function_def(function, uses[0]),
                      (Operand){OPERAND_GLOBAL, .text = program_variable(draft_below(draft, 4))});
  while (draft_one_in(draft, 2)) {
    uses[1] = grow_offset(draft, type_scalar(function_index_bits(function, 0)), is_global);
    uses[0] = draft_emit(draft, G_PTR_ADD, pointer, uses, 2);
  }
  return uses[0];
}

// ---- Instructions ----

void instr_types(const Instr *instr, Type *types) {
  for (uint32_t i = 0; i < OPCODE_MAX_TYPES; i++)
    types[i] = NO_TYPE;
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    const Slot *slot = opcode_slot(instr->opcode, i, instr->operand_count);
    if (slot && slot->type_index != SLOT_UNTYPED && operand_is_reg(&instr->operands[i]))
      types[slot->type_index] = instr_type(instr, i);
  }
}

bool operand_wants_float(const Instr *instr, uint32_t index) {
  const Slot *slot = opcode_is_generic(instr->opcode)
                         ? opcode_slot(instr->opcode, index, instr->operand_count)
                         : NULL;
  return slot && slot->type_index != SLOT_UNTYPED &&
         opcode_info(instr->opcode)->types[slot->type_index].elements == ELEMENT_FLOAT;
}

static int64_t pick_content(Draft *draft, Opcode opcode, Range range) {
  if (range.most <= range.least)
    return range.least;
  if (opcode == G_ASSERT_ALIGN)
    return INT64_C(1) << draft_below(draft, 5);
  int64_t number = pick_between(draft, range.least, range.most);
  return number - number % range.step;
}

// Lane `i` of one of the permutations that processors have an instruction for.
static uint32_t permuted_lane(uint32_t kind, uint32_t variant, uint32_t i, uint32_t lanes) {
  switch (kind) {
  case 0: return variant;                                           // a splat
  case 1: return variant + i;                                       // a window
  case 2: return 2 * i + variant % 2;                               // unzip
  case 3: return i / 2 + i % 2 * lanes + variant % 2 * (lanes / 2); // zip
  case 4: return i / 2 * 2 + i % 2 * lanes + variant % 2;           // transpose
  case 5: return i ^ ((2U << variant % 4) - 1);                     // reverse, in blocks
  default: return i + variant % 2 * lanes;                          // one of the operands
  }
}

// Such a permutation, or nearly one.
static void grow_permutation(Draft *draft, Range range, int32_t *lanes, uint32_t count) {
  uint32_t both = (uint32_t)range.most + 1, kind = draft_below(draft, 7);
  uint32_t variant = draft_below(draft, both), reach = draft_one_in(draft, 4) ? both / 2 : both;
  bool has_undef = draft_one_in(draft, 2);
  for (uint32_t i = 0; i < count; i++)
    lanes[i] = has_undef && draft_one_in(draft, 3)
                   ? SHUFFLE_UNDEF
                   : (int32_t)(permuted_lane(kind, variant, i, both / 2) % reach);
  if (draft_one_in(draft, 3))
    lanes[draft_below(draft, count)] = (int32_t)draft_below(draft, both);
}

// Mostly runs of neighbouring lanes, which is what generic rules look for.
static Operand grow_mask(Draft *draft, Range range, uint32_t count) {
  int32_t *lanes = arena_array(&draft->function->arena, int32_t, count);
  uint32_t source_lanes = (uint32_t)(range.most + 1) / 2;
  bool has_runs = draft_one_in(draft, 2);
  for (uint32_t i = 0; i < count; i++) {
    if (!has_runs || draft_one_in(draft, 8))
      lanes[i] = (int32_t)pick_between(draft, range.least, range.most);
    else if (i % source_lanes && lanes[i - 1] < range.most)
      lanes[i] = lanes[i - 1] < 0 ? SHUFFLE_UNDEF : lanes[i - 1] + 1;
    else
      lanes[i] = (int32_t)(draft_below(draft, 2) * source_lanes);
  }
  if (draft_below(draft, 4) < (draft->is_translated ? 3U : 1U))
    grow_permutation(draft, range, lanes, count);
  return (Operand){.kind = OPERAND_SHUFFLE_MASK, .mask = {lanes, count}};
}

static Operand content_for(Draft *draft, Opcode opcode, SlotKind kind, const Type *types) {
  Range range = opcode_content_range(opcode, types);
  FloatFormat format = type_float_format(types[0]);
  switch (kind) {
  case SLOT_INTEGER: return operand_int(pick_integer(draft, types[0].bits));
  case SLOT_FLOAT: return operand_float(format, pick_float(draft, format));
  case SLOT_SHUFFLE_MASK: return grow_mask(draft, range, type_lane_count(types[0]));
  case SLOT_IMMEDIATE: return operand_immediate(pick_content(draft, opcode, range));
  default: return operand_predicate(pick_content(draft, opcode, range));
  }
}

void grow_content(Draft *draft, Instr *instr, uint32_t index) {
  Type types[OPCODE_MAX_TYPES];
  instr_types(instr, types);
  const Slot *slot = opcode_slot(instr->opcode, index, instr->operand_count);
  if (slot->kind != SLOT_FLOAT || type_float_format(types[0]))
    instr->operands[index] = content_for(draft, instr->opcode, slot->kind, types);
}

// A last operand is often a constant, as it is in canonical code.
static Reg grow_operand(Draft *draft, const OpcodeInfo *info, const Slot *slot, Type type,
                        uint32_t depth) {
  bool is_float = info->types[slot->type_index].elements == ELEMENT_FLOAT;
  bool is_last =
      slot == &info->slots[info->slot_count - 1] && info->slot_count > info->def_count + 1;
  if (draft->is_translated && depth && type_identical(type, type_scalar(1)))
    return grow_condition(draft, depth - 1);
  if (is_last && draft_below(draft, 6) < (draft->is_translated ? 2U : 4U))
    return grow_constant(draft, type, is_float);
  return grow_value(draft, type, is_float, depth);
}

Instr *grow_instr(Draft *draft, Opcode opcode, Type *types, uint32_t depth) {
  if (!opcode_suits_rules(opcode_info(opcode)) || !pick_types(draft, opcode, types))
    return NULL;
  const OpcodeInfo *info = opcode_info(opcode);
  uint32_t extra = opcode_part_count(opcode, types) - 1, count = info->slot_count + extra;
  uint32_t def_count = info->def_count + (info->variadic == VARIADIC_DEFS ? extra : 0);
  Operand operands[MOST_OPERANDS];
  for (uint32_t i = 0; i < count; i++) {
    const Slot *slot = opcode_slot(opcode, i, count);
    if (slot->kind != SLOT_REGISTER)
      operands[i] = content_for(draft, opcode, slot->kind, types);
    else if (i < def_count)
      operands[i] = operand_def(function_new_vreg(draft->function, types[slot->type_index]));
    else
      operands[i] = operand_use(
          grow_operand(draft, info, slot, types[slot->type_index], extra > 1 ? 0 : depth));
  }
  Instr *instr = instr_new(draft->function, opcode, operands, count);
  instr->flags = pick_flags(draft, info->flags);
  block_insert(draft->block, draft->position, instr);
  return instr;
}

void grow_user(Draft *draft, Reg value) {
  for (uint32_t attempt = 0; attempt < OPCODE_ATTEMPTS; attempt++) {
    Opcode opcode = pick_opcode(draft);
    const OpcodeInfo *info = opcode_info(opcode);
    uint32_t index = info->def_count;
    while (index < info->slot_count && info->slots[index].kind != SLOT_REGISTER)
      index++;
    if (index == info->slot_count)
      continue;
    Type types[OPCODE_MAX_TYPES] = {0};
    types[info->slots[index].type_index] = function_type(draft->function, value);
    Instr *user = opcode_accepts_types(opcode, types, TYPES_VALID, NULL)
                      ? grow_instr(draft, opcode, types, 0)
                      : NULL;
    if (user) {
      instr_set_reg(user, index + instr_def_count(user) - info->def_count, value);
      return;
    }
  }
}
