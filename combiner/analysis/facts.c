#include "combiner/analysis/facts.h"

#include "combiner/analysis/constants.h"
#include "combiner/analysis/known_bits.h"
#include "combiner/dead_code.h"
#include "semantics/interpreter/noundef.h"

enum {
  DEPTH_LIMIT = 6,
  STEP_LIMIT = 4096, // wide phis and vectors could otherwise take exponential time
  NAN_DEPTH_LIMIT = 10,
};

static bool lanes_are_below(Worklist *worklist, Reg reg, uint64_t bound) {
  const Int *lanes = constant_lanes(worklist, reg, REACH_CASTS);
  uint32_t count = type_lane_count(function_type(worklist->function, reg));
  for (uint32_t i = 0; lanes && i < count; i++)
    if (int_limited(lanes[i], bound) == bound)
      return false;
  return lanes != NULL;
}

// LLVM compares the amount with the width of its own type only.
static bool shifts_in_range(Worklist *worklist, const Instr *shift) {
  uint32_t value_bits = instr_type(shift, 1).bits, amount_bits = instr_type(shift, 2).bits;
  return lanes_are_below(worklist, instr_reg(shift, 2), MIN(value_bits, amount_bits));
}

static bool has_undef_lane(const Operand *mask) {
  for (uint32_t i = 0; i < mask->mask.count; i++)
    if (mask->mask.lanes[i] < 0)
      return true;
  return false;
}

static bool is_total(uint32_t opcode) {
  switch (opcode) {
  case G_ADD ... G_UREM: // a division that would be poison is undefined behaviour
  case G_AND ... G_XOR:
  case G_SMIN ... G_ABS:
  case G_UADDO ... G_SMULO:
  case G_UADDSAT ... G_SSUBSAT:
  case G_FSHL:
  case G_FSHR:
  case G_CTLZ:
  case G_CTTZ:
  case G_CTPOP:
  case G_BSWAP:
  case G_BITREVERSE:
  case G_PTR_ADD:
  case G_PTRMASK:
  case G_ICMP ... G_SELECT:
  case G_PHI:
  case G_FREEZE:
  case G_BUILD_VECTOR:
  case G_CONSTANT_FOLD_BARRIER:
  case G_ANYEXT ... G_TRUNC_USAT_U:
  case G_SEXT:
  case G_ZEXT:
  case G_INTTOPTR:
  case G_PTRTOINT:
  case G_ADDRSPACE_CAST:
  case G_FNEG ... G_FPTRUNC:
  case G_SITOFP ... G_FPTOUI_SAT:
  case G_FADD ... G_FMUL:
  case G_FDIV:
  case G_FREM:
  case G_FPOW:
  case G_FMINNUM ... G_FMAXIMUM: return true;
  default: return false;
  }
}

bool can_create_indefinite(Worklist *worklist, Reg reg, Indefinite kinds, bool counting_flags) {
  const Instr *def = function_def(worklist->function, reg);
  bool minds_poison = kinds & INDEFINITE_POISON;
  if (!def || (counting_flags && minds_poison && (def->flags & FLAGS_POISON)))
    return true;
  switch (def->opcode) {
  case G_SHL ... G_ASHR:
  case G_USHLSAT:
  case G_SSHLSAT: return minds_poison && !shifts_in_range(worklist, def);
  case G_INSERT_VECTOR_ELT:
  case G_EXTRACT_VECTOR_ELT:
    return minds_poison && !lanes_are_below(worklist, instr_reg(def, def->operand_count - 1),
                                            instr_type(def, 1).lanes);
  case G_SHUFFLE_VECTOR: return has_undef_lane(&def->operands[3]);
  default: return !is_total(def->opcode);
  }
}

static bool is_definite(Worklist *worklist, Reg reg, Indefinite kinds, uint32_t depth,
                        int32_t *steps) {
  const Instr *def = function_def(worklist->function, reg);
  if (!def || depth >= DEPTH_LIMIT || --*steps < 0)
    return false;
  switch (def->opcode) {
  case G_FREEZE:
  case G_CONSTANT:
  case G_FCONSTANT: return true;
  case G_IMPLICIT_DEF: return !(kinds & INDEFINITE_UNDEF);
  case OP_COPY:
    return (kinds & INDEFINITE_BY_IR) &&
           (noundef_of_def(def) == NOUNDEF_YES ||
            is_definite(worklist, instr_reg(def, 1), kinds, depth + 1, steps));
  case G_LOAD: return (kinds & INDEFINITE_BY_IR) && noundef_of_def(def) == NOUNDEF_YES;
  default: break;
  }
  if (can_create_indefinite(worklist, reg, kinds, true))
    return false;
  each_operand (operand, def)
    if (operand_is_use(operand) && !is_definite(worklist, operand->reg, kinds, depth + 1, steps))
      return false;
  return true;
}

