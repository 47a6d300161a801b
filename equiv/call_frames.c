#include "equiv/call_frames.h"

#include "base/map.h"
#include "semantics/interpreter/stack.h"

// The markers, and moves of the stack pointer, cut the function into stretches, numbered from 1.
typedef struct Walk {
  const Target *target;
  uint32_t
      *derives_from; // by virtual register: the stretch whose stack pointer it comes from, or 0
  Map allocating;    // the stretches whose stack pointer went into a new one
  uint32_t stretch;
  bool is_in_frame, has_call;
} Walk;

static bool moves_stack(const Target *target, const Instr *instr) {
  return instr->opcode == G_STACKSAVE || instr_sets_stack_pointer(target, instr);
}

// A generic store has one operand that says where it writes.
static bool may_give_address(const Instr *instr, const Operand *operand) {
  if (!operand_is_use(operand) || operand_is_implicit(operand))
    return false;
  if (instr->opcode == G_STORE)
    return operand != instr->operands;
  return operand == instr->operands || instr->opcode < G_MEMCPY || instr->opcode > G_BZERO;
}

static uint32_t source_of(const Walk *walk, const Instr *instr) {
  uint32_t source = 0;
  each_operand (operand, instr) {
    if (!may_give_address(instr, operand))
      continue;
    if (operand_is_vreg(operand))
      source = MAX(source, walk->derives_from[reg_virtual_index(operand->reg)]);
    else if (operand->reg == target_stack_pointer(walk->target))
      source = walk->stretch;
  }
  return map_find_number(&walk->allocating, source) ? 0 : source;
}

static bool is_misuse(Arena *arena, Walk *walk, const Instr *instr) {
  bool begins = instr->opcode == target_call_frame_setup(walk->target);
  if (begins || instr->opcode == target_call_frame_destroy(walk->target)) {
    bool is_empty = !begins && !walk->has_call;
    walk->stretch++;
    walk->is_in_frame = begins;
    walk->has_call = false;
    return is_empty && any_operand(size, instr, size->kind == OPERAND_IMMEDIATE && size->immediate);
  }
  if (instr_has_property(instr, DESC_CALL)) {
    walk->has_call = true;
    return false;
  }
  uint32_t source = source_of(walk, instr);
  if (moves_stack(walk->target, instr)) {
    map_slot_number(arena, &walk->allocating, source);
    walk->stretch++;
    return walk->is_in_frame;
  }
  if (instr_def_count(instr) && operand_is_vreg(instr->operands) &&
      !instr_has_property(instr, DESC_MAY_LOAD))
    walk->derives_from[reg_virtual_index(instr_reg(instr, 0))] = source;
  return source && (source != walk->stretch || !walk->is_in_frame) &&
         instr_has_property(instr, DESC_MAY_STORE);
}

uint32_t call_frames_count_misuses(Arena *arena, const Function *function) {
  Walk walk = {function->target, arena_array(arena, uint32_t, function->vregs.count), .stretch = 1};
  uint32_t count = 0;
  each_function_instr (instr, function)
    count += is_misuse(arena, &walk, instr);
  return count;
}
