#include "combiner/signature.h"

#include "base/limits.h"
#include "combiner/analysis/constants.h"
#include "combiner/language/builtin.h"

typedef enum Trait {
  TRAIT_ZERO,
  TRAIT_ONE,
  TRAIT_ALL_ONES,
  TRAIT_OTHER_INTEGER,
  TRAIT_ANY_CONSTANT, // it may be any of those, or a float
  TRAIT_OPAQUE,
  TRAIT_FIRST_OPCODE,
  TRAIT_COUNT = 64,
} Trait;

#define ANYTHING UINT64_MAX
#define BIT(trait) (UINT64_C(1) << (trait))
#define SOME_CONSTANT (BIT(TRAIT_ANY_CONSTANT + 1) - 1)

// Opcodes share traits, so those that are common in code and rare in rules are kept apart.
static Trait trait_of_opcode(uint32_t opcode) {
  bool is_opaque =
      (opcode == OP_COPY) | (opcode == G_LOAD) | (opcode == G_PHI) | (opcode == G_FRAME_INDEX);
  return is_opaque ? TRAIT_OPAQUE
                   : TRAIT_FIRST_OPCODE + opcode % (TRAIT_COUNT - TRAIT_FIRST_OPCODE);
}

static Trait trait_of_integer(Int value) {
  if (value.width == 1 && value.word)
    return TRAIT_ANY_CONSTANT; // both one and all ones
  return int_is_zero(value)       ? TRAIT_ZERO
         : int_is_one(value)      ? TRAIT_ONE
         : int_is_all_ones(value) ? TRAIT_ALL_ONES
                                  : TRAIT_OTHER_INTEGER;
}

// ---- Instructions ----

// What an opcode is to the searches of analysis/constants.h.
typedef enum Role { ROLE_NONE, ROLE_CONSTANT, ROLE_CAST, ROLE_COPY } Role;

static Role role_of(const Instr *def) {
  static const uint8_t ROLES[OPCODE_TARGET_FIRST] = {
      [G_CONSTANT] = ROLE_CONSTANT,
      [G_FCONSTANT] = ROLE_CONSTANT,
      [G_BUILD_VECTOR] = ROLE_CONSTANT,
      [G_BUILD_VECTOR_TRUNC] = ROLE_CONSTANT,
      [G_CONCAT_VECTORS] = ROLE_CONSTANT,
      [G_SPLAT_VECTOR] = ROLE_CONSTANT,
      [G_TRUNC] = ROLE_CAST,
      [G_SEXT] = ROLE_CAST,
      [G_ZEXT] = ROLE_CAST,
      [G_ANYEXT] = ROLE_CAST,
      [G_INTTOPTR] = ROLE_CAST,
      [OP_COPY] = ROLE_COPY,
      [G_ASSERT_SEXT... G_ASSERT_ALIGN] = ROLE_COPY,
  };
  return opcode_is_target(def->opcode) ? ROLE_NONE : ROLES[def->opcode];
}

static bool may_be_constant(const Function *function, const Instr *def) {
  for (int step = 0; def && step <= LIMIT_NESTING && role_of(def) >= ROLE_CAST; step++)
    def = function_def(function, instr_reg(def, 1));
  return def && role_of(def) != ROLE_NONE;
}

// What the def's opcode does not tell.
static NOINLINE uint64_t admit_source(const uint64_t *by_trait, const Sweep *sweep,
                                      const Instr *def) {
  const Instr *source =
      role_of(def) == ROLE_COPY ? def_ignoring_copies(sweep, instr_reg(def, 0)) : NULL;
  return (source ? by_trait[trait_of_opcode(source->opcode)] : 0) |
         (may_be_constant(sweep->function, def) ? by_trait[TRAIT_ANY_CONSTANT] : 0);
}

// The candidates that accept `def` as that of their use number `use`.
static inline uint64_t admit_def(const Sieve *sieve, const Sweep *sweep, uint32_t use,
                                 const Instr *def) {
  const uint64_t *by_trait = sieve->by_trait[use];
  uint64_t admitted = sieve->indifferent[use];
  if (!by_trait)
    return admitted;
  if (!def)
    return admitted | by_trait[TRAIT_OPAQUE];
  admitted |= by_trait[trait_of_opcode(def->opcode)];
  if (def->opcode == G_CONSTANT)
    return admitted | by_trait[trait_of_integer(def->operands[1].value)];
  return role_of(def) == ROLE_NONE ? admitted : admitted | admit_source(by_trait, sweep, def);
}

uint64_t sieve_admit(const Sieve *sieve, const Sweep *sweep, const Instr *instr) {
  if (sieve->all == sieve->in_c)
    return sieve->all;
  const Operand *use = instr->operands + instr_def_count(instr);
  const Operand *end = instr->operands + instr->operand_count;
  // No pattern matches a physical register.
  if (instr->opcode == OP_COPY && !(reg_is_virtual(use[-1].reg) && reg_is_virtual(use->reg)))
    return sieve->in_c;
  uint64_t direct = sieve->all, exchanged = sieve->either;
  if (use < end && use->kind == OPERAND_PREDICATE) {
    if (sieve->by_trait[2])
      direct &= sieve->indifferent[2] | sieve->by_trait[2][use->predicate];
    use++;
  }
  for (uint32_t i = 0; i < SIGNATURE_USES && use < end && operand_is_reg(use); i++, use++) {
    const Instr *def = function_def(sweep->function, use->reg);
    direct &= admit_def(sieve, sweep, i, def);
    if (exchanged)
      exchanged &= admit_def(sieve, sweep, i < 2 ? 1 - i : i, def);
  }
  return direct | exchanged;
}

