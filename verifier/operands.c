// Each operand against its instruction's descriptor, and each register against its class or bank.
#include "mir/cfg.h"
#include "verifier/context.h"

#define CLASS_NAME(reg_class) target_class_name(v->target, reg_class).data
#define CLASS_LLVM_NAME(reg_class) target_class_llvm_name(v->target, reg_class).data

// ---- The operand's place in the instruction ----

static void check_def_place(Verifier *v, uint32_t index, const Operand *operand) {
  if (!operand_is_reg(operand))
    operand_fault(v, index, "Explicit definition must be a register",
                  "{op} defines a register here, not {.}");
  else if (!operand_is_def(operand) && !v->desc.operands[index].optional_def)
    operand_fault(v, index, "Explicit definition marked as use",
                  "{op} defines a register here, but {.} is a use");
  else if (operand_is_implicit(operand))
    operand_fault(v, index, "Explicit definition marked as implicit",
                  "{op} lacks an explicit def before the implicit {.}");
}

static void check_kind(Verifier *v, uint32_t index, const Operand *operand,
                       const OperandDesc *desc) {
  if (!operand_is_reg(operand)) {
    if (desc->kind == DESC_OPERAND_REGISTER && operand->kind != OPERAND_FRAME_INDEX)
      operand_fault(v, index, "Expected a register operand.",
                    "{op} needs a register here, not {.}");
    return;
  }
  if (operand_is_def(operand) && !desc->optional_def && !(v->desc.properties & DESC_VARIADIC_DEFS))
    operand_fault(v, index, "Explicit operand marked as def",
                  "{op} reads this operand, but {.} is a def");
  if (operand_is_implicit(operand))
    operand_fault(v, index, "Explicit operand marked as implicit",
                  "{op} lacks an explicit operand before the implicit {.}");
  if (desc->kind == DESC_OPERAND_IMMEDIATE || desc->kind == DESC_OPERAND_PC_RELATIVE)
    operand_fault(v, index, "Expected a non-register operand.",
                  "{op} cannot have a register such as {.} here");
}

static void check_required_tie(Verifier *v, uint32_t index, const Operand *operand, uint32_t def) {
  if (!operand_is_reg(operand))
    operand_fault(v, index, "Tied use must be a register",
                  "{op} ties this operand to a def, so it cannot be {.}");
  else if (operand->tied_to != def + 1)
    operand_fault(v, index,
                  operand->tied_to ? "Tied def doesn't match MCInstrDesc"
                                   : "Operand should be tied",
                  "{.} must be tied to operand %u of {op}", def);
  else if (reg_is_physical(operand->reg) && reg_is_physical(reg_at(v, def)) &&
           operand->reg != reg_at(v, def))
    operand_fault(v, def, "Tied physical registers must match.",
                  "{.} is tied to %s, so they must be one register", reg_text(v, operand->reg));
}

static void check_use_place(Verifier *v, uint32_t index, const Operand *operand) {
  const OperandDesc *desc = &v->desc.operands[index];
  // The last operand of a variadic instruction stands for any number of any kind.
  if (!(v->desc.properties & DESC_VARIADIC) || index + 1U < v->desc.operand_count)
    check_kind(v, index, operand, desc);
  if (desc->tied_to >= 0)
    check_required_tie(v, index, operand, (uint32_t)desc->tied_to);
  else if (operand->tied_to)
    operand_fault(v, index, "Explicit operand should not be tied",
                  "{op} does not tie {.} to anything");
}

static bool may_be_appended(const Operand *operand) {
  return operand_is_reg(operand)
             ? operand_is_implicit(operand)
             : operand->kind == OPERAND_REG_MASK || operand->kind == OPERAND_METADATA ||
                   operand->kind == OPERAND_MC_SYMBOL;
}

