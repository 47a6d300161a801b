#include "mir/instr.h"

static bool same_reg_set(const Operand *a, const Operand *b) {
  return a->regs.set == b->regs.set || (a->regs.name.size && str_equal(a->regs.name, b->regs.name));
}

bool operand_equal(const Operand *a, const Operand *b) {
  if (a->kind != b->kind || a->target_flags != b->target_flags)
    return false;
  switch ((OperandKind)a->kind) {
  case OPERAND_REG:
    return a->reg == b->reg && a->subreg == b->subreg && operand_is_def(a) == operand_is_def(b);
  case OPERAND_IMMEDIATE:
  case OPERAND_LANE_MASK: return a->immediate == b->immediate;
  case OPERAND_INT: return int_eq(a->value, b->value);
  case OPERAND_FLOAT: return a->float_format == b->float_format && int_eq(a->value, b->value);
  case OPERAND_BLOCK: return a->block == b->block;
  case OPERAND_PREDICATE: return a->predicate == b->predicate;
  case OPERAND_INTRINSIC: return a->intrinsic == b->intrinsic;
  case OPERAND_SHUFFLE_MASK:
    return a->mask.count == b->mask.count &&
           !memcmp(a->mask.lanes, b->mask.lanes, a->mask.count * sizeof *a->mask.lanes);
  case OPERAND_REG_MASK:
  case OPERAND_LIVE_OUT: return same_reg_set(a, b);
  default: return a->index == b->index && a->offset == b->offset && str_equal(a->text, b->text);
  }
}

uint64_t operand_hash(const Operand *operand) {
  switch (operand->kind) {
  case OPERAND_REG: return operand->reg;
  case OPERAND_IMMEDIATE: return (uint64_t)operand->immediate;
  case OPERAND_INT:
  case OPERAND_FLOAT: return int_hash(operand->value);
  case OPERAND_PREDICATE: return operand->predicate;
  default: return operand->kind;
  }
}
