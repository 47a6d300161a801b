// Copies, and the pseudo-instructions that work on subregisters.
#include "verifier/context.h"

typedef struct Size {
  uint64_t bits; // 0 if it is not known
  bool scalable;
} Size;

static Size size_at(const Verifier *v, uint32_t index) {
  Type type = type_at(v, index);
  if (type_is_valid(type))
    return (Size){type_bits(type), type.scalable};
  if (class_at(v, index) != REG_CLASS_NONE)
    return (Size){target_class_bits(v->target, class_at(v, index)), false};
  Reg reg = reg_at(v, index);
  return (Size){reg_is_physical(reg) ? target_reg_bits(v->target, reg) : 0, false};
}

// Whether the operand is a physical register of some class that lists the type, whatever its size.
static bool can_hold(const Verifier *v, uint32_t index, Type type) {
  ClassType listed = {type_has_pointers(type) ? 0 : type.bits, type.lanes, type.scalable};
  return reg_is_physical(reg_at(v, index)) &&
         target_minimal_class_for_type(v->target, reg_at(v, index), listed) != REG_CLASS_NONE;
}

static const char *size_text(Verifier *v, Size size) {
  return str_format(v->arena, "%s%llu", size.scalable ? "vscale x " : "",
                    (unsigned long long)size.bits)
      .data;
}

static void check_copy_sizes(Verifier *v) {
  Size to = size_at(v, 0), from = size_at(v, 1);
  if (!to.bits || !from.bits || (to.bits == from.bits && to.scalable == from.scalable))
    return;
  // Whether a scalable value fits a physical register is not known yet.
  if ((to.scalable && reg_is_physical(reg_at(v, 1))) ||
      (from.scalable && reg_is_physical(reg_at(v, 0))))
    return;
  if (v->instr->operands[0].subreg || v->instr->operands[1].subreg ||
      can_hold(v, 0, type_at(v, 1)) || can_hold(v, 1, type_at(v, 0)))
    return;
  instr_fault(v, "Copy Instruction is illegal with mismatching sizes",
              "COPY cannot change the size, but {0} has %s bits and {1} has %s", size_text(v, to),
              size_text(v, from));
  llvm_detail(v, "Def Size = %s, Src Size = %s", size_text(v, to), size_text(v, from));
}

static void check_copy(Verifier *v) {
  Type to = type_at(v, 0), from = type_at(v, 1);
  if (type_is_valid(to) != type_is_valid(from)) {
    check_copy_sizes(v);
  } else if (!type_equal(to, from)) {
    instr_fault(v, "Copy Instruction is illegal with mismatching types",
                "COPY cannot change the type, but {0} is {t0} and {1} is {t1}");
    llvm_detail(v, "Def = %s, Src = %s", type_text(v->arena, to), type_text(v->arena, from));
  }
}

static void check_lane_copy(Verifier *v) {
  for (uint32_t i = 0; i < 2; i++)
    if (v->instr->operands[i].subreg)
      operand_fault(v, i, "COPY_LANEMASK must not use a subregister index",
                    "{op} names lanes by its mask, so {.} cannot have a subregister index");
  uint64_t lanes =
      operand_is(v, 2, OPERAND_LANE_MASK) ? (uint64_t)v->instr->operands[2].immediate : 0;
  RegClass reg_class = reg_is_physical(reg_at(v, 1)) ? target_minimal_class(v->target, reg_at(v, 1))
                                                     : class_at(v, 1);
  uint64_t all = reg_class == REG_CLASS_NONE ? ALL_LANES : target_class_lanes(v->target, reg_class);
  if (!lanes)
    fault_in_words(v, "COPY_LANEMASK must read at least one lane", "{op} copies no lane");
  if (lanes == all)
    fault_in_words(v, "COPY_LANEMASK cannot be used to do full copy",
                   "{op} copies all of {1}, which is what COPY is for");
  if (lanes > all)
    fault_in_words(
        v, "COPY_LANEMASK attempts to read from the lanes that don't exist in the source register",
        "{op} copies lanes that {1} does not have");
}

static bool is_subreg_index(const Verifier *v, uint32_t index) {
  return immediate_within(v, index, 1, (int64_t)target_subreg_count(v->target) - 1);
}

static bool check_subreg_index(Verifier *v, uint32_t index, const char *llvm) {
  if (is_subreg_index(v, index))
    return true;
  if (llvm != STRICT_ONLY || !v->explained)
    operand_fault(v, index, llvm, "{op} needs a subregister index here, not {.}");
  return false;
}

static void check_insert_subreg(Verifier *v) {
  if (!check_subreg_index(v, 3, STRICT_ONLY))
    return;
  SubRegIndex part = v->instr->operands[2].subreg;
  uint64_t bits = part ? target_subreg_bits(v->target, part) : size_at(v, 2).bits;
  unsigned room = target_subreg_bits(v->target, (SubRegIndex)immediate_at(v, 3));
  if (bits > room)
    instr_fault(v,
                "INSERT_SUBREG expected inserted value to have equal or lesser size than the "
                "subreg it was inserted into",
                "{2} has %u bits, but the subregister has only %u", (unsigned)bits, room);
}

static void check_reg_sequence(Verifier *v) {
  if (v->instr->operand_count % 2 == 0) {
    instr_fault(v, "Invalid number of operands for REG_SEQUENCE",
                "{op} needs pairs of a register and a subregister index");
    return;
  }
  for (uint32_t i = 1; i < v->instr->operand_count; i += 2) {
    if (!operand_is(v, i, OPERAND_REG))
      operand_fault(v, i, "Invalid register operand for REG_SEQUENCE",
                    "{op} needs a register here, not {.}");
    check_subreg_index(v, i + 1, "Invalid subregister index operand for REG_SEQUENCE");
  }
  if (reg_is_physical(reg_at(v, 0)))
    instr_fault(v, "REG_SEQUENCE does not support physical register results",
                "{op} cannot define a physical register such as {0}");
  if (v->instr->operands[0].subreg)
    instr_fault(v, "Invalid subreg result for REG_SEQUENCE", "{op} must define all of {0}");
}

void check_pseudo(Verifier *v) {
  uint32_t opcode = v->instr->opcode;
  v->has_convergence_tokens |= instr_defines_token(v->instr);
  if (opcode == OP_REG_SEQUENCE)
    check_reg_sequence(v);
  if (v->instr->operand_count < v->desc.operand_count)
    return;
  switch (opcode) {
  case OP_COPY: check_copy(v); break;
  case OP_COPY_LANEMASK: check_lane_copy(v); break;
  case OP_INSERT_SUBREG: check_insert_subreg(v); break;
  case OP_EXTRACT_SUBREG:
  case OP_SUBREG_TO_REG: check_subreg_index(v, v->desc.operand_count - 1U, STRICT_ONLY); break;
  case OP_STATEPOINT: check_statepoint(v); break;
  case OP_STACKMAP:
  case OP_PATCHPOINT: check_stack_map(v); break;
  default: break;
  }
}