static void check_place(Verifier *v, uint32_t index, const Operand *operand) {
  if (index >= v->desc.operand_count) {
    if (!(v->desc.properties & DESC_VARIADIC) && !may_be_appended(operand))
      operand_fault(v, index, "Extra explicit operand on non-variadic instruction",
                    "{op} has %u operands, so {.} is one too many", v->desc.operand_count);
    return;
  }
  if (index < v->desc.def_count && (v->instr->opcode != OP_PATCHPOINT || operand_is_reg(operand)))
    check_def_place(v, index, operand);
  else
    check_use_place(v, index, operand);
  if (v->desc.operands[index].early_clobber && !(operand->state & REG_EARLY_CLOBBER)) {
    if (!operand_is_reg(operand))
      fault_again(v, at_instr(v->instr), "Early clobber must be a register");
    instr_fault(v, "Missing earlyClobber flag", "operand %u of {op} must be marked early-clobber",
                index);
  }
}

static void check_tie(Verifier *v, uint32_t index, const Operand *operand) {
  uint32_t other = operand->tied_to - 1U;
  if (!operand_is(v, other, OPERAND_REG))
    operand_fault(v, index, "Must be tied to a register",
                  "{.} is tied to something that is no register");
  else if (v->instr->operands[other].tied_to != index + 1 && index < UINT8_MAX)
    operand_fault(v, index, "Inconsistent tie links",
                  "{.} is tied to an operand that is not tied to it");
  else if (index >= v->desc.def_count)
    return;
  else if (other < v->desc.operand_count && v->desc.operands[other].tied_to < 0)
    operand_fault(v, index, "Explicit def tied to explicit use without tie constraint",
                  "{op} does not tie {.} to operand %u", other);
  else if (other >= v->desc.operand_count && !operand_is_implicit(&v->instr->operands[other]))
    operand_fault(v, index, "Explicit def should be tied to implicit use",
                  "{.} cannot be tied to an extra explicit operand");
}

// ---- Classes and banks ----

static RegClass required_class(const Verifier *v, uint32_t index) {
  return index < v->desc.operand_count ? v->desc.operands[index].reg_class : REG_CLASS_NONE;
}

static void check_physical(Verifier *v, uint32_t index, const Operand *operand) {
  if (operand->subreg) {
    operand_fault(v, index, "Illegal subregister index for physical register",
                  "the physical register {.} cannot have a subregister index");
    return;
  }
  RegClass reg_class = required_class(v, index);
  if (reg_class != REG_CLASS_NONE && !target_class_contains(v->target, reg_class, operand->reg)) {
    operand_fault(v, index, "Illegal physical register for instruction",
                  "{op} needs a register of class %s here, not {.}", CLASS_NAME(reg_class));
    llvm_detail(v, "%s is not a %s register.", reg_text(v, operand->reg),
                CLASS_LLVM_NAME(reg_class));
  }
  if (operand_is_renamable(operand, v->desc.properties) && reg_is_surely_reserved(v, operand->reg))
    operand_fault(v, index, "isRenamable set on reserved register",
                  "{.} is reserved, so it cannot be renamable");
}

static bool check_type_and_bank(Verifier *v, uint32_t index, const VReg *vreg) {
  if (v->function->selected)
    return operand_fault(v, index, "Generic virtual register invalid in a Selected function",
                         "{.} needs a register class, as the function is marked selected");
  if (!type_is_valid(vreg->type)) {
    const char *llvm = "Generic virtual register must have a valid type";
    if (!reads_undefined(v, index))
      return operand_fault(v, index, llvm, "{.} has neither a type nor a register class");
    fault_again(v, at_operand(v->instr, index), llvm);
    return false;
  }
  if (vreg->bank == REG_BANK_NONE)
    return !v->function->reg_bank_selected ||
           operand_fault(v, index,
                         "Generic virtual register must have a bank in a RegBankSelected function",
                         "{.} needs a register bank, as the function is marked regBankSelected");
  unsigned room = target_bank_max_bits(v->target, vreg->bank);
  if (vreg->type.scalable || type_bits(vreg->type) <= room)
    return true;
  operand_fault(v, index, "Register bank is too small for virtual register",
                "{.} is {t.}, but its bank holds at most %u bits", room);
  llvm_detail(v, "Register bank %s too small(%u) to fit %llu-bits",
              target_bank_llvm_name(v->target, vreg->bank).data, room,
              (unsigned long long)type_bits(vreg->type));
  return false;
}

