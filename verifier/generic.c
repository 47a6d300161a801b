// Generic instructions: what LLVM asks of all of them, and of those on plain values.
// generic_vectors.c and generic_memory.c have the rest.
#include "mir/cfg.h"
#include "verifier/context.h"

enum { BYTE_PAIR_BITS = 16, ALL_FLOAT_CLASSES = 0x3ff };

static bool has_number_lanes(Type type) { return type_is_scalar(type_element(type)); }

static bool check_same_lanes(Verifier *v, Type a, Type b) {
  return require(v, type_is_vector(a) == type_is_vector(b),
                 "operand types must be all-vector or all-scalar") &&
         require(v, type_same_lanes(a, b), "operand types must preserve number of vector elements");
}

static void check_type_indices(Verifier *v) {
  const OpcodeInfo *info = opcode_info(v->instr->opcode);
  Type bound[OPCODE_MAX_TYPES] = {0};
  for (uint32_t i = 0; i < MIN(info->slot_count, v->instr->operand_count); i++) {
    uint8_t index = info->slots[i].type_index;
    if (index == SLOT_UNTYPED || !require(v, operand_is(v, i, OPERAND_REG),
                                          "generic instruction must use register operands"))
      continue;
    Type type = function_type(v->function, instr_reg(v->instr, i));
    bound[index] = type_is_valid(bound[index]) ? bound[index] : type;
    if (LIKELY(type_is_valid(type) && type_equal(bound[index], type)))
      continue;
    Site site = at_operand(v->instr, i);
    site.type = type;
    signature_fault(v, site,
                    type_is_valid(type) ? "Type mismatch in generic instruction"
                                        : "Generic instruction is missing a virtual register type");
  }
}

static void check_no_physical(Verifier *v) {
  const char *words = "Generic instruction cannot have physical register";
  for (uint32_t i = 0; i < v->instr->operand_count; i++) {
    if (LIKELY(!reg_is_physical(reg_at(v, i))))
      continue;
    if (v->explained)
      fault_again(v, at_operand(v->instr, i), words);
    else
      operand_fault(v, i, words, "{op} cannot have a physical register such as {.}");
  }
}

// A register with a class is in the bank that covers the class.
static RegBank bank_at(const Verifier *v, uint32_t index) {
  Reg reg = reg_at(v, index);
  const VReg *vreg = reg_is_virtual(reg) ? function_vreg(v->function, reg) : NULL;
  if (vreg && vreg->reg_class == REG_CLASS_NONE)
    return vreg->bank;
  RegClass reg_class = vreg  ? vreg->reg_class
                       : reg ? target_minimal_class(v->target, reg)
                             : REG_CLASS_NONE;
  for (RegBank bank = 0; reg_class != REG_CLASS_NONE && bank < target_bank_count(v->target); bank++)
    if (target_bank_covers(v->target, bank, reg_class))
      return bank;
  return REG_BANK_NONE;
}

static bool check_kept_bits(Verifier *v) {
  const char *plain = "{op} on {t1} needs a number of bits above 0 and below the width, not {2}";
  if (!require(v, operand_is(v, 2, OPERAND_IMMEDIATE), "{op} expects an immediate operand #2"))
    return false;
  bool positive = immediate_at(v, 2) > 0;
  if (!positive)
    fault_in_words(v, "{op} size must be >= 1", plain);
  if (immediate_at(v, 2) >= (int64_t)type_at(v, 1).bits &&
      (positive || v->instr->opcode == G_SEXT_INREG))
    return fault_in_words(v, "{op} size must be less than source bit width", plain);
  return positive;
}

static bool check_hint_registers(Verifier *v) {
  RegBank bank = bank_at(v, 0);
  if (bank != REG_BANK_NONE && bank != bank_at(v, 1))
    return instr_fault(v, "{op} cannot change register bank",
                       "{op} cannot change the register bank, but {0} and {1} differ in theirs");
  return class_at(v, 0) == REG_CLASS_NONE || class_at(v, 0) == class_at(v, 1) ||
         instr_fault(v, "{op} source and destination register classes must match",
                     "{op} cannot change the register class, but {0} and {1} differ in theirs");
}

