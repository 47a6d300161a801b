#include "reduce/retype.h"

#include "reduce/arguments_and_results.h"

typedef struct Change {
  uint32_t from, to;
  bool of_lanes;
} Change;

static Type changed_type(Change change, Type type) {
  if (!type_is_valid(type) || type.scalable)
    return type;
  if (change.of_lanes)
    return type_lane_count(type) == change.from ? type_vector(change.to, type) : type;
  if (type.bits == change.from && !type_has_pointers(type))
    type.bits = change.to;
  return type;
}

// The corresponding value at the new width: a boundary value stays a boundary value.
static Int rescaled(Arena *arena, Int value, uint32_t width, Change change) {
  const uint32_t least_with_boundaries = 4;
  if (change.of_lanes || change.from <= least_with_boundaries)
    return int_sext(arena, value, width);
  if (width != value.width && int_is_signed_min(value))
    return int_signed_min(arena, width);
  if (width != value.width && int_is_signed_max(value))
    return int_signed_max(arena, width);
  uint64_t small = int_limited(value, UINT32_MAX);
  if (small + 1 >= change.from && small <= change.from + 1)
    return int_from_u64(arena, width, small - change.from + change.to);
  return int_sext(arena, value, width);
}

static void forward(Instr *instr, uint32_t index) {
  Function *function = instr->block->function;
  Reg from = instr_reg(instr, 0), to = instr_reg(instr, index);
  instr_erase(instr);
  function_replace_uses(function, from, to);
}

static void resize_operands(Instr *instr, uint32_t count) {
  while (instr->operand_count > count + 1)
    instr_remove_operand(instr, instr->operand_count - 1);
  for (uint32_t i = 1; instr->operand_count <= count; i++)
    instr_add_operand(instr->block->function, instr, operand_use(instr_reg(instr, i)));
}

static void adapt_constant(Instr *instr, Change change) {
  Function *function = instr->block->function;
  Type type = instr_type(instr, 0);
  Operand *literal = &instr->operands[1];
  FloatFormat format = type_float_format(type);
  if (literal->kind == OPERAND_INT)
    *literal = operand_int(rescaled(&function->arena, literal->value, type.bits, change));
  else if (literal->kind == OPERAND_FLOAT && format != FLOAT_NONE &&
           literal->value.width != type.bits && literal->float_format != FLOAT_PPC)
    *literal = operand_float(format, float_convert(&function->arena, literal->float_format, format,
                                                   literal->value, ROUND_NEAREST_EVEN));
  if (!type_is_vector(type))
    return;
  Reg vector = instr_reg(instr, 0), lane = function_new_vreg(function, type_element(type));
  instr_set_reg(instr, 0, lane);
  resize_operands(insert_instr(instr->block, instr->next, G_BUILD_VECTOR, vector, &lane, 1),
                  type.lanes);
}

static void adapt_cast(Instr *instr) {
  uint32_t to = instr_type(instr, 0).bits, from = instr_type(instr, 1).bits;
  if (type_equal(instr_type(instr, 0), instr_type(instr, 1))) {
    forward(instr, 1);
  } else if ((instr->opcode == G_TRUNC) != (to < from) && instr->opcode != G_BITCAST) {
    instr->opcode = to < from ? G_TRUNC : G_ZEXT;
    instr->flags = 0;
  }
}

static void adapt_mask(Instr *instr) {
  Operand *mask = &instr->operands[3];
  uint32_t count = type_lane_count(instr_type(instr, 0));
  int32_t limit = 2 * (int32_t)type_lane_count(instr_type(instr, 1));
  int32_t *lanes = arena_array(&instr->block->function->arena, int32_t, count);
  for (uint32_t i = 0; i < count && mask->mask.count; i++) {
    int32_t lane = mask->mask.lanes[i % mask->mask.count];
    lanes[i] = lane < 0 ? lane : lane % limit;
  }
  mask->mask.lanes = lanes;
  mask->mask.count = count;
}

// The type in memory of a load or store, in a memory operand of its own; or NULL.
static Type *accessed_type(Instr *instr) {
  if (instr->memory_count != 1 || instr->opcode == G_MEMSET || instr->opcode == G_MEMSET_INLINE)
    return NULL;
  MemoryOperand *memory =
      arena_copy(&instr->block->function->arena, instr->memory[0], sizeof *memory);
  instr->memory[0] = memory;
  return &memory->type;
}

// An invalid function may have any operands.
static bool has_usual_operands(const Instr *instr) {
  return opcode_is_generic(instr->opcode) && instr->operand_count >= 2 &&
         instr->operand_count >= opcode_info(instr->opcode)->slot_count &&
         operand_is_vreg(&instr->operands[0]) && type_is_valid(instr_type(instr, 0));
}

static void adapt(Instr *instr, Change change) {
  Type *accessed = accessed_type(instr);
  if (accessed)
    *accessed = changed_type(change, *accessed);
  if (!has_usual_operands(instr))
    return;
  Type type = instr_type(instr, 0);
  if (instr->opcode == G_CONSTANT || instr->opcode == G_FCONSTANT || instr->opcode == G_VSCALE)
    adapt_constant(instr, change);
  else if (!operand_is_vreg(&instr->operands[1]))
    return;
  switch (instr->opcode) {
  case G_TRUNC:
  case G_ZEXT:
  case G_SEXT:
  case G_ANYEXT:
  case G_BITCAST: adapt_cast(instr); break;
  case G_BUILD_VECTOR:
    if (type_is_vector(type))
      resize_operands(instr, type.lanes);
    else
      forward(instr, 1);
    break;
  case G_SHUFFLE_VECTOR:
    if (instr->operands[3].kind == OPERAND_SHUFFLE_MASK)
      adapt_mask(instr);
    break;
  case G_SEXT_INREG:
  case G_ASSERT_SEXT:
  case G_ASSERT_ZEXT:
    if (instr->operands[2].kind == OPERAND_IMMEDIATE && instr->operands[2].immediate >= type.bits)
      instr->operands[2].immediate = type.bits - 1;
    break;
  default: break;
  }
}

static void retype(Function *function, Change change) {
  vec_each (vreg, &function->vregs)
    vreg->type = changed_type(change, vreg->type);
  each_block (block, function)
    each_instr_safe (instr, block)
      adapt(instr, change);
}

void retype_width(Function *function, uint32_t from, uint32_t to) {
  retype(function, (Change){from, to, false});
}

void retype_lanes(Function *function, uint32_t from, uint32_t to) {
  retype(function, (Change){from, to, true});
}

void retype_as_scalable(Function *function) {
  vec_each (vreg, &function->vregs)
    vreg->type.scalable = type_is_vector(vreg->type);
  each_function_instr (instr, function) {
    Type *accessed = accessed_type(instr);
    if (accessed)
      accessed->scalable = type_is_vector(*accessed);
    if (instr->opcode == G_BUILD_VECTOR) {
      instr->opcode = G_SPLAT_VECTOR;
      resize_operands(instr, 1);
    }
  }
}
