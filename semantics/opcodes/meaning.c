#include "semantics/opcodes/table.h"
#include "semantics/term/graph.h"

Value value_splat(Domain *d, Type type, Term bits) {
  Value value = value_new(d, type);
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    value.lanes[i] = lane_of(bits);
  return value;
}

Value value_of_constant(Domain *d, const Operand *operand) {
  enum { PREDICATE_BITS = 8, MASK_BITS = 32 };
  switch (operand->kind) {
  case OPERAND_INT:
  case OPERAND_FLOAT: return value_immediate(d, term_from_int(operand->value));
  case OPERAND_PREDICATE: return value_immediate(d, term_word(PREDICATE_BITS, operand->predicate));
  case OPERAND_IMMEDIATE: return value_immediate(d, term_word(INT_WORD_BITS, operand->immediate));
  case OPERAND_SHUFFLE_MASK: {
    Value mask = value_new(d, type_vector(operand->mask.count, type_scalar(MASK_BITS)));
    for (uint32_t i = 0; i < MIN(operand->mask.count, value_lane_count(mask)); i++)
      mask.lanes[i] = lane_of(term_word(MASK_BITS, (uint32_t)operand->mask.lanes[i]));
    return mask;
  }
  default: return value_immediate(d, term_word(INT_WORD_BITS, UINT64_MAX));
  }
}

Value value_reuse(Domain *d, Value value) {
  uint32_t count = value_lane_count(value);
  bool any = false;
  for (uint32_t i = 0; d->mode == CHOOSE_SYMBOLIC && i < count; i++)
    any |= term_holds_undef(value.lanes[i].bits) || term_holds_undef(value.lanes[i].poison);
  if (any) {
    value.lanes = arena_copy(d->arena, value.lanes, count * sizeof(Lane));
    term_reuse(d, (Term *)value.lanes, 2 * count);
  }
  return value;
}

Term term_any_extend(Domain *d, Term a, uint32_t width) {
  return width > a.width ? term_concat(d, term_undef(d, width - a.width), a)
                         : term_extract(d, a, 0, width);
}

Term meaning_condition(Domain *d, Term condition) {
  Term low = term_bit(d, condition, 0);
  if (condition.width == 1)
    return low;
  Term high = term_extract(d, condition, 1, condition.width - 1);
  Term disputed = term_and_not(d, term_is_nonzero(d, high), low);
  return term_or(d, low, term_leeway(d, (Leeway){LEEWAY_CONDITION, disputed, condition}, 1));
}

static const Meaning *meaning_find(Opcode opcode) {
  if (opcode_is_target(opcode))
    return NULL;
  static const Meaning *const tables[] = {INTEGER_MEANINGS, VECTOR_MEANINGS, FLOAT_MEANINGS};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    if (tables[i][opcode].lane || tables[i][opcode].whole)
      return &tables[i][opcode];
  return NULL;
}

bool meaning_exists(Opcode opcode) { return meaning_find(opcode); }

const char *meaning_hazards(Opcode opcode) {
  if (opcode_is_target(opcode))
    return NULL;
  const Meaning *meaning = meaning_find(opcode);
  return (meaning ? meaning : &EFFECT_MEANINGS[opcode])->hazards;
}

static bool is_supported(const Operation *operation, bool uses_floats) {
  const OpcodeInfo *info = opcode_info(operation->opcode);
  for (uint32_t i = 0; i < operation->result_count + operation->operand_count; i++) {
    Type type = i < operation->result_count ? operation->results[i].type
                                            : operation->operands[i - operation->result_count].type;
    if (type.scalable || !type.bits)
      return false;
    if (uses_floats && i < info->slot_count && info->slots[i].type_index != SLOT_UNTYPED &&
        info->types[info->slots[i].type_index].elements == ELEMENT_FLOAT &&
        !type_float_format(type))
      return false;
  }
  return true;
}

// The order of the operands does not count, as a pass may commute them.
static uint64_t subject_of(const LaneStep *step) {
  uint64_t subject = 0;
  for (uint32_t i = 0; i < MIN(step->operation->operand_count, STEP_MAX_OPERANDS); i++)
    subject += term_hash(step->x[i]);
  return subject;
}

static Term apply_by_lane(Domain *d, const Operation *operation, const Meaning *meaning) {
  Value *results = operation->results;
  LaneStep step;
  step.d = d;
  step.operation = operation;
  step.variant = meaning->variant;
  step.width = results[0].type.bits;
  step.undefined = term_bool(false);
  for (uint32_t lane = 0; lane < value_lane_count(results[0]); lane++) {
    step.poison = term_bool(false);
    for (uint32_t i = 0; i < MIN(operation->operand_count, STEP_MAX_OPERANDS); i++) {
      const Value *operand = &operation->operands[i];
      const Lane *source = &operand->lanes[lane < operand->type.lanes ? lane : 0];
      step.x[i] = source->bits;
      step.poisons[i] = source->poison;
      step_poison_if(&step, source->poison);
      d->is_on_undef |= term_holds(source->bits) & HOLDS_UNDEF;
    }
    if (UNLIKELY(d->chooser))
      d->chooser->subject = subject_of(&step);
    Term bits = meaning->lane(&step);
    d->is_on_undef = false;
    results[0].lanes[lane] = (Lane){bits, step.poison};
    if (operation->result_count > 1)
      results[1].lanes[MIN(lane, value_lane_count(results[1]) - 1)] =
          (Lane){step.second, step.poison};
  }
  return step.undefined;
}

bool meaning_apply(Domain *d, const Operation *operation, Term *undefined) {
  const Meaning *meaning = meaning_find(operation->opcode);
  if (!meaning || !is_supported(operation, meaning != &INTEGER_MEANINGS[operation->opcode]))
    return false;
  if (meaning->whole)
    meaning->whole(d, operation, meaning->variant);
  else
    *undefined = term_or(d, *undefined, apply_by_lane(d, operation, meaning));
  return true;
}

#define BAD_ADDRESS "Undefined behaviour if the address is poison."
#define BAD_RANGE "Undefined behaviour if the size is poison, or is not zero and an address is."
#define BAD_COPY BAD_RANGE " So it is if the two places overlap and are not the same."

const Meaning EFFECT_MEANINGS[OPCODE_TARGET_FIRST] = {
    [G_LOAD] = {.hazards = BAD_ADDRESS
                " A lane is poison if one of its bytes is, or if the type fills only part "
                "of a byte and the rest is not zero."},
    [G_SEXTLOAD... G_ATOMICRMW_USUB_SAT] = {.hazards = BAD_ADDRESS},
    [G_MEMCPY] = {.hazards = BAD_COPY},
    [G_MEMCPY_INLINE] = {.hazards = BAD_COPY},
    [G_MEMMOVE... G_BZERO] = {.hazards = BAD_RANGE},
    [G_MEMSET_INLINE] = {.hazards = BAD_RANGE},
    [G_BRCOND] = {.hazards = "Undefined behaviour if the condition is poison or undef."},
    [G_BRJT] = {.hazards = "Undefined behaviour if the index is poison or past the table."},
};