static void check_classless(Verifier *v, uint32_t index, const Operand *operand, const VReg *vreg) {
  if (operand->state & REG_UNDEF)
    operand_fault(v, index, "Generic virtual register use cannot be undef",
                  "{.} has no register class, so it cannot be undef; use G_IMPLICIT_DEF");
  // A debug value may outlive the def of its register, until debug values are tracked.
  bool is_stale =
      !vreg->defs && instr_is_debug_value(v->instr) && !v->function->tracks_debug_user_values;
  if (!is_stale && !check_type_and_bank(v, index, vreg))
    return;
  RegClass reg_class = required_class(v, index);
  if (operand->subreg) {
    operand_fault(v, index, "Generic virtual register does not allow subregister index",
                  "{.} has no register class, so it has no subregisters");
  } else if (reg_class != REG_CLASS_NONE) {
    operand_fault(v, index, "Virtual register does not match instruction constraint",
                  "{op} needs a register of class %s here, but {.} has no class",
                  CLASS_NAME(reg_class));
    llvm_detail(v, "Expect register class %s but got nothing", CLASS_LLVM_NAME(reg_class));
  }
}

static bool check_has_subreg(Verifier *v, uint32_t index, RegClass reg_class, SubRegIndex subreg) {
  RegClass having = target_subclass_with_subreg(v->target, reg_class, subreg);
  if (having == reg_class)
    return true;
  bool none = having == REG_CLASS_NONE;
  const char *name = target_subreg_name(v->target, subreg).data;
  operand_fault(v, index,
                none ? "Invalid subregister index for virtual register"
                     : "Invalid register class for subregister index",
                "{.} is of class %s, %s of whose registers have a subregister %s",
                CLASS_NAME(reg_class), none ? "none" : "only some", name);
  llvm_detail(v, "Register class %s does not %ssupport subreg index %s", CLASS_LLVM_NAME(reg_class),
              none ? "" : "fully ", name);
  return false;
}

static void check_class(Verifier *v, uint32_t index, const Operand *operand, const VReg *vreg) {
  RegClass reg_class = vreg->reg_class, required = required_class(v, index);
  if ((operand->subreg && !check_has_subreg(v, index, reg_class, operand->subreg)) ||
      required == REG_CLASS_NONE || (reg_class == required && !operand->subreg))
    return;
  if (operand->subreg) {
    RegClass part = required, largest = target_largest_legal_super_class(v->target, reg_class);
    required = largest == REG_CLASS_NONE
                   ? REG_CLASS_NONE
                   : target_matching_super_class(v->target, largest, part, operand->subreg);
    if (required == REG_CLASS_NONE) {
      operand_fault(v, index,
                    largest == REG_CLASS_NONE ? "No largest legal super class exists."
                                              : "No matching super-reg register class.",
                    "{op} needs a register of class %s here, which this part of {.} is not",
                    CLASS_NAME(part));
      return;
    }
  }
  if (target_is_subclass_or_equal(v->target, reg_class, required))
    return;
  operand_fault(v, index, "Illegal virtual register for instruction",
                "{op} needs a register of class %s here, but {.} is %s", CLASS_NAME(required),
                CLASS_NAME(reg_class));
  llvm_detail(v, "Expected a %s register, but got a %s register", CLASS_LLVM_NAME(required),
              CLASS_LLVM_NAME(reg_class));
  if (vreg->defs && vreg->defs != operand)
    plain_note(v, at_vreg_operand(vreg->defs), "{.} is defined here");
}

// ---- Defs ----

