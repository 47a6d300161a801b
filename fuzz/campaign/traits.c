#include "fuzz/campaign/traits.h"

#include "fuzz/handling.h"

enum { BENEFIT = 2, TOLERANCE = 3 }; // a trait is in full use while a third of its functions pass

// Detail by detail, a trait says more of an instruction.
typedef enum Detail { OF_OPCODE, OF_SHAPES, OF_TYPES, DETAIL_COUNT } Detail;

static uint32_t shape_of(Type type) {
  return type_is_vector(type) + 2 * type_is_ordinary(type) + 4 * (type.bits > INT_WORD_BITS);
}

static uint64_t trait_of(const Instr *instr, Detail detail) {
  uint64_t trait =
      hash_combine(instr->opcode + 1, detail + DETAIL_COUNT * instr_is_ordered_access(instr));
  uint32_t shapes = 0;
  each_operand (operand, instr) {
    Type type =
        operand_is_reg(operand) ? function_type(instr->block->function, operand->reg) : NO_TYPE;
    if (type_is_valid(type) && detail == OF_TYPES)
      trait = hash_combine(trait, type.packed);
    else if (type_is_valid(type) && detail == OF_SHAPES)
      shapes |= 1U << shape_of(type);
  }
  return hash_combine(trait, shapes);
}

// ---- Habits ----

// The last detail stands for the instruction's first type alone, whatever the opcode.
static uint32_t slot_of(const Instr *instr, Detail detail) {
  uint64_t trait = detail < DETAIL_COUNT    ? trait_of(instr, detail)
                   : instr_def_count(instr) ? instr_type(instr, 0).packed
                                            : 0;
  return (uint32_t)(hash_pair(trait, detail) % HABIT_SLOTS);
}

// What has seldom gone through is the likeliest cause, so it alone pays.
void habits_learn(Habits *habits, const Function *function, Waste waste) {
  for (Detail detail = 0; detail <= DETAIL_COUNT; detail++) {
    uint32_t suspect = 0;
    double least = 0;
    each_function_instr (instr, function) {
      uint32_t slot = slot_of(instr, detail);
      double record = (habits->passed[slot] + 1.0) / (habits->wasted[slot] + 1.0);
      habits->passed[slot] += waste == WASTE_NONE;
      if (!least || record < least) {
        least = record;
        suspect = slot;
      }
    }
    habits->wasted[suspect] +=
        detail == OF_OPCODE || detail == DETAIL_COUNT ? waste / 8 + !!waste : waste;
  }
}

bool habits_admit(const Habits *habits, const Function *function, Random *random) {
  double draw = (double)random_below(random, UINT32_MAX) / UINT32_MAX;
  each_function_instr (instr, function) {
    for (Detail detail = 0; detail <= DETAIL_COUNT; detail++) {
      uint32_t slot = slot_of(instr, detail);
      double passed = habits->passed[slot] + BENEFIT;
      if (TOLERANCE * passed < draw * (passed + habits->wasted[slot]))
        return false;
    }
  }
  return true;
}

// ---- Footprints ----

// Each odd width takes its own path through the legalizer, and may go wrong in its own way.
static uint64_t mark_of(const Footprint *footprint, const Instr *instr) {
  if (!footprint->has_types || (footprint->kind == FAULT_WRONG_CODE &&
                                (!footprint->is_wrong_value || footprint->needs_undef)))
    return trait_of(instr, OF_OPCODE);
  uint64_t mark = trait_of(instr, OF_SHAPES);
  Type type = instr_def_count(instr) ? instr_type(instr, 0) : NO_TYPE;
  if (footprint->is_wrong_value && type_is_scalar(type) && !type_is_ordinary(type))
    mark = hash_combine(mark, type.bits);
  each_operand (operand, instr)
    if (operand->kind == OPERAND_PREDICATE &&
        (operand->predicate == FCMP_FALSE || operand->predicate == FCMP_TRUE))
      mark = hash_combine(mark, operand->predicate + 1); // they have no condition code
  return mark;
}

Footprint footprint_of(const Function *function, const Fault *fault, bool has_types, Arena *arena) {
  Footprint footprint = {fault->kind, fault_is_wrong_value(fault),
                         fault_needs_undef(function, fault), .has_types = has_types};
  Instrs telling = blamed_instrs(function, fault, arena);
  vec_each (instr, &telling)
    vec_push(arena, &footprint.traits, mark_of(&footprint, *instr));
  // What has survived the legalizer is no mere conversion, and may be the real cause.
  each_function_instr (instr, function)
    if (function->legalized &&
        (instr->opcode == G_MERGE_VALUES || instr->opcode == G_UNMERGE_VALUES))
      vec_push(arena, &footprint.traits, mark_of(&footprint, instr));
  return footprint;
}

bool footprint_fits(const Footprint *footprint, const Function *function, const Fault *fault) {
  return footprint->traits.count && footprint->kind == fault->kind &&
         (!footprint->has_types || footprint->is_wrong_value == fault_is_wrong_value(fault)) &&
         !vec_any(trait, &footprint->traits,
                  !any_instr(instr, function, mark_of(footprint, instr) == *trait)) &&
         (!footprint->needs_undef || fault_needs_undef(function, fault));
}
