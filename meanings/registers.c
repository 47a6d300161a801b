// Operands, physical registers and condition flags, as a meaning reads and writes them.
#include "meanings/expander.h"

// A register without a type takes that of its first def or use.
static Type settle_type(Expander *x, Reg reg, Type wanted) {
  VReg *vreg = function_vreg(x->function, reg);
  if (!type_is_valid(vreg->type))
    vreg->type = wanted;
  return vreg->type;
}

static Type usable_type(Expander *x, Reg reg) {
  Type type = expander_declared_type(x, reg);
  if (!type.bits || type.scalable)
    expander_decline(x);
  return type;
}

static Reg copy_physical(Expander *x, Reg physical) {
  Type type = usable_type(x, physical);
  if (target_reg_is_zero(x->target, physical))
    return emit_constant(x, type, 0);
  return emit_value(x, OP_COPY, type, (Operand[]){operand_use(physical)}, 1);
}

Reg physical_read(Expander *x, Reg physical) {
  vec_push(&x->arena, &x->reads, physical);
  if (physical == x->flags_register)
    flags_save(x);
  return copy_physical(x, physical);
}

Reg operand_read(Expander *x, const Operand *operand) {
  Type type = usable_type(x, operand->reg);
  Reg whole = operand->reg;
  if (operand->state & REG_UNDEF)
    whole = emit_value(x, G_IMPLICIT_DEF, type, NULL, 0);
  else if (!reg_is_virtual(whole))
    whole = physical_read(x, whole);
  else
    settle_type(x, whole, type);
  whole = emit_cast(x, type, whole);
  return operand->subreg ? subregister_read(x, whole, operand->subreg) : whole;
}

void operand_write(Expander *x, const Operand *operand, Reg value) {
  if (operand->subreg)
    expander_decline(x);
  if (!operand->reg)
    return;
  value = emit_cast(x, usable_type(x, operand->reg), value);
  Reg natural = emit_natural(x, value);
  if (reg_is_virtual(operand->reg))
    natural = emit_cast(x, settle_type(x, operand->reg, expander_type(x, natural)), value);
  // Outside SSA form, the value may be an operand that an earlier result overwrites.
  if (!x->is_ssa && x->writes.count)
    natural =
        emit_value(x, OP_COPY, expander_type(x, natural), (Operand[]){operand_use(natural)}, 1);
  vec_push(&x->arena, &x->writes, (PendingWrite){operand->reg, natural});
}

Reg flag_read(Expander *x, uint8_t number) {
  const ConditionFlag *flag = &x->set->flags.items[number];
  if (x->flags.regs[number])
    return x->flags.regs[number];
  if (flag->derived) {
    Thing derived = {THING_DEFINITION, .definition = flag->derived};
    Type truth = type_scalar(1);
    return emit_cast(x, truth, thing_as_register(x, evaluate_call(x, derived, NULL, 0), truth));
  }
  if (!x->flags_register)
    expander_decline(x);
  return emit_field(x, copy_physical(x, x->flags_register), flag->bit, 1);
}

// The first write ends what was known of the derived flags.
void flag_write(Expander *x, uint8_t number, Reg value) {
  if (!x->sets_flags) {
    x->new_flags = x->flags;
    for (uint32_t i = 0; i < x->set->flags.count; i++)
      if (x->set->flags.items[i].derived)
        x->new_flags.regs[i] = REG_NONE;
  }
  // Outside SSA form, an operand may be written again before the flag is read.
  if (!x->is_ssa)
    value = emit_value(x, OP_COPY, type_scalar(1), (Operand[]){operand_use(value)}, 1);
  x->sets_flags = x->new_flags.is_unsaved = true;
  x->new_flags.regs[number] = value;
}

void flags_save(Expander *x) {
  if (!x->flags.is_unsaved)
    return;
  Type type = usable_type(x, x->flags_register);
  Thing all = thing_number(0);
  vec_each (flag, &x->set->flags) {
    if (flag->derived)
      continue;
    Reg bit = emit_resize(x, G_ZEXT, type, flag_read(x, flag - x->set->flags.items));
    bit = emit_binary(x, G_SHL, thing_register(bit), thing_number(flag->bit));
    all = thing_register(emit_binary(x, G_OR, all, thing_register(bit)));
  }
  Operand operands[] = {operand_def(x->flags_register), operand_use(all.reg)};
  emit_instr(x, OP_COPY, operands, COUNT_OF(operands));
}

static bool is_heeded(const Expander *x, const Operand *operand) {
  Reg reg = operand->reg;
  if (operand_is_def(operand))
    return reg == x->flags_register ? x->sets_flags
                                    : vec_any(write, &x->writes,
                                              reg_is_physical(write->reg) &&
                                                  target_regs_overlap(x->target, write->reg, reg));
  return reg == x->flags_register || !reg_set_has(x->written, reg) ||
         vec_any(read, &x->reads, target_regs_overlap(x->target, *read, reg));
}

// A meaning that ignores a register such as $fpcr holds only while nothing changes it.
static void check_implicit_operands(Expander *x) {
  bool defines_flags = false;
  each_operand (operand, x->instr) {
    if (!operand_is_reg(operand) || !operand_is_implicit(operand) || !operand->reg)
      continue;
    if (!operand_is_def(operand) && operand->state & REG_UNDEF)
      expander_decline(x);
    defines_flags |= operand_is_def(operand) && operand->reg == x->flags_register;
    if (operand_is_physical(operand) ? is_heeded(x, operand) : !operand_is_def(operand))
      continue;
    InstrDesc desc = target_instr(x->target, x->instr->opcode);
    if (operand_is_def(operand) &&
        each_finds(each_reg (reg, desc.implicit_defs), reg == operand->reg))
      expander_fail(x, "the instruction also defines $%s, and the meaning does not",
                    target_reg_name(x->target, operand->reg).data);
    expander_decline(x);
  }
  if (x->sets_flags && !defines_flags)
    expander_fail(x, "the meaning sets a flag, and the instruction does not");
}

void registers_finish(Expander *x) {
  check_implicit_operands(x);
  vec_each (write, &x->writes) {
    if (write->reg == x->flags_register) {
      x->sets_flags = true;
      x->new_flags = (FlagState){0};
    }
    bool is_physical = !reg_is_virtual(write->reg);
    if (is_physical && target_reg_is_constant(x->target, write->reg))
      continue;
    Instr *copy =
        emit_instr(x, OP_COPY, (Operand[]){operand_def(write->reg), operand_use(write->value)}, 2);
    if (is_physical && opcode_is_target(x->instr->opcode) && subregister_clears_rest(x, write->reg))
      copy->flags = FLAG_SPECULATED;
  }
  if (x->sets_flags)
    x->flags = x->new_flags;
}
