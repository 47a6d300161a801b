// The checks that follow from the opcode table: the kind of each operand, the types and the flags.
#include "mir/opcode_types.h"
#include "verifier/context.h"

#define KIND(name) (1U << OPERAND_##name)

static const struct {
  uint32_t kinds;
  char words[32];
} slot_kinds[] = {
    [SLOT_ANY] = {UINT32_MAX, ""},
    [SLOT_REGISTER] = {KIND(REG), "a register"},
    [SLOT_IMMEDIATE] = {KIND(IMMEDIATE), "a plain number"},
    [SLOT_INTEGER] = {KIND(INT), "an integer such as i32 1"},
    [SLOT_FLOAT] = {KIND(FLOAT), "a float such as float 1.0"},
    [SLOT_INTEGER_PREDICATE] = {KIND(PREDICATE), "an intpred"},
    [SLOT_FLOAT_PREDICATE] = {KIND(PREDICATE), "a floatpred"},
    [SLOT_BLOCK] = {KIND(BLOCK), "a block"},
    [SLOT_FRAME_INDEX] = {KIND(FRAME_INDEX), "a stack object"},
    [SLOT_GLOBAL] = {KIND(GLOBAL) | KIND(EXTERNAL_SYMBOL) | KIND(MC_SYMBOL), "a global"},
    [SLOT_CONSTANT_POOL] = {KIND(CONSTANT_POOL), "a pooled constant"},
    [SLOT_JUMP_TABLE] = {KIND(JUMP_TABLE), "a jump table"},
    [SLOT_BLOCK_ADDRESS] = {KIND(BLOCK_ADDRESS), "a blockaddress"},
    [SLOT_INTRINSIC] = {KIND(INTRINSIC), "an intrinsic"},
    [SLOT_SHUFFLE_MASK] = {KIND(SHUFFLE_MASK), "a shufflemask"},
    [SLOT_METADATA] = {KIND(METADATA), "metadata"},
    [SLOT_LANE_MASK] = {KIND(LANE_MASK), "a lanemask"},
};

static bool fits_slot(const Operand *operand, const Slot *slot) {
  if (!(slot_kinds[slot->kind].kinds >> operand->kind & 1))
    return false;
  return operand->kind != OPERAND_PREDICATE || slot->kind == SLOT_ANY ||
         predicate_is_float(operand->predicate) == (slot->kind == SLOT_FLOAT_PREDICATE);
}

static const char *element_words(unsigned elements) {
  switch (elements) {
  case ELEMENT_INTEGER: return "integers";
  case ELEMENT_FLOAT: return "floats";
  case ELEMENT_POINTER: return "pointers";
  case ELEMENT_NUMBER: return "integers or floats";
  case ELEMENT_INTEGER_OR_POINTER: return "integers or pointers";
  default: return "values";
  }
}

static const char *shape_words(unsigned shapes) {
  switch (shapes) {
  case SHAPE_SCALAR: return "cannot be a vector";
  case SHAPE_FIXED: return "must be a fixed vector";
  case SHAPE_SCALABLE: return "must be a scalable vector";
  default: return "must be a vector";
  }
}

// For a relation to another type, the words lead up to that type.
static const char *relation_words(unsigned relation) {
  switch (relation) {
  case RELATION_SAME_LANES: return "must have the same lanes as";
  case RELATION_LANES_OR_SCALAR: return "must be a scalar or have the same lanes as";
  case RELATION_NARROWER: return "must be narrower than";
  case RELATION_WIDER: return "must be wider than";
  case RELATION_SAME_ELEMENT:
  case RELATION_USUALLY_ELEMENT: return "must have the same element type as";
  case RELATION_SAME_SIZE: return "must be another type of the size and kind of";
  case RELATION_SMALLER: return "must be smaller than";
  case RELATION_LARGER: return "must be larger than";
  case RELATION_NOT_SMALLER: return "cannot be smaller than";
  case RELATION_NOT_LARGER: return "cannot be larger than";
  case RELATION_PART: return "must be one of two or more equal parts of";
  case RELATION_WHOLE: return "must be made of two or more of";
  case RELATION_OTHER_SPACE: return "must be in another address space than";
  case RELATION_WHOLE_BYTES: return "must have an even number of bytes";
  default: return "must have at least two bits";
  }
}

// The first operand of each type index, and its type.
typedef struct Binding {
  Type types[OPCODE_MAX_TYPES];
  uint32_t operands[OPCODE_MAX_TYPES];
  const Slot *slots[OPCODE_MAX_TYPES];
} Binding;

static bool explain_type_fault(Verifier *v, const Binding *binding, TypeFault broken) {
  uint32_t index = binding->operands[broken.type_index];
  const char *name = binding->slots[broken.type_index]->name;
  if (broken.elements)
    return operand_fault(v, index, STRICT_ONLY, "{op} needs %s as its %s, but {.} is {t.}",
                         element_words(broken.elements), name);
  if (broken.shapes || (broken.relation & RELATIONS_OF_ONE_TYPE))
    return operand_fault(v, index, STRICT_ONLY, "the %s of {op} %s, but {.} is {t.}", name,
                         broken.shapes ? shape_words(broken.shapes)
                                       : relation_words(broken.relation));
  return operand_fault(v, index, STRICT_ONLY, "the %s of {op} %s its %s (%s), but {.} is {t.}",
                       name, relation_words(broken.relation), binding->slots[0]->name,
                       type_text(v->arena, binding->types[0]));
}

