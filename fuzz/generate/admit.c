// Filters out valid functions that a combiner could not be given in a real pipeline.
#include "fuzz/generate/material.h"
#include "fuzz/handling.h"
#include "mir/opcode_types.h"

#include <limits.h>

// UINT32_MAX if it is no constant, or a larger one.
static uint64_t constant_operand(const Instr *instr, uint32_t index) {
  const Instr *def = function_def(instr->block->function, instr_reg(instr, index));
  return def->opcode == G_CONSTANT ? int_limited(def->operands[1].value, UINT32_MAX) : UINT32_MAX;
}

// Whether the IR translator might emit it. Tests often give a comparison a wide result, and the
// legalizer widens all truth values.
static bool is_usual(const Instr *instr, const Type *types) {
  const Function *function = instr->block->function;
  const OpcodeInfo *info = opcode_info(instr->opcode);
  bool may_be_wide = function->legalized || instr->opcode == G_ICMP || instr->opcode == G_FCMP;
  Type narrowed[OPCODE_MAX_TYPES];
  for (uint32_t i = 0; i < info->type_count; i++)
    narrowed[i] = may_be_wide && (info->types[i].relations & RELATION_BOOLEAN)
                      ? type_with_bits(types[i], 1)
                      : types[i];
  for (uint32_t i = 0; i < instr->memory_count; i++)
    if (instr->memory[i]->type.bits % CHAR_BIT)
      return false;
  if (!opcode_accepts_types(instr->opcode, narrowed, TYPES_USUAL, NULL))
    return false;
  switch (instr->opcode) {
  case G_EXTRACT:
  case G_INSERT: return !types[0].scalable && !types[1].scalable;
  case G_MEMSET:
  case G_MEMSET_INLINE: return types[1].bits == CHAR_BIT;
  case G_MEMCPY_INLINE: return constant_operand(instr, 2) <= UCHAR_MAX;
  case G_SBFX:
  case G_UBFX: // LLVM does not say what a field outside the value gives
    return constant_operand(instr, 3) &&
           constant_operand(instr, 2) + constant_operand(instr, 3) <= types[0].bits;
  default: return true;
  }
}

// Whether it can be there when the legalizer starts. Only the legalizer itself builds some opcodes,
// at types of its own choice, and only call lowering makes assertions and undefined high bits.
static bool is_translated(const Instr *instr, const Type *types) {
  const Function *function = instr->block->function;
  const OpcodeInfo *info = opcode_info(instr->opcode);
  if (!opcode_accepts_types(instr->opcode, types, TYPES_USUAL, NULL) ||
      (info->type_count && (types[0].scalable || types[info->type_count - 1].scalable)))
    return false;
  // Which accesses a volatile or atomic one of another type may become is not defined.
  if (instr->memory_count == 1 && !memory_is_simple(instr->memory[0]) &&
      (type_is_vector(types[0]) || !type_is_ordinary(instr->memory[0]->type)))
    return false;
  switch (instr->opcode) {
  case G_FLDEXP: return type_same_lanes(types[0], types[1]);
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
  case G_FSHL:
  case G_FSHR:
  case G_ROTL:
  case G_ROTR:
  case G_USHLSAT:
  case G_SSHLSAT:
  case G_FCOPYSIGN:
  case G_CTPOP:
  case G_CTLZ:
  case G_CTTZ:
  case G_CTLZ_ZERO_UNDEF:
  case G_CTTZ_ZERO_UNDEF: return type_identical(types[0], types[1]);
  case G_LOAD:
  case G_STORE: return type_bits(instr->memory[0]->type) == type_bits(types[0]);
  case G_MEMCPY:
  case G_MEMMOVE:
  case G_MEMSET: // a target without a library makes loops of the long ones, in the IR
    return constant_operand(instr, 2) <= UCHAR_MAX && instr_type(instr, 2).bits == types[0].bits;
  case G_CONSTANT_FOLD_BARRIER:
    return function_def(function, instr_reg(instr, 1))->opcode == G_CONSTANT;
  case G_FMAD: return !instr->flags; // LLVM does not say whether they apply to the product
  case G_ANYEXT:
  case G_EXTRACT:
  case G_INSERT:
  case G_SPLAT_VECTOR:
  case G_BUILD_VECTOR_TRUNC: return false;
  case G_UADDE:
  case G_SADDE:
  case G_USUBE:
  case G_SSUBE: return type_is_ordinary(types[0]) && !type_is_vector(types[0]);
  case G_MERGE_VALUES:
  case G_UNMERGE_VALUES:
  case G_CONCAT_VECTORS:
    return type_is_ordinary(types[0]) && type_is_ordinary(types[1]) &&
           MIN(types[0].bits, types[1].bits) >= CHAR_BIT &&
           (!type_is_vector(types[1]) || type_same_element(types[0], types[1]));
  case G_ASSERT_SEXT:
  case G_ASSERT_ZEXT:
  case G_ASSERT_ALIGN:
    return instr_is_argument(function_def(function, instr_reg(instr, 1))) &&
           function_use_count(function, instr_reg(instr, 1)) == 1 &&
           (instr->opcode == G_ASSERT_ALIGN ? type_is_pointer(types[0]) : type_is_scalar(types[0]));
  default: return true;
  }
}

static bool admits_instr(const Material *material, const Instr *instr) {
  if (!opcode_is_generic(instr->opcode) ||
      (!aim_is_pipeline(material->aim) && opcode_has(instr->opcode, OPCODE_HINT)))
    return true;
  Type types[OPCODE_MAX_TYPES + 1];
  uint32_t count = opcode_info(instr->opcode)->type_count;
  instr_types(instr, types);
  if (material->is_usual_only && !is_usual(instr, types))
    return false;
  if (material->aim != AIM_RULES)
    return !aim_is_pipeline(material->aim) || is_translated(instr, types);
  if (instr->memory_count)
    types[count++] = instr->memory[0]->type;
  const TargetAnswers *answers = &material->pass->answers;
  const Function *function = instr->block->function;
  if (instr->opcode == G_CONSTANT && // RISC-V's own lowering keeps most of them
      answers_legality(answers, function, G_CONSTANT, types, count) == LEGALITY_CUSTOM)
    return true;
  return !count || answers_allow(answers, function, instr->opcode, types, count);
}

bool material_admits(const Material *material, const Function *function) {
  if (!material->is_usual_only && !material->pass->answers.after_legalizer)
    return true;
  return !any_instr(instr, function, !admits_instr(material, instr));
}