static void check_constant(Verifier *v) {
  Type type = type_at(v, 0);
  bool is_float = v->instr->opcode == G_FCONSTANT;
  require(v, !type_is_vector(type), "Instruction cannot use a vector result type");
  if (!require(v, operand_is(v, 1, is_float ? OPERAND_FLOAT : OPERAND_INT),
               is_float ? "G_FCONSTANT operand must be fpimm" : "G_CONSTANT operand must be cimm"))
    return;
  if (v->instr->operands[1].value.width != type_bits(type))
    fault_in_words(v, "inconsistent constant size", "{0} is {t0}, which is not the size of {1}");
}

static void check_phi_types(Verifier *v) {
  Type type = type_at(v, 0);
  bool agree = type_is_valid(type);
  for (uint32_t i = 1; agree && i < v->instr->operand_count; i++)
    agree = !operand_is(v, i, OPERAND_REG) || type_equal(type_at(v, i), type);
  require(v, agree, "Generic Instruction G_PHI has operands with incompatible/missing types");
}

static void check_bitcast(Verifier *v, Type to, Type from) {
  require(v, type_is_pointer(to) == type_is_pointer(from),
          "bitcast cannot convert between pointers and other types");
  require(v, is_multiple(to, from, 1), "bitcast sizes must match");
  require(v, !type_identical(to, from), "bitcast must change the type");
}

static void check_pointer_cast(Verifier *v, Type to, Type from) {
  check_same_lanes(v, to, from);
  if (v->instr->opcode == G_INTTOPTR) {
    require(v, type_has_pointers(to), "inttoptr result type must be a pointer");
    require(v, !type_has_pointers(from), "inttoptr source type must not be a pointer");
  } else if (v->instr->opcode == G_PTRTOINT) {
    require(v, type_has_pointers(from), "ptrtoint source type must be a pointer");
    require(v, !type_has_pointers(to), "ptrtoint result type must not be a pointer");
  } else if (require(v, type_has_pointers(to) && type_has_pointers(from),
                     "addrspacecast types must be pointers")) {
    require(v, to.address_space != from.address_space,
            "addrspacecast must convert different address spaces");
  }
}

static void check_resize(Verifier *v, Type to, Type from) {
  require(v, !type_has_pointers(to) && !type_has_pointers(from),
          "Generic extend/truncate can not operate on pointers");
  check_same_lanes(v, to, from);
  if (opcode_info(v->instr->opcode)->types[1].relations & RELATION_NARROWER)
    require(v, to.bits > from.bits, "Generic extend has destination type no larger than source");
  else
    require(v, to.bits < from.bits, "Generic truncate has destination type no smaller than source");
}

static void check_pointer_offset(Verifier *v, Type base, Type offset) {
  require(v, type_has_pointers(base), "gep first operand must be a pointer");
  require(v, !type_has_pointers(offset), "gep offset operand must not be a pointer");
  if (!type_has_pointers(base))
    return;
  uint32_t bits = function_index_bits(v->function, base.address_space);
  if (offset.bits != (bits + BYTE_BITS - 1) / BYTE_BITS * BYTE_BITS)
    fault(v, at_instr(v->instr), "gep offset operand must match index size for address space",
          "an offset from a {t1} has %u bits, but {2} is {t2}", bits);
}

static void check_pointer_mask(Verifier *v, Type result, Type mask) {
  require(v, type_has_pointers(result), "ptrmask result type must be a pointer");
  require(v, has_number_lanes(mask), "ptrmask mask type must be an integer");
  check_same_lanes(v, result, mask);
}

static bool check_round(Verifier *v, Type to, Type from) {
  if (!require(v, !type_is_pointer(from), "Source operand must not be a pointer type") ||
      !require(v, !type_is_pointer(to), "Destination operand must not be a pointer type"))
    return false;
  if (type_is_vector(from))
    return check_same_lanes(v, from, to);
  return require(v, type_is_scalar(to), "All register operands must have scalar types");
}

// The checks that LLVM leaves out when a type is missing.
static void check_typed(Verifier *v, Type first, Type second) {
  switch (v->instr->opcode) {
  case G_BITCAST: check_bitcast(v, first, second); break;
  case G_INTTOPTR:
  case G_PTRTOINT:
  case G_ADDRSPACE_CAST: check_pointer_cast(v, first, second); break;
  case G_ANYEXT:
  case G_SEXT:
  case G_ZEXT:
  case G_FPEXT:
  case G_TRUNC:
  case G_TRUNC_SSAT_S:
  case G_TRUNC_SSAT_U:
  case G_TRUNC_USAT_U:
  case G_FPTRUNC: check_resize(v, first, second); break;
  case G_PTR_ADD:
    if (type_is_valid(type_at(v, 2)))
      check_pointer_offset(v, second, type_at(v, 2));
    break;
  case G_PTRMASK:
    if (type_is_valid(type_at(v, 2)))
      check_pointer_mask(v, first, type_at(v, 2));
    break;
  case G_SELECT:
    if (type_is_vector(second))
      check_same_lanes(v, first, second);
    break;
  case G_LROUND:
  case G_LLROUND: check_round(v, first, second); break;
  default: break;
  }
}