bool is_never_indefinite(Worklist *worklist, Reg reg, Indefinite kinds) {
  int32_t steps = STEP_LIMIT;
  return is_definite(worklist, reg, kinds, 0, &steps);
}

static bool finds_undef(Worklist *worklist, Reg reg, uint32_t depth, int32_t *steps) {
  const Instr *def = function_def(worklist->function, reg);
  if (!def || depth >= DEPTH_LIMIT || --*steps < 0)
    return false;
  switch (def->opcode) {
  case G_IMPLICIT_DEF:
  case G_ANYEXT: return true;
  case G_LOAD:
    return def->memory_count && type_is_valid(def->memory[0]->type) &&
           type_bits(def->memory[0]->type) < type_bits(instr_type(def, 0));
  // These are how code gets rid of undef bits and lanes.
  case G_FREEZE:
  case G_AND:
  case G_SEXT_INREG:
  case G_INSERT_VECTOR_ELT:
  case G_SHUFFLE_VECTOR: return false;
  default: break;
  }
  if (instr_is_phi(def) || def->memory_count)
    return false;
  return any_operand(operand, def,
                     operand_is_use(operand) &&
                         finds_undef(worklist, operand->reg, depth + 1, steps));
}

bool shows_undef(Worklist *worklist, Reg reg) {
  int32_t steps = STEP_LIMIT;
  return finds_undef(worklist, reg, 0, &steps);
}

static bool excludes(Worklist *worklist, Reg reg, FloatClass nans, uint32_t depth);

static bool operands_exclude(Worklist *worklist, const Instr *def, FloatClass nans,
                             uint32_t depth) {
  each_operand (operand, def)
    if (operand_is_use(operand) && !operand_is_implicit(operand) &&
        !excludes(worklist, operand->reg, nans, depth))
      return false;
  return true;
}

static bool excludes(Worklist *worklist, Reg reg, FloatClass nans, uint32_t depth) {
  const Instr *def = function_def(worklist->function, reg);
  if (!def || depth++ >= NAN_DEPTH_LIMIT)
    return false;
  if (def->opcode == G_FFREXP && reg != instr_reg(def, 0)) // the exponent is an integer
    return false;
  // A reduction of one lane does no arithmetic that the flag could be about.
  if (def->opcode >= G_VECREDUCE_FADD && def->opcode <= G_VECREDUCE_FMINIMUM &&
      !type_is_vector(instr_type(def, 1)))
    return false;
  // On a conversion to an integer, the flag is about the operand.
  if ((def->flags & FLAG_NNAN) && (!opcode_is_generic(def->opcode) ||
                                   opcode_info(def->opcode)->types[0].elements != ELEMENT_INTEGER))
    return true;
  switch (def->opcode) {
  case G_FCONSTANT:
    return !(float_classify(def->operands[1].float_format, def->operands[1].value) & nans);
  case G_BUILD_VECTOR: return operands_exclude(worklist, def, nans, depth);
  // Arithmetic may be folded away, and then passes a signaling NaN on.
  case G_FADD ... G_FREM:
  case G_FCOS:
  case G_FSIN:
  case G_FTAN ... G_FTANH:
  case G_FPEXT:
  case G_FPTRUNC:
    return nans == FLOAT_SIGNALING_NAN && operands_exclude(worklist, def, nans, depth);
  case G_FCANONICALIZE: return nans == FLOAT_SIGNALING_NAN;
  case G_FMINNUM ... G_FMAXNUM_IEEE:
    if (nans == FLOAT_SIGNALING_NAN)
      return def->opcode >= G_FMINNUM_IEEE || operands_exclude(worklist, def, nans, depth);
    for (uint32_t i = 1; i <= 2; i++)
      if (excludes(worklist, instr_reg(def, i), nans, depth))
        return excludes(worklist, instr_reg(def, 3 - i), FLOAT_SIGNALING_NAN, depth);
    return false;
  default: return false;
  }
}

bool is_never_nan(Worklist *worklist, Reg reg, FloatClass nans) {
  return excludes(worklist, reg, nans, 0);
}

