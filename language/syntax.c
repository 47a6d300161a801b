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

const OpcodeInfo *rule_opcode_info(const Target *target, uint32_t opcode) {
  static const OpcodeInfo INTRINSIC = {
      .flags = FLAGS_FAST_MATH,
      .slot_count = 3,
      .def_count = 1,
      .variadic = VARIADIC_FREE,
      .slots = {{SLOT_REGISTER, 0, "result"},
                {SLOT_INTRINSIC, SLOT_UNTYPED, "intrinsic"},
                {SLOT_REGISTER_OR_IMMEDIATE, SLOT_UNTYPED, "argument"}},
      .name = "G_INTRINSIC"};
  const OpcodeInfo *info = target_opcode_info(target, opcode);
  return opcode == G_INTRINSIC                                  ? &INTRINSIC
         : opcode_is_access(opcode) || opcode_suits_rules(info) ? info
                                                                : NULL;
}

const Slot *rule_opcode_slot(const OpcodeInfo *info, uint32_t index, uint32_t count) {
  bool last_repeats = info->variadic == VARIADIC_FREE || info == opcode_info(G_SHUFFLE_VECTOR);
  return last_repeats ? &info->slots[MIN(index, info->slot_count - 1U)]
                      : opcode_info_slot(info, index, count);
}

bool opcode_takes_operands(const OpcodeInfo *info, uint32_t def_count, uint32_t operand_count) {
  uint32_t uses = operand_count - def_count, use_slots = info->slot_count - info->def_count;
  if (info->variadic == VARIADIC_FREE)
    return def_count == info->def_count && uses >= use_slots - 1;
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
  case SLOT_REGISTER:
  case SLOT_REGISTER_OR_IMMEDIATE: return is_integer || kind == KIND_FLOAT || kind == KIND_VALUE;
  case SLOT_INTRINSIC: return kind == KIND_INTRINSIC;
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
  return vec_any(root, &form->roots, *root == opcode);
}
