#include "combiner/signature.h"

#include "base/limits.h"
#include "combiner/analysis/constants.h"
#include "combiner/language/builtin.h"

enum {
  MAY_BE_ZERO = 1 << 0,
  MAY_BE_ONE = 1 << 1,
  MAY_BE_ALL_ONES = 1 << 2,
  MAY_BE_OTHER_CONSTANT = 1 << 3,
  MAY_BE_CONSTANT = MAY_BE_ZERO | MAY_BE_ONE | MAY_BE_ALL_ONES | MAY_BE_OTHER_CONSTANT,
  IS_OPAQUE = 1 << 4,
  FIRST_OPCODE_BIT = 5,
};

#define ANYTHING UINT64_MAX

// Opcodes share bits, so those that are common in code and rare in rules are kept apart.
static uint64_t bit_of(uint32_t opcode) {
  if (opcode == OP_COPY || opcode == G_LOAD || opcode == G_PHI || opcode == G_FRAME_INDEX)
    return IS_OPAQUE;
  return UINT64_C(1) << (FIRST_OPCODE_BIT + opcode % (64 - FIRST_OPCODE_BIT));
}

static uint64_t bits_of_integer(Int value) {
  uint64_t bits = (int_is_zero(value) ? MAY_BE_ZERO : 0) | (int_is_one(value) ? MAY_BE_ONE : 0) |
                  (int_is_all_ones(value) ? MAY_BE_ALL_ONES : 0);
  return bits ? bits : MAY_BE_OTHER_CONSTANT;
}

static bool is_copy(uint32_t opcode) {
  return opcode == OP_COPY || (opcode >= G_ASSERT_SEXT && opcode <= G_ASSERT_ALIGN);
}

// Whether any of the searches of analysis/constants.h could succeed.
static bool may_be_constant(const Function *function, const Instr *def) {
  for (int step = 0; def && step <= LIMIT_NESTING; step++) {
    switch (def->opcode) {
    case G_CONSTANT:
    case G_FCONSTANT:
    case G_BUILD_VECTOR:
    case G_BUILD_VECTOR_TRUNC:
    case G_CONCAT_VECTORS:
    case G_SPLAT_VECTOR: return true;
    case G_TRUNC:
    case G_SEXT:
    case G_ZEXT:
    case G_ANYEXT:
    case G_INTTOPTR: break;
    default:
      if (!is_copy(def->opcode))
        return false;
    }
    def = function_def(function, instr_reg(def, 1));
  }
  return def;
}

static uint64_t bits_of_register(const Sweep *sweep, Reg reg) {
  const Instr *def = function_def(sweep->function, reg);
  if (!def)
    return IS_OPAQUE;
  uint64_t bits = bit_of(def->opcode);
  if (def->opcode == G_CONSTANT)
    return bits | bits_of_integer(def->operands[1].value);
  const Instr *source = is_copy(def->opcode) ? def_ignoring_copies(sweep, reg) : NULL;
  return bits | (source ? bit_of(source->opcode) : 0) |
         (may_be_constant(sweep->function, def) ? MAY_BE_CONSTANT : 0);
}

void instr_signatures(const Sweep *sweep, const Instr *instr, Signatures *signatures) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < instr->operand_count && count < SIGNATURE_USES; i++)
    if (operand_is_use(&instr->operands[i]))
      signatures->of_use[count++] = bits_of_register(sweep, instr_reg(instr, i));
}

static uint64_t bits_of_opcodes(const Form *form, const Expr *opcode) {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < opcode_choice_count(form, opcode); i++)
    bits |= bit_of(opcode_choice(form, opcode, i));
  return bits ? bits : ANYTHING;
}

// What the register must be for the guard to hold.
static uint64_t bits_of_guard(const Form *form, const Expr *guard, uint8_t variable) {
  if (guard->op == EXPR_OR)
    return bits_of_guard(form, guard->arguments[0], variable) |
           bits_of_guard(form, guard->arguments[1], variable);
  if (guard->op != EXPR_CALL || !guard->argument_count ||
      guard->arguments[0]->op != EXPR_VARIABLE || guard->arguments[0]->variable != variable)
    return ANYTHING;
  Str name = builtin_name(guard->builtin);
  if (str_is_among(name, "is_constant is_float_constant has_constant_lanes has_float_lanes"))
    return MAY_BE_CONSTANT;
  if (!str_is_among(name, "defined_by comes_from"))
    return ANYTHING;
  uint64_t bits = 0;
  for (uint32_t i = 1; i < guard->argument_count; i++)
    bits |= bits_of_opcodes(form, guard->arguments[i]);
  return bits;
}

static uint64_t bits_of_operand(const Form *form, const PatternOperand *operand) {
  uint8_t line = form->variables.items[operand->value].line;
  if (line != NO_VARIABLE)
    return bits_of_opcodes(form, form->lines.items[line].opcode);
  const Expr *content = operand->content;
  if (content) {
    bool is_number = content->op == EXPR_LITERAL && content->kind == KIND_NUMBER;
    uint64_t bits = is_number ? bits_of_integer(content->integer) : MAY_BE_OTHER_CONSTANT;
    return bits == MAY_BE_OTHER_CONSTANT ? MAY_BE_CONSTANT : bits; // 255 may be all ones
  }
  uint64_t bits = ANYTHING;
  vec_each (clause, &form->clauses)
    if (bits == ANYTHING && clause->variable == NO_VARIABLE)
      bits = bits_of_guard(form, clause->expr, operand->value);
  return bits;
}

Signatures form_signatures(const Form *form) {
  const PatternLine *root = form_root(form);
  Signatures signatures = signatures_of_anything();
  signatures.either = root->either;
  uint32_t count = 0;
  for (uint32_t i = root->def_count; i < root->operands.count && count < SIGNATURE_USES; i++) {
    const PatternOperand *operand = &root->operands.items[i];
    // A list may be empty, but its first element is the first use.
    if (operand->slot == SLOT_REGISTER && (!operand->is_spread || !count))
      signatures.of_use[count++] = bits_of_operand(form, operand);
    if (operand->is_spread)
      break;
  }
  return signatures;
}