bool is_power_of_two(Worklist *worklist, Reg reg) {
  const Instr *def = def_ignoring_copies(worklist, reg);
  Int value;
  switch (def ? def->opcode : OP_COPY) {
  case G_CONSTANT: return int_is_power_of_two(def->operands[1].value);
  case G_SHL:
  case G_LSHR: // a lone bit at one end can leave only by a shift that is poison
    if (constant_int(worklist, instr_reg(def, 1), REACH_DIRECT, &value) &&
        (def->opcode == G_SHL ? int_is_one(value) : int_is_signed_min(value)))
      return true;
    break;
  case G_BUILD_VECTOR:
    for (uint32_t i = 1; i < def->operand_count; i++)
      if (!is_power_of_two(worklist, instr_reg(def, i)))
        return false;
    return true;
  case G_BUILD_VECTOR_TRUNC:
    for (uint32_t i = 1; i < def->operand_count; i++)
      if (!constant_int(worklist, instr_reg(def, i), REACH_DIRECT, &value) ||
          !int_is_power_of_two(int_trunc(&worklist->scratch, value, instr_type(def, 0).bits)))
        return false;
    return true;
  default: break;
  }
  if (!def)
    return false;
  KnownBits known = known_bits(worklist, reg);
  return bits_are_constant(known) && int_is_power_of_two(known.one);
}

static bool loads_constant_memory(const Instr *instr) {
  enum { UNCHANGING = MEMORY_INVARIANT | MEMORY_DEREFERENCEABLE };
  if (instr->opcode < G_LOAD || instr->opcode > G_ZEXTLOAD || instr_has_ordered_access(instr))
    return false;
  const MemoryOperand *memory = instr->memory[0];
  return (memory->flags & UNCHANGING) == UNCHANGING || memory->base == MEMORY_BASE_GOT ||
         memory->base == MEMORY_BASE_CONSTANT_POOL || memory->base == MEMORY_BASE_JUMP_TABLE;
}

static Str range_of(const MemoryOperand *memory) {
  return memory->metadata ? memory->metadata->range : STR("");
}

// Whether two instructions with one opcode and the same sources must give the same results.
static bool is_repeatable(const Instr *a, const Instr *b) {
  uint32_t effects = instr_effects(a);
  if (a->opcode == G_FREEZE || (effects & (DESC_MAY_STORE | DESC_SIDE_EFFECTS | DESC_CALL)))
    return false;
  if ((instr_is_phi(a) || (effects & DESC_CONVERGENT)) && a->block != b->block)
    return false;
  return !(effects & DESC_MAY_LOAD) ||
         (loads_constant_memory(a) && loads_constant_memory(b) &&
          type_bits(a->memory[0]->type) == type_bits(b->memory[0]->type) &&
          str_equal(range_of(a->memory[0]), range_of(b->memory[0])));
}

// Such a value is poison where the hint is wrong, so it cannot stand for its source.
static bool passes_hint(const Worklist *worklist, Reg reg) {
  const Instr *def = function_def(worklist->function, reg);
  while (def && def->opcode == OP_COPY)
    def = function_def(worklist->function, instr_reg(def, 1));
  return def && opcode_is_generic(def->opcode) && opcode_has(def->opcode, OPCODE_HINT);
}

bool have_equal_defs(Worklist *worklist, Reg a, Reg b) {
  Reg root_a = reg_ignoring_copies(worklist, a), root_b = reg_ignoring_copies(worklist, b);
  const Instr *def_a = function_def(worklist->function, root_a);
  const Instr *def_b = function_def(worklist->function, root_b);
  if (!def_a || !def_b)
    return false;
  if (def_a == def_b)
    return a == b;
  if (passes_hint(worklist, a) || passes_hint(worklist, b))
    return false;
  if (def_a->opcode != def_b->opcode || def_a->operand_count != def_b->operand_count ||
      ((def_a->flags ^ def_b->flags) & ~FLAGS_NEUTRAL) || !is_repeatable(def_a, def_b))
    return false;
  for (uint32_t i = 0; i < def_a->operand_count; i++) {
    const Operand *x = &def_a->operands[i], *y = &def_b->operands[i];
    if (operand_is_vreg(x) && operand_is_def(x)) {
      if (!operand_is_def(y) || (x->reg == root_a) != (y->reg == root_b) ||
          !type_equal(instr_type(def_a, i), instr_type(def_b, i)))
        return false;
    } else if (!operand_equal(x, y) || (operand_is_use(x) && reg_is_physical(x->reg))) {
      return false;
    }
  }
  return true;
}
