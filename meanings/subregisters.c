// The target-independent instructions that put registers together and take them apart.
#include "meanings/expander.h"

enum { MOST_DEFS_SEEN = 64 };

// undef %0.sub_xmm = COPY %1
static bool defines_only_part(const Instr *instr) {
  return instr->opcode == OP_COPY && instr->operands->subreg && instr->operands->state & REG_UNDEF;
}

bool involves_subregisters(const Instr *instr) {
  switch (instr->opcode) {
  case OP_SUBREG_TO_REG:
  case OP_INSERT_SUBREG:
  case OP_EXTRACT_SUBREG:
  case OP_REG_SEQUENCE: return true;
  default:
    return instr->opcode == OP_COPY && (instr->operands[1].subreg || defines_only_part(instr));
  }
}

// LLVM's own offsets are wrong for the registers of a tuple, so only the declared ones count.
static const Subregister *describe(Expander *x, uint64_t index, Type whole, Type *part) {
  if (!index || index >= target_subreg_count(x->target))
    expander_decline(x);
  const Subregister *known =
      meanings_get(x->set, subregisters, target_subreg_name(x->target, index));
  *part = type_scalar(target_subreg_bits(x->target, index));
  if (!known || known->offset + type_bits(*part) > type_bits(whole))
    expander_decline(x);
  return known;
}

bool subregister_clears_rest(const Expander *x, Reg physical) {
  for (Reg whole = 1; whole < target_reg_count(x->target); whole++) {
    SubRegIndex index = target_subreg_between(x->target, whole, physical);
    const Subregister *part =
        index ? meanings_get(x->set, subregisters, target_subreg_name(x->target, index)) : NULL;
    if (part && part->is_zeroing)
      return true;
  }
  return false;
}

static Reg as_scalar(Expander *x, Reg reg) {
  return emit_cast(x, type_scalar(type_bits(expander_type(x, reg))), reg);
}

Reg subregister_read(Expander *x, Reg whole, SubRegIndex index) {
  Type type;
  uint32_t offset = describe(x, index, expander_type(x, whole), &type)->offset;
  if (type_bits(type) == type_bits(expander_type(x, whole)))
    return as_scalar(x, whole);
  if (!offset)
    return emit_resize(x, G_ZEXT, type, as_scalar(x, whole));
  Operand uses[] = {operand_use(as_scalar(x, whole)), operand_immediate(offset)};
  return emit_value(x, G_EXTRACT, type, uses, COUNT_OF(uses));
}

static Reg read_operand(Expander *x, const Operand *operand, Type type) {
  if (!operand_is_reg(operand))
    expander_decline(x);
  Reg reg = as_scalar(x, operand_read(x, operand));
  if (type_is_valid(type) && type_bits(expander_type(x, reg)) != type_bits(type))
    expander_decline(x);
  return reg;
}

static uint64_t index_in(Expander *x, const Operand *operand) {
  if (operand->kind != OPERAND_IMMEDIATE)
    expander_decline(x);
  return operand->immediate;
}

// `whole` is REG_NONE if it is undefined. The operands are the part and its index.
static Reg insert(Expander *x, Type type, Reg whole, const Operand *operands) {
  Type size;
  uint32_t offset = describe(x, index_in(x, &operands[1]), type, &size)->offset;
  Reg part = read_operand(x, operands, size);
  if (type_bits(size) == type_bits(type) || (!whole && !offset))
    return emit_resize(x, G_ANYEXT, type, part);
  Operand uses[] = {operand_use(whole ? whole : emit_value(x, G_IMPLICIT_DEF, type, NULL, 0)),
                    operand_use(part), operand_immediate(offset)};
  return emit_value(x, G_INSERT, type, uses, COUNT_OF(uses));
}

static RegClass class_of(const Expander *x, Reg reg) {
  return reg_is_virtual(reg) ? function_vreg(x->source, reg)->reg_class
                             : target_minimal_class(x->target, reg);
}

// A copy between banks is always an instruction.
static bool crosses_banks(const Expander *x, Reg to, Reg from) {
  RegClass classes[] = {class_of(x, to), from ? class_of(x, from) : REG_CLASS_NONE};
  uint32_t seen = 0;
  for (uint32_t bank = 0; bank < target_bank_count(x->target); bank++) {
    uint32_t covered = 0;
    for (uint32_t i = 0; i < COUNT_OF(classes); i++)
      covered |= (classes[i] != REG_CLASS_NONE && target_bank_covers(x->target, bank, classes[i]))
                 << i;
    seen |= 1U << covered;
  }
  enum { ONLY_TO = 1 << 1, ONLY_FROM = 1 << 2, BOTH = 1 << 3 };
  return (seen & (ONLY_TO | ONLY_FROM | BOTH)) == (ONLY_TO | ONLY_FROM);
}

