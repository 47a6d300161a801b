#include "combiner/analysis/constants.h"

#include "base/limits.h"

Reg reg_ignoring_copies(const Worklist *worklist, Reg reg) {
  const Function *function = worklist->function;
  for (unsigned step = 0; step < LIMIT_NESTING; step++) {
    const Instr *def = function_def(function, reg);
    if (!def ||
        (def->opcode != OP_COPY && (def->opcode < G_ASSERT_SEXT || def->opcode > G_ASSERT_ALIGN)))
      break;
    Type type = function_type(function, instr_reg(def, 1));
    if (!type_is_valid(type) || def->operands[1].subreg ||
        !type_equal(type, function_type(function, reg)))
      break;
    reg = instr_reg(def, 1);
  }
  return reg;
}

Instr *def_ignoring_copies(const Worklist *worklist, Reg reg) {
  return function_def(worklist->function, reg_ignoring_copies(worklist, reg));
}

Instr *def_with_opcode(const Worklist *worklist, Reg reg, uint32_t opcode) {
  Instr *def = def_ignoring_copies(worklist, reg);
  return def && def->opcode == opcode ? def : NULL;
}

static bool is_passed(const Instr *def, Reach reach) {
  switch (def->opcode) {
  case G_ANYEXT: return reach == REACH_ANYEXT;
  case OP_COPY:
    return reach >= REACH_CASTS && !def->operands[1].subreg && type_is_valid(instr_type(def, 0));
  case G_TRUNC:
  case G_SEXT:
  case G_ZEXT:
  case G_INTTOPTR: return reach >= REACH_CASTS;
  default: return false;
  }
}

// A rule may go on to read the register, so it must hold the constant and not poison.
static bool gives_poison(const Instr *cast, Int source) {
  uint32_t bits = instr_type(cast, 0).bits;
  return (cast->flags & FLAG_NUW && int_active_bits(source) > bits) ||
         (cast->flags & FLAG_NSW && int_signed_bits(source) > bits) ||
         (cast->flags & FLAG_NNEG && int_is_negative(source));
}

// Gives the literal of the G_CONSTANT or G_FCONSTANT behind `reg`, or NULL; and the bits of `reg`.
static const Operand *find_literal(Worklist *worklist, Reg reg, Reach reach, Int *bits) {
  const Function *function = worklist->function;
  const Instr *casts[LIMIT_NESTING];
  size_t count = 0;
  const Instr *def =
      reach == REACH_COPIES ? def_ignoring_copies(worklist, reg) : function_def(function, reg);
  for (; def && count < LIMIT_NESTING && is_passed(def, reach);
       def = function_def(function, instr_reg(def, 1)))
    casts[count++] = def;
  if (!def || (def->opcode != G_CONSTANT && def->opcode != G_FCONSTANT))
    return NULL;
  Int value = def->operands[1].value;
  while (count--) {
    Type type = instr_type(casts[count], 0);
    uint32_t opcode = casts[count]->opcode;
    if (type_is_vector(type) || gives_poison(casts[count], value))
      return NULL;
    value = opcode == G_SEXT || opcode == G_ANYEXT ? int_sext(&worklist->scratch, value, type.bits)
                                                   : int_zext(&worklist->scratch, value, type.bits);
  }
  *bits = value;
  return &def->operands[1];
}

static bool is_int(const Operand *literal) { return literal && literal->kind == OPERAND_INT; }

static bool as_float(const Operand *literal, Int bits, FloatConstant *value) {
  if (!literal || literal->kind != OPERAND_FLOAT || !int_eq(bits, literal->value))
    return false;
  *value = (FloatConstant){literal->float_format, bits};
  return true;
}

bool constant_int(Worklist *worklist, Reg reg, Reach reach, Int *value) {
  return is_int(find_literal(worklist, reg, reach, value));
}

bool constant_float(Worklist *worklist, Reg reg, Reach reach, FloatConstant *value) {
  Int bits = {0};
  const Operand *literal = find_literal(worklist, reg, reach, &bits);
  return as_float(literal, bits, value);
}

static bool is_build_vector(const Instr *instr) {
  return instr->opcode == G_BUILD_VECTOR || instr->opcode == G_BUILD_VECTOR_TRUNC;
}

