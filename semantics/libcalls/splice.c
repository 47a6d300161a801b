#include "semantics/libcalls/splice.h"

Instr *splice_instr(Splicer *s, Opcode opcode, const Operand *operands, uint32_t count) {
  Instr *instr = instr_new(s->function, opcode, operands, count);
  instr->offset_in_source = s->position->offset_in_source;
  function_set_origin(s->function, instr, instr_origin(s->position));
  block_insert(s->position->block, s->position, instr);
  return instr;
}

Reg splice_value(Splicer *s, Opcode opcode, Type type, const Reg *uses, uint32_t count) {
  Operand operands[1 + MOST_PARTS] = {operand_def(function_new_vreg(s->function, type))};
  for (uint32_t i = 0; i < count; i++)
    operands[1 + i] = operand_use(uses[i]);
  return instr_reg(splice_instr(s, opcode, operands, 1 + count), 0);
}

static Reg with_operand(Splicer *s, Reg result, Operand last) {
  instr_add_operand(s->function, function_def(s->function, result), last);
  return result;
}

Reg splice_undef(Splicer *s, Type type) { return splice_value(s, G_IMPLICIT_DEF, type, NULL, 0); }

Reg splice_constant(Splicer *s, Type type, int64_t value) {
  return with_operand(s, splice_value(s, G_CONSTANT, type, NULL, 0),
                      operand_int(int_from_i64(&s->function->arena, type.bits, value)));
}

void splice_access(Splicer *s, Instr *instr, unsigned flags, Type type, uint64_t alignment) {
  MemoryOperand memory = {flags, .base_align_log2 = __builtin_ctzll(alignment), .type = type};
  instr_add_memory(s->function, instr, arena_copy(&s->function->arena, &memory, sizeof memory));
}

uint32_t splice_bits_of(const Splicer *s, Reg reg) {
  const VReg *vreg = function_vreg(s->function, reg);
  return vreg->type.bits || vreg->reg_class == REG_CLASS_NONE
             ? type_bits(vreg->type)
             : target_class_bits(s->function->target, vreg->reg_class);
}

static Reg retyped(Splicer *s, Reg value, Type type) {
  return type_identical(function_type(s->function, value), type) ? value
                                                                 : SPLICE(s, OP_COPY, type, value);
}

static Reg inverted(Splicer *s, Reg value) {
  Type type = function_type(s->function, value);
  return SPLICE(s, G_XOR, type, value, splice_constant(s, type, -1));
}

Reg splice_resized(Splicer *s, Reg value, Type type, Padding padding) {
  static const uint16_t extensions[] = {G_ANYEXT, G_SEXT, G_ZEXT};
  Type from = type_scalar(splice_bits_of(s, value)), to = type_scalar(type.bits);
  if (from.bits == to.bits)
    return retyped(s, value, type);
  value = retyped(s, value, from);
  value = padding == PADDING_ONES ? inverted(s, value) : value;
  if (from.bits > to.bits && padding)
    value = with_operand(
        s, SPLICE(s, padding == PADDING_SIGN ? G_ASSERT_SEXT : G_ASSERT_ZEXT, from, value),
        operand_immediate(to.bits));
  value = SPLICE(s, from.bits > to.bits ? G_TRUNC : extensions[padding], to, value);
  return retyped(s, padding == PADDING_ONES ? inverted(s, value) : value, type);
}

Reg splice_field(Splicer *s, Reg value, uint32_t low, uint32_t bits) {
  Type whole = type_scalar(splice_bits_of(s, value));
  if (bits == whole.bits)
    return value;
  return with_operand(s, SPLICE(s, G_EXTRACT, type_scalar(bits), retyped(s, value, whole)),
                      operand_immediate(low));
}