void sieve_add(Arena *arena, Sieve *sieve, uint32_t place, const Signatures *signatures) {
  sieve->all |= BIT(place);
  if (!signatures)
    sieve->in_c |= BIT(place);
  else if (signatures->either)
    sieve->either |= BIT(place);
  for (uint32_t use = 0; use < SIGNATURE_USES; use++) {
    uint64_t traits = signatures ? signatures->of_use[use] : ANYTHING;
    if (traits == ANYTHING) {
      sieve->indifferent[use] |= BIT(place);
      continue;
    }
    if (!sieve->by_trait[use])
      sieve->by_trait[use] = arena_array(arena, uint64_t, TRAIT_COUNT);
    for (; traits; traits &= traits - 1)
      sieve->by_trait[use][__builtin_ctzll(traits)] |= BIT(place);
  }
}

// ---- Forms ----

// The literal that an expression is, or number `index` of those that its loop gives it; else NULL.
static const Expr *literal_at(const Form *form, const Expr *expr, uint32_t index) {
  if (expr->op == EXPR_LITERAL)
    return index ? NULL : expr;
  const Variable *variable =
      expr->op == EXPR_VARIABLE ? &form->variables.items[expr->variable] : NULL;
  if (!variable || variable->loop == NO_VARIABLE)
    return NULL;
  const Loop *loop = &form->loops.items[variable->loop];
  return index < loop_row_count(loop) ? loop_cell(loop, index, variable->column) : NULL;
}

static uint64_t bits_of_literal(const Expr *literal) {
  switch (literal->kind) {
  case KIND_OPCODE: return BIT(trait_of_opcode(literal->opcode));
  case KIND_PREDICATE: return BIT(literal->predicate);
  case KIND_NUMBER: {
    Trait trait = trait_of_integer(literal->integer); // 255 may be all ones
    return trait == TRAIT_OTHER_INTEGER ? SOME_CONSTANT : BIT(trait) | BIT(TRAIT_ANY_CONSTANT);
  }
  default: return SOME_CONSTANT;
  }
}

static uint64_t bits_of_choices(const Form *form, const Expr *expr) {
  uint64_t bits = 0;
  const Expr *literal;
  for (uint32_t i = 0; (literal = literal_at(form, expr, i)); i++)
    bits |= bits_of_literal(literal);
  return bits ? bits : ANYTHING;
}

// Whether it calls one of the functions, with the variable first.
static bool is_call_on(const Expr *expr, const char *functions, uint8_t variable) {
  return expr->op == EXPR_CALL && expr->argument_count && expr->arguments[0]->op == EXPR_VARIABLE &&
         expr->arguments[0]->variable == variable &&
         str_is_among(builtin_name(expr->builtin), functions);
}

// What the register or constant must be for the guard to hold.
static uint64_t bits_of_guard(const Form *form, const Expr *guard, uint8_t variable) {
  if (guard->op == EXPR_OR)
    return bits_of_guard(form, guard->arguments[0], variable) |
           bits_of_guard(form, guard->arguments[1], variable);
  if (guard->op == EXPR_EQUAL && is_call_on(guard->arguments[0], "sint uint", variable))
    return bits_of_choices(form, guard->arguments[1]);
  if (is_call_on(guard, "is_constant is_float_constant has_constant_lanes has_float_lanes",
                 variable))
    return SOME_CONSTANT;
  if (!is_call_on(guard, "defined_by comes_from", variable))
    return ANYTHING;
  uint64_t bits = 0;
  for (uint32_t i = 1; i < guard->argument_count; i++)
    bits |= bits_of_choices(form, guard->arguments[i]);
  return bits;
}

static uint64_t bits_of_guards(const Form *form, uint8_t variable) {
  uint64_t bits = ANYTHING;
  vec_each (clause, &form->clauses)
    if (bits == ANYTHING && clause->variable == NO_VARIABLE)
      bits = bits_of_guard(form, clause->expr, variable);
  return bits;
}

static uint64_t bits_of_operand(const Form *form, const PatternOperand *operand) {
  uint8_t line = form->variables.items[operand->value].line;
  const Expr *content = operand->content;
  if (line != NO_VARIABLE)
    return bits_of_choices(form, form->lines.items[line].opcode);
  if (!content)
    return bits_of_guards(form, operand->value);
  if (content->op == EXPR_LITERAL)
    return bits_of_literal(content);
  return SOME_CONSTANT & (content->names_list ? ANYTHING : bits_of_guards(form, content->variable));
}

Signatures form_signatures(const Form *form) {
  const PatternLine *root = form_root(form);
  Signatures signatures = {{ANYTHING, ANYTHING, ANYTHING}, root->either};
  uint32_t count = 0;
  for (uint32_t i = root->def_count; i < root->operands.count && count < SIGNATURE_USES; i++) {
    const PatternOperand *operand = &root->operands.items[i];
    // A list may be empty, but its first element is the first use.
    if (operand->slot == SLOT_REGISTER && (!operand->is_spread || !count))
      signatures.of_use[count++] = bits_of_operand(form, operand);
    else if (operand->content && operand->content->kind == KIND_PREDICATE && !root->either)
      signatures.of_use[2] = bits_of_choices(form, operand->content);
    if (operand->is_spread)
      break;
  }
  return signatures;
}