static bool is_undef(const Worklist *worklist, Reg reg) {
  const Instr *def = function_def(worklist->function, reg);
  return def && def->opcode == G_IMPLICIT_DEF;
}

// Each concatenation at least halves the lanes, which bounds the recursion.
static const Operand *find_splat(Worklist *worklist, Reg reg, UndefLanes undef, Int *bits) {
  const Instr *def = def_ignoring_copies(worklist, reg);
  if (!def || (!is_build_vector(def) && def->opcode != G_CONCAT_VECTORS))
    return NULL;
  Reach reach = undef == UNDEF_BITS_REFUSED ? REACH_CASTS : REACH_ANYEXT;
  const Operand *first = NULL;
  Int common = {0};
  for (uint32_t i = 1; i < def->operand_count; i++) {
    Reg part = instr_reg(def, i);
    if (i > 1 && part == instr_reg(def, i - 1))
      continue;
    Int value;
    const Operand *literal = is_build_vector(def) ? find_literal(worklist, part, reach, &value)
                                                  : find_splat(worklist, part, undef, &value);
    if (!literal && undef == UNDEF_LANES_ALLOWED && is_undef(worklist, part))
      continue;
    if (!literal || (first && !int_eq(value, common)))
      return NULL;
    first = first ? first : literal;
    common = value;
  }
  if (first)
    *bits = int_trunc(&worklist->scratch, common, instr_type(def, 0).bits);
  return first;
}

bool constant_or_splat(Worklist *worklist, Reg reg, Literal wanted, Reach reach, UndefLanes undef,
                       FloatConstant *value) {
  *value = (FloatConstant){FLOAT_NONE, {0}};
  const Operand *literal = type_is_vector(function_type(worklist->function, reg))
                               ? find_splat(worklist, reg, undef, &value->bits)
                               : find_literal(worklist, reg, reach, &value->bits);
  return wanted == LITERAL_FLOAT ? as_float(literal, value->bits, value)
         : wanted == LITERAL_INT ? is_int(literal)
                                 : literal != NULL;
}

bool constant_or_splat_int(Worklist *worklist, Reg reg, Reach reach, Int *value) {
  return is_int(type_is_vector(function_type(worklist->function, reg))
                    ? find_splat(worklist, reg, UNDEF_LANES_REFUSED, value)
                    : find_literal(worklist, reg, reach, value));
}

bool constant_or_splat_float(Worklist *worklist, Reg reg, UndefLanes undef, FloatConstant *value) {
  return constant_or_splat(worklist, reg, LITERAL_FLOAT, REACH_CASTS, undef, value);
}

const Int *constant_lanes(Worklist *worklist, Reg reg, Reach reach) {
  Type type = function_type(worklist->function, reg);
  const Instr *vector =
      type_is_vector(type) ? def_with_opcode(worklist, reg, G_BUILD_VECTOR) : NULL;
  Int first;
  if (!constant_int(worklist, vector ? instr_reg(vector, 1) : reg, reach, &first))
    return NULL;
  Int *lanes = arena_array(&worklist->scratch, Int, type_lane_count(type));
  lanes[0] = first;
  for (uint32_t i = 1; vector && i < type.lanes; i++)
    if (!constant_int(worklist, instr_reg(vector, i + 1), reach, &lanes[i]))
      return NULL;
  return lanes;
}

static bool is_scalar_constant_like(const Instr *def, unsigned also) {
  switch (def ? def->opcode : OP_COPY) {
  case G_CONSTANT:
  case G_IMPLICIT_DEF: return true;
  case G_FCONSTANT: return also & CONSTANT_OR_FLOAT;
  case G_GLOBAL_VALUE:
  case G_FRAME_INDEX:
  case G_BLOCK_ADDR:
  case G_JUMP_TABLE: return also & CONSTANT_OR_ADDRESS;
  default: return false;
  }
}

bool is_constant_like(const Worklist *worklist, Reg reg, unsigned also) {
  const Instr *def = function_def(worklist->function, reg);
  if (!def || !is_build_vector(def))
    return is_scalar_constant_like(def, also);
  for (uint32_t i = 1; i < def->operand_count; i++)
    if (!is_scalar_constant_like(function_def(worklist->function, instr_reg(def, i)), also))
      return false;
  return true;
}
