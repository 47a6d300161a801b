#include "language/syntax.h"

bool opcode_suits_rules(const OpcodeInfo *info) {
  uint32_t harmless = OPCODE_COMMUTATIVE | OPCODE_MAY_RAISE_FP_EXCEPTION | OPCODE_HINT;
  if (!info->def_count || info->properties & ~harmless || info->variadic > VARIADIC_USES)
    return false;
  for (uint32_t i = 0; i < info->slot_count; i++)
    if (info->slots[i].kind == SLOT_ANY ||
        (info->slots[i].kind > SLOT_FLOAT_PREDICATE && info->slots[i].kind != SLOT_SHUFFLE_MASK))
      return false;
  return true;
}

bool opcode_takes_operands(const OpcodeInfo *info, uint32_t def_count, uint32_t operand_count) {
  uint32_t uses = operand_count - def_count, use_slots = info->slot_count - info->def_count;
  return (info->variadic == VARIADIC_DEFS ? def_count >= 1 : def_count == info->def_count) &&
         (info->variadic == VARIADIC_USES ? uses >= use_slots : uses == use_slots);
}

uint32_t choice_count(const Form *form, const Expr *expr) {
  if (expr->op != EXPR_VARIABLE)
    return expr->op == EXPR_LITERAL;
  uint8_t loop = form->variables.items[expr->variable].loop;
  return loop == NO_VARIABLE ? 0 : loop_row_count(&form->loops.items[loop]);
}

const Expr *choice_at(const Form *form, const Expr *expr, uint32_t index) {
  if (expr->op == EXPR_LITERAL)
    return expr;
  const Variable *variable = &form->variables.items[expr->variable];
  return loop_cell(&form->loops.items[variable->loop], index, variable->column);
}

bool kind_fills_slot(Kind kind, SlotKind slot) {
  bool is_integer = kind == KIND_NUMBER || kind == KIND_BITS;
  switch (slot) {
  case SLOT_REGISTER: return is_integer || kind == KIND_FLOAT || kind == KIND_VALUE;
  case SLOT_REGISTER_OR_IMMEDIATE: return kind == KIND_VALUE || kind == KIND_NUMBER;
  case SLOT_INTEGER: return is_integer;
  case SLOT_FLOAT: return kind == KIND_FLOAT;
  case SLOT_INTEGER_PREDICATE:
  case SLOT_FLOAT_PREDICATE: return kind == KIND_PREDICATE;
  default: return kind == KIND_NUMBER;
  }
}

bool opcode_may_be(const Form *form, const Expr *expr, uint32_t opcode) {
  for (uint32_t i = 0; expr && i < choice_count(form, expr); i++)
    if (opcode_choice(form, expr, i) == opcode)
      return true;
  return false;
}

bool form_has_root(const Form *form, uint32_t opcode) {
  return opcode_may_be(form, form_root(form)->opcode, opcode);
}
