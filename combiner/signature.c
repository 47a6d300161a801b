#include "combiner/signature.h"

#include "base/limits.h"
#include "combiner/analysis/constants.h"
#include "language/builtin.h"

typedef enum Trait {
  TRAIT_ZERO,
  TRAIT_ONE,
  TRAIT_ALL_ONES,
  TRAIT_OTHER_INTEGER,
  TRAIT_ANY_CONSTANT, // it may be any of those, or a float
  TRAIT_OPAQUE,
  TRAIT_G_CONSTANT,
  TRAIT_FIRST_OPCODE,
  TRAIT_COUNT = 64,
} Trait;

#define ANYTHING UINT64_MAX
#define BIT(trait) (UINT64_C(1) << (trait))
#define SOME_CONSTANT (BIT(TRAIT_ANY_CONSTANT + 1) - 1)

// Opcodes share traits, so those that are common in code and rare in rules are kept apart.
static Trait trait_of_opcode(uint32_t opcode) {
  static const uint8_t APART[OPCODE_TARGET_FIRST] = {[OP_COPY] = TRAIT_OPAQUE,
                                                     [G_LOAD] = TRAIT_OPAQUE,
                                                     [G_PHI] = TRAIT_OPAQUE,
                                                     [G_FRAME_INDEX] = TRAIT_OPAQUE,
                                                     [G_CONSTANT] = TRAIT_G_CONSTANT};
  Trait apart = opcode_is_target(opcode) ? TRAIT_OPAQUE : APART[opcode];
  Trait shared = TRAIT_FIRST_OPCODE + opcode % (TRAIT_COUNT - TRAIT_FIRST_OPCODE);
  return apart ? apart : shared;
}

static Trait trait_of_integer(Int value) {
  bool is_zero = int_is_zero(value), is_one = int_is_one(value),
       is_all_ones = int_is_all_ones(value);
  // No branches, as they could not be predicted.
  static const uint8_t TRAITS[] = {TRAIT_OTHER_INTEGER, TRAIT_ONE, TRAIT_ALL_ONES,
                                   TRAIT_ANY_CONSTANT, TRAIT_ZERO};
  return TRAITS[is_one + 2 * is_all_ones + 4 * is_zero];
}

// ---- Instructions ----

// What an opcode is to the searches of analysis/constants.h.
typedef enum Role { ROLE_NONE, ROLE_CONSTANT, ROLE_CAST, ROLE_COPY } Role;

static Role role_of(const Instr *def) {
  static const uint8_t ROLES[OPCODE_TARGET_FIRST] = {
      [G_CONSTANT... G_FCONSTANT] = ROLE_CONSTANT,
      [G_BUILD_VECTOR... G_CONCAT_VECTORS] = ROLE_CONSTANT,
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

// A register has up to three, which need not differ.
typedef struct Traits {
  uint8_t opcode, source, constant;
} Traits;

static NOINLINE Traits with_source(const Worklist *worklist, const Instr *def, Traits traits) {
  const Instr *source =
      role_of(def) == ROLE_COPY ? def_ignoring_copies(worklist, instr_reg(def, 0)) : NULL;
  if (source)
    traits.source = trait_of_opcode(source->opcode);
  if (may_be_constant(worklist->function, def))
    traits.constant = TRAIT_ANY_CONSTANT;
  return traits;
}

static inline Traits traits_of(const Worklist *worklist, Reg reg) {
  const Instr *def = function_def(worklist->function, reg);
  Trait trait = def ? trait_of_opcode(def->opcode) : TRAIT_OPAQUE;
  Traits traits = {trait, trait, trait};
  if (!def || role_of(def) == ROLE_NONE)
    return traits;
  if (def->opcode != G_CONSTANT)
    return with_source(worklist, def, traits);
  traits.constant = trait_of_integer(def->operands[1].value);
  return traits;
}

// The candidates that accept the traits at their use number `use`.
static inline uint64_t accepting(const Sieve *sieve, uint32_t use, Traits traits) {
  const uint64_t *by_trait = sieve->by_trait[use];
  return sieve->indifferent[use] | by_trait[traits.opcode] | by_trait[traits.source] |
         by_trait[traits.constant];
}

uint64_t sieve_admit(const Sieve *sieve, const Worklist *worklist, const Instr *instr) {
  const Operand *use = instr->operands + instr_def_count(instr);
  const Operand *end = instr->operands + instr->operand_count;
  // No pattern matches a physical register.
  if (instr->opcode == OP_COPY && !reg_is_virtual(use[-1].reg & use->reg))
    return sieve->in_c;
  uint64_t direct = sieve->all, exchanged = sieve->either;
  if (use < end && use->kind == OPERAND_PREDICATE) {
    direct &= sieve->indifferent[2] | sieve->by_trait[2][use->predicate];
    use++;
  }
  for (uint32_t i = 0; i < SIGNATURE_USES && use < end && operand_is_reg(use); i++, use++) {
    Traits traits = traits_of(worklist, use->reg);
    direct &= accepting(sieve, i, traits);
    exchanged &= accepting(sieve, i ^ (i < 2), traits);
  }
  return direct | exchanged;
}

void sieve_add(Arena *arena, Sieve *sieve, uint32_t place, const Signatures *signatures) {
  static const uint64_t NOBODY[TRAIT_COUNT];
  sieve->all |= BIT(place);
  if (!signatures)
    sieve->in_c |= BIT(place);
  else if (signatures->either)
    sieve->either |= BIT(place);
  for (uint32_t use = 0; use < SIGNATURE_USES; use++) {
    uint64_t traits = signatures ? signatures->of_use[use] : ANYTHING;
    if (!sieve->by_trait[use])
      sieve->by_trait[use] = (uint64_t *)NOBODY;
    if (traits == ANYTHING) {
      sieve->indifferent[use] |= BIT(place);
      continue;
    }
    if (sieve->by_trait[use] == (uint64_t *)NOBODY)
      sieve->by_trait[use] = arena_array(arena, uint64_t, TRAIT_COUNT);
    for (; traits; traits &= traits - 1)
      sieve->by_trait[use][__builtin_ctzll(traits)] |= BIT(place);
  }
}

// ---- Forms ----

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
  for (uint32_t i = 0; i < choice_count(form, expr); i++)
    bits |= bits_of_literal(choice_at(form, expr, i));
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