static bool becomes_phi(const Expander *x, const Instr *def) {
  const Table *pseudos = meanings_get(x->set, tables, STR("becomes_phi"));
  Str name = target_opcode_name(x->target, def->opcode);
  return pseudos && vec_any(cell, &pseudos->cells, str_equal(cell->text, name));
}

// Whether one of the target's instructions wrote the register. A copy may be coalesced away, and
// then leaves the rest of the register as it was.
static bool is_freshly_written(Expander *x, const Operand *use, Instrs *seen) {
  const Instr *def = x->is_ssa && operand_is_vreg(use) && !use->subreg && !(use->state & REG_UNDEF)
                         ? function_def(x->source, use->reg)
                         : NULL;
  if (!def || seen->count == MOST_DEFS_SEEN)
    return operand_is_physical(use) && target_reg_is_zero(x->target, use->reg);
  if (vec_any(known, seen, *known == def))
    return true;
  vec_push(&x->arena, seen, (Instr *)def);
  if (def->opcode != OP_COPY && !instr_is_phi(def) && !becomes_phi(x, def))
    return opcode_is_target(def->opcode);
  const Operand *from = &def->operands[1];
  if (def->opcode == OP_COPY && operand_is_reg(from) && crosses_banks(x, use->reg, from->reg))
    return true;
  return !any_operand(operand, def,
                      operand_is_use(operand) && !operand_is_implicit(operand) &&
                          !is_freshly_written(x, operand, seen));
}

// Puts a part in a register that holds nothing else. Neither opcode emits anything: SUBREG_TO_REG
// only claims that the other bits are zero already, and INSERT_SUBREG does not even do that.
static Reg widen(Expander *x, Type type, const Operand *operands) {
  Type size;
  const Subregister *part = describe(x, index_in(x, &operands[1]), type, &size);
  if (!part->is_zeroing || part->offset || type_bits(size) == type_bits(type) ||
      !is_freshly_written(x, operands, &(Instrs){0}))
    return insert(x, type, REG_NONE, operands);
  bool is_claimed = x->instr->opcode == OP_SUBREG_TO_REG;
  Reg whole = emit_resize(x, is_claimed ? G_ZEXT : G_ANYEXT, type, read_operand(x, operands, size));
  vec_last(&x->pending)->flags = is_claimed ? 0 : FLAG_SPECULATED;
  return whole;
}

static bool is_undefined(const Expander *x, const Operand *use) {
  const Instr *def = x->is_ssa && operand_is_reg(use) ? function_def(x->source, use->reg) : NULL;
  return use->state & REG_UNDEF || (def && def->opcode == OP_IMPLICIT_DEF);
}

static Reg compute(Expander *x, Type type, const Operand *uses, uint32_t count) {
  switch (x->instr->opcode) {
  case OP_COPY:
    return defines_only_part(x->instr)
               ? insert(x, type, REG_NONE,
                        (Operand[]){*uses, operand_immediate(x->instr->operands->subreg)})
               : read_operand(x, uses, type);
  case OP_SUBREG_TO_REG: return count == 3 ? widen(x, type, &uses[1]) : REG_NONE;
  case OP_EXTRACT_SUBREG:
    return count == 2 && index_in(x, &uses[1]) <= UINT16_MAX
               ? subregister_read(x, read_operand(x, uses, NO_TYPE), uses[1].immediate)
               : REG_NONE;
  case OP_INSERT_SUBREG:
    if (count != 3)
      return REG_NONE;
    return is_undefined(x, uses) ? widen(x, type, &uses[1])
                                 : insert(x, type, read_operand(x, uses, type), &uses[1]);
  default: {
    Reg whole = REG_NONE;
    for (uint32_t i = 0; i + 1 < count; i += 2)
      whole = insert(x, type, whole, &uses[i]);
    return whole;
  }
  }
}

void expand_subregisters(Expander *x) {
  const Operand *operands = x->instr->operands;
  uint32_t count = instr_explicit_count(x->instr);
  Type type = count > 1 && instr_def_count(x->instr) == 1 ? expander_declared_type(x, operands->reg)
                                                          : NO_TYPE;
  Reg value = type.bits ? compute(x, type_scalar(type_bits(type)), operands + 1, count - 1) : 0;
  if (!value || type_bits(expander_type(x, value)) != type_bits(type))
    expander_decline(x);
  Operand def = defines_only_part(x->instr) ? operand_def(operands->reg) : *operands;
  operand_write(x, &def, value);
}