static bool check_three_way(Verifier *v, Type result, Type compared) {
  return require(v, !type_has_pointers(compared),
                 "Generic scmp/ucmp does not support pointers as operands") &&
         require(v, !type_has_pointers(result),
                 "Generic scmp/ucmp does not support pointers as a result") &&
         require(v, result.bits >= 2, "Result type must be at least 2 bits wide") &&
         require(v, type_same_lanes(result, compared),
                 "Generic vector scmp/ucmp must preserve number of lanes");
}

// LLVM adds the offset as a signed number, so a negative one passes.
static void check_bit_range(Verifier *v, Type part, Type whole, uint32_t offset_index,
                            const char *llvm) {
  int64_t offset = immediate_at(v, offset_index);
  bool overruns = offset > (int64_t)type_bits(whole) - (int64_t)type_bits(part);
  if (overruns && v->explained)
    fault_again(v, at_instr(v->instr), llvm);
  else if (overruns || offset < 0)
    instr_fault(v, overruns ? llvm : STRICT_ONLY, "%s at bit %lld does not lie within %s",
                type_text(v->arena, part), (long long)offset, type_text(v->arena, whole));
}

static void check_extract(Verifier *v, Type part, Type whole) {
  if (!require(v, operand_is(v, 1, OPERAND_REG), "extract source must be a register") ||
      !require(v, operand_is(v, 2, OPERAND_IMMEDIATE), "extract offset must be a constant"))
    return;
  require(v, type_bits(part) != type_bits(whole), "extract source must be larger than result");
  check_bit_range(v, part, whole, 2, "extract reads past end of register");
}

static void check_insert(Verifier *v, Type whole, Type part) {
  if (!require(v, operand_is(v, 2, OPERAND_REG), "insert source must be a register") ||
      !require(v, operand_is(v, 3, OPERAND_IMMEDIATE), "insert offset must be a constant"))
    return;
  require(v, type_bits(part) < type_bits(whole),
          "inserted size must be smaller than total register");
  check_bit_range(v, part, whole, 3, "insert writes past end of register");
}

static bool check_intrinsic(Verifier *v) {
  uint32_t index = instr_def_count(v->instr);
  if (!operand_is(v, index, OPERAND_INTRINSIC))
    return instr_fault(v, "G_INTRINSIC first src operand must be an intrinsic ID",
                       "{op} needs an intrinsic as its first operand");
  uint32_t actual = target_intrinsic_properties(v->target, v->instr->operands[index].intrinsic);
  bool touches_memory = actual & (INTRINSIC_READS | INTRINSIC_WRITES);
  bool converges = actual & INTRINSIC_CONVERGENT;
  const char *llvm = NULL;
  if (touches_memory != opcode_has(v->instr->opcode, OPCODE_SIDE_EFFECTS))
    llvm = touches_memory ? "{op} used with intrinsic that accesses memory"
                          : "{op} used with readnone intrinsic";
  else if (converges != opcode_has(v->instr->opcode, OPCODE_CONVERGENT))
    llvm = converges ? "{op} used with a convergent intrinsic"
                     : "{op} used with a non-convergent intrinsic";
  return !llvm ||
         instr_fault(v, llvm, "this intrinsic needs G_INTRINSIC%s%s, not {op}",
                     converges ? "_CONVERGENT" : "", touches_memory ? "_W_SIDE_EFFECTS" : "");
}

static bool check_float_class(Verifier *v, Type result, Type tested) {
  return require(v, has_number_lanes(result),
                 "Destination must be a scalar or vector of scalars") &&
         require(v, has_number_lanes(tested), "Source must be a scalar or vector of scalars") &&
         check_same_lanes(v, result, tested) &&
         require(v, operand_is(v, 2, OPERAND_IMMEDIATE),
                 "floating-point class set (operand 2) must be an immediate") &&
         (immediate_within(v, 2, 0, ALL_FLOAT_CLASSES) ||
          fault_in_words(v, "Incorrect floating-point class set (operand 2)",
                         "{2} is not a set of float classes, which is between 0 and 1023"));
}