static bool bind_type(Verifier *v, Binding *binding, uint32_t index, const Slot *slot) {
  Type type = type_at(v, index), *bound = &binding->types[slot->type_index];
  if (!type_is_valid(type))
    return !reads_undefined(v, index) &&
           operand_fault(v, index, STRICT_ONLY,
                         "{op} needs a virtual register with a type, but {.} has none");
  if (!type_is_valid(*bound) ||
      (bound->kind == TYPE_SCALAR && type_equal(type, *bound) && type.kind != TYPE_SCALAR)) {
    *bound = type; // i32 or f32 says more than s32
    binding->operands[slot->type_index] = index;
    binding->slots[slot->type_index] = slot;
  }
  if (type_equal(type, *bound))
    return true;
  return operand_fault(
      v, index, STRICT_ONLY, "{op} needs one type here, but {.} is {t.} and %s is %s",
      reg_text(v, reg_at(v, binding->operands[slot->type_index])), type_text(v->arena, *bound));
}

static bool check_parts(Verifier *v, const Binding *binding, uint32_t count) {
  const OpcodeInfo *info = opcode_info(v->instr->opcode);
  if (info->variadic != VARIADIC_DEFS && info->variadic != VARIADIC_USES)
    return true;
  bool splits = info->variadic == VARIADIC_DEFS;
  for (uint32_t i = 0; i < count; i++)
    if (operand_is_def(&v->instr->operands[i]) != (splits ? i + 1 < count : i == 0))
      return operand_fault(v, i, STRICT_ONLY, "{.} is on the wrong side of this {op}");
  uint32_t needed = opcode_part_count(v->instr->opcode, binding->types);
  return needed == count - 1 ||
         instr_fault(v, STRICT_ONLY, "%s takes %u parts of type %s, but this {op} has %u",
                     type_text(v->arena, binding->types[splits]), needed,
                     type_text(v->arena, binding->types[!splits]), count - 1);
}

static bool check_tokens(Verifier *v) {
  return !type_is_token(type_at(v, 0)) ||
         !(instr_is_phi(v->instr) || v->instr->opcode == G_SELECT) ||
         operand_fault(v, 0, STRICT_ONLY, "{op} cannot merge tokens, and {0} is a token (s0)");
}

static bool matches_row(Verifier *v) {
  const Instr *instr = v->instr;
  const OpcodeInfo *info = opcode_info(instr->opcode);
  uint32_t count = instr->operand_count;
  while (count && operand_is_implicit(&instr->operands[count - 1]))
    count--;
  if (count < info->slot_count) // as with too many, the descriptor's checks speak of this
    return true;
  Binding binding = {0};
  for (uint32_t i = 0; i < count; i++) {
    const Slot *slot = info->variadic == VARIADIC_NONE && i < info->slot_count
                           ? &info->slots[i]
                           : opcode_slot(instr->opcode, i, count);
    if (!slot)
      break;
    if (!fits_slot(&instr->operands[i], slot))
      return operand_fault(v, i, STRICT_ONLY, "{op} needs %s as its %s, not {.}",
                           slot_kinds[slot->kind].words, slot->name);
    if (slot->type_index != SLOT_UNTYPED && !bind_type(v, &binding, i, slot))
      return false;
  }
  TypeFault broken;
  if (!opcode_accepts_types(instr->opcode, binding.types, TYPES_VALID, &broken))
    return explain_type_fault(v, &binding, broken);
  return check_parts(v, &binding, count) && check_tokens(v);
}

bool check_signature(Verifier *v) {
  bool matches = matches_row(v);
  v->explained |= !matches;
  return matches;
}

bool signature_fault(Verifier *v, Site site, const char *llvm) {
  if (v->diags && !v->strict && !v->explained) {
    v->strict = true; // the table is stricter than LLVM, so it is only asked for its words
    check_signature(v);
    v->strict = false;
  }
  if (v->explained)
    fault_again(v, site, llvm);
  else
    fault(v, site, llvm, "this {op} is malformed: %s", site_text(v, site, llvm));
  v->explained = true;
  return false;
}

bool fault_in_words(Verifier *v, const char *llvm, const char *plain) {
  Site site = at_instr(v->instr);
  if (!v->explained)
    fault(v, site, llvm, "%s", site_text(v, site, plain));
  else if (llvm != STRICT_ONLY)
    fault_again(v, site, llvm);
  return false;
}

void check_flags(Verifier *v) {
  Flags wrong = v->instr->flags & ~(opcode_info(v->instr->opcode)->flags | FLAGS_NEUTRAL);
  // The legalizer leaves these on the integer code that it makes of a float operation.
  if (v->function->legalized)
    wrong &= ~(Flags)FLAGS_FAST_MATH;
  for (; wrong; wrong &= wrong - 1)
    instr_fault(v, STRICT_ONLY, "{op} cannot have the flag %s", flag_name(wrong & -wrong));
}