// LLVM takes a function with two defs of a register to have left SSA form, and so accepts it. But
// generic code and phis exist only in that form.
static void check_single_def(Verifier *v, uint32_t index, const Operand *operand,
                             const VReg *vreg) {
  const char *llvm =
      v->function->is_ssa && v->function->tracks_liveness && !instr_is_debug(v->instr)
          ? "Multiple virtual register defs in SSA form"
          : STRICT_ONLY;
  const Operand *first = vreg->defs->previous;
  bool needs_ssa = v->function->is_ssa || type_is_valid(vreg->type) || !v->function->no_phis;
  if (llvm == STRICT_ONLY && (!v->strict || !needs_ssa || first->parent->opcode == OP_BUNDLE))
    return;
  if (operand != first) {
    operand_fault(v, index, llvm, "{.} is defined more than once, in a function in SSA form");
    plain_note(v, at_vreg_operand(first), "its first def is here");
  } else if (llvm != STRICT_ONLY) {
    fault_again(v, at_operand(v->instr, index), llvm);
  }
}

static void check_register(Verifier *v, uint32_t index, const Operand *operand) {
  bool is_debug = instr_is_debug(v->instr), is_def = operand_is_def(operand);
  if ((operand->state & REG_DEBUG) && (!is_debug || is_def))
    operand_fault(v, index, "Register operand must not be marked debug",
                  "{.} is marked debug-use, but {op} is not a debug instruction");
  if (operand->reg == REG_NONE)
    return;
  const VReg *vreg = reg_is_virtual(operand->reg) ? function_vreg(v->function, operand->reg) : NULL;
  v->touches_physical |= !vreg;
  v->ends_values |= (operand->state & (REG_KILLED | REG_DEAD)) != 0;
  if (!is_debug && operand_reads(operand)) {
    if (vreg && v->facts)
      virtual_check_read(v, index);
    else if (!vreg && v->live_regs)
      physical_check_read(v, index);
  }
  if (vreg && is_def && vreg->defs->next)
    check_single_def(v, index, operand, vreg);
  if (vreg && is_def && (operand->state & REG_UNDEF) && !operand->subreg)
    operand_fault(v, index, "Undef virtual register def operands require a subregister",
                  "a def of all of {.} cannot be undef");
  if (operand->tied_to)
    check_tie(v, index, operand);
  if (!vreg)
    check_physical(v, index, operand);
  else if (vreg->reg_class == REG_CLASS_NONE)
    check_classless(v, index, operand, vreg);
  else
    check_class(v, index, operand, vreg);
}

// Most operands are unmarked generic registers in their expected place. Of all the checks above,
// only that of liveness can fail on those.
static inline bool is_ordinary(const Verifier *v, uint32_t index, const Operand *operand) {
  if (index >= v->desc.operand_count || !operand_is_vreg(operand) || operand->tied_to ||
      operand->subreg || operand->state != (index < v->desc.def_count ? REG_DEF : 0))
    return false;
  const VReg *vreg = function_vreg(v->function, operand->reg);
  return v->desc.operands[index].kind == DESC_OPERAND_GENERIC_TYPE &&
         vreg->reg_class == REG_CLASS_NONE && vreg->bank == REG_BANK_NONE &&
         type_is_valid(vreg->type) && !(operand->state && vreg->defs->next);
}

static NOINLINE void check_operand(Verifier *v, uint32_t index, const Operand *operand) {
  check_place(v, index, operand);
  if (operand_is_reg(operand))
    check_register(v, index, operand);
  else if (operand->kind == OPERAND_REG_MASK)
    v->touches_physical = true;
  else if (operand->kind == OPERAND_INT && (operand->state & INT_TRUNCATED))
    operand_fault(v, index, STRICT_ONLY, "this number does not fit in i%u; LLVM reads it as {.}",
                  operand->value.width);
  else if (operand->kind == OPERAND_BLOCK && instr_is_phi(v->instr) &&
           !block_has_successor(operand->block, v->instr->block))
    operand_fault(v, index, "PHI operand is not in the CFG", "{.} is not a predecessor of {block}");
}

void check_operands(Verifier *v) {
  const Instr *instr = v->instr;
  bool is_generic =
      opcode_is_generic(instr->opcode) && !v->function->reg_bank_selected && !v->function->selected;
  for (uint32_t index = 0; index < instr->operand_count; index++) {
    const Operand *operand = &instr->operands[index];
    if (!is_generic || !is_ordinary(v, index, operand))
      check_operand(v, index, operand);
    else if (!operand->state && v->facts)
      virtual_check_read(v, index);
  }
}