static void check_trap_kind(Verifier *v) {
  if (!operand_is(v, 0, OPERAND_IMMEDIATE))
    signature_fault(v, at_operand(v->instr, 0), "Crash kind must be an immediate");
  else if (!immediate_within(v, 0, INT8_MIN, INT8_MAX))
    operand_fault(v, 0, "Crash kind must be 8 bit wide", "the kind {0} does not fit in 8 bits");
}

static void check_jump_table_branch(Verifier *v) {
  require(v, type_is_pointer(type_at(v, 0)), "G_BRJT src operand 0 must be a pointer type");
  require(v, operand_is(v, 1, OPERAND_JUMP_TABLE),
          "G_BRJT src operand 1 must be a jump table index");
  require(v, operand_is(v, 2, OPERAND_REG) && !type_is_pointer(type_at(v, 2)),
          "G_BRJT src operand 2 must be a scalar reg type");
}

static void check_alignment_hint(Verifier *v) {
  int64_t alignment = immediate_at(v, 2);
  const char *plain = "the alignment {2} is not a power of 2";
  if (alignment < 1)
    fault_in_words(v, "alignment immediate must be >= 1", plain);
  else if (alignment & (alignment - 1))
    fault_in_words(v, STRICT_ONLY, plain);
}

static void check_by_opcode(Verifier *v) {
  Type first = type_at(v, 0), second = type_at(v, 1);
  switch (v->instr->opcode) {
  case G_ASSERT_SEXT:
  case G_ASSERT_ZEXT:
    if (check_kept_bits(v))
      check_hint_registers(v);
    break;
  case G_SEXT_INREG: check_kept_bits(v); break;
  case G_ASSERT_ALIGN: check_alignment_hint(v); break;
  case G_CONSTANT:
  case G_FCONSTANT: check_constant(v); break;
  case G_PHI: check_phi_types(v); break;
  case G_ICMP:
  case G_FCMP:
    require(v, type_same_lanes(first, type_at(v, 2)),
            "Generic vector icmp/fcmp must preserve number of lanes");
    break;
  case G_SCMP:
  case G_UCMP: check_three_way(v, first, second); break;
  case G_EXTRACT: check_extract(v, first, second); break;
  case G_INSERT: check_insert(v, first, type_at(v, 2)); break;
  case G_BRJT: check_jump_table_branch(v); break;
  case G_INTRINSIC:
  case G_INTRINSIC_W_SIDE_EFFECTS:
  case G_INTRINSIC_CONVERGENT:
  case G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS: check_intrinsic(v); break;
  case G_BSWAP:
    require(v, first.bits % BYTE_PAIR_BITS == 0, "G_BSWAP size must be a multiple of 16 bits");
    break;
  case G_UBSANTRAP: check_trap_kind(v); break;
  case G_SBFX:
  case G_UBFX:
    require(v, !type_is_vector(first), "Bitfield extraction is not supported on vectors");
    break;
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
  case G_ROTL:
  case G_ROTR:
    require(v, type_is_vector(second) == type_is_vector(type_at(v, 2)),
            "Shifts and rotates require operands to be either all scalars or all vectors");
    break;
  case G_IS_FPCLASS: check_float_class(v, first, second); break;
  case G_SMIN:
  case G_SMAX:
  case G_UMIN:
  case G_UMAX:
    require(v, !type_has_pointers(first),
            "Generic smin/smax/umin/umax does not support pointer operands");
    break;
  default:
    if (type_is_valid(first) && type_is_valid(second))
      check_typed(v, first, second);
    check_generic_vector(v, first, second);
    check_generic_memory(v);
  }
}

void check_generic(Verifier *v) {
  if (v->function->selected)
    instr_fault(v, "Unexpected generic instruction in a Selected function",
                "{op} is generic, but the function is marked selected");
  if ((v->desc.properties & (DESC_BRANCH | DESC_INDIRECT_BRANCH)) == DESC_BRANCH)
    require(v, instr_block_operand(v->instr),
            "Branch instruction is missing a basic block operand or isIndirectBranch property");
  if (!v->strict) // else check_signature has done more
    check_type_indices(v);
  check_no_physical(v);
  if (v->instr->operand_count >= v->desc.operand_count)
    check_by_opcode(v);
}
