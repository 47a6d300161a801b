#include "semantics/gaps.h"

#include "mir/module.h"
#include "semantics/execute.h"
#include "semantics/objects.h"

static const IrGlobal *global_of(const Function *function, const Operand *operand) {
  bool is_global = function->module && operand->kind == OPERAND_GLOBAL;
  return is_global ? ir_find_global(&function->module->ir, operand->text) : NULL;
}

// ---- Surroundings ----

static const char *changed_object(Arena *arena, const Function *before, const Function *after,
                                  const Operand *operand) {
  if (operand->kind == OPERAND_CONSTANT_POOL) {
    Str old = objects_pool_entry(before, operand->index);
    if (old.size && !str_equal(old, objects_pool_entry(after, operand->index)))
      return str_format(arena, "%%const.%d is another constant in AFTER", operand->index).data;
  } else if (operand->kind == OPERAND_GLOBAL &&
             !objects_same_constant(arena, before, after, operand)) {
    return str_format(arena, "@%.*s is another constant in AFTER", STR_ARG(operand->text)).data;
  }
  return NULL;
}

const char *gap_in_surroundings(Arena *arena, const Function *before, const Function *after) {
  for (uint32_t i = 0; i < MIN(before->stack.count, after->stack.count); i++) {
    const StackObject *old = &before->stack.items[i], *new = &after->stack.items[i];
    if (new->size < old->size || new->alignment < old->alignment)
      return str_format(arena, "%%stack.%u is smaller or less aligned in AFTER", i).data;
  }
  if (before->module == after->module)
    return NULL;
  const char *gap = NULL;
  Map seen = {0};
  each_block (block, after)
    each_instr (instr, block)
      each_operand (operand, instr)
        if (!gap &&
            (operand->kind != OPERAND_GLOBAL || !map_slot(arena, &seen, operand->text)->number++))
          gap = changed_object(arena, before, after, operand);
  return gap;
}

// ---- Globals ----

static bool is_call(const Instr *instr) { return instr_has_property(instr, DESC_CALL); }

const char *gap_in_globals(Arena *arena, const Function *function) {
  each_block (block, function) {
    each_instr (instr, block) {
      each_operand (operand, instr) {
        const IrGlobal *global = is_call(instr) ? NULL : global_of(function, operand);
        bool is_alias = global && global->kind == IR_ALIAS;
        if (is_alias || (global && str_contains(global->text, "extern_weak ")))
          return str_format(arena, "@%.*s %s", STR_ARG(operand->text),
                            is_alias ? "is an alias" : "may be null")
              .data;
      }
    }
  }
  return NULL;
}

// ---- Conventions ----

// What a function does somewhere, on whichever path.
typedef struct Habits {
  Map protocol; // its returns and call frames, by identity
  bool falls_off, sets_stack_pointer, loads_invariant;
} Habits;

static bool is_protocol(const Target *target, const Instr *instr) {
  return instr->opcode == target_call_frame_setup(target) ||
         instr->opcode == target_call_frame_destroy(target) ||
         (instr_has_property(instr, DESC_RETURN) && !is_call(instr));
}

static uint64_t protocol_identity(const Function *function, const Instr *instr) {
  uint64_t hash = hash_combine(0, instr->opcode);
  each_operand (operand, instr)
    if (!operand_is_vreg(operand))
      hash = hash_combine(hash, operand_identity(function, operand));
  return hash;
}

static void note_instr(Arena *arena, Habits *habits, const Function *function, const Instr *instr) {
  const Target *target = function->target;
  Reg stack_pointer = target_stack_pointer(target);
  if (is_protocol(target, instr))
    map_slot_number(arena, &habits->protocol, protocol_identity(function, instr));
  habits->sets_stack_pointer |=
      (instr->opcode >= G_DYN_STACKALLOC && instr->opcode <= G_STACKRESTORE) ||
      (stack_pointer && instr_def_count(instr) && instr_reg(instr, 0) == stack_pointer);
  for (uint32_t i = 0; i < instr->memory_count; i++)
    habits->loads_invariant |= (instr->memory[i]->flags & MEMORY_INVARIANT) != 0;
}

static Habits habits_of(Arena *arena, const Function *function) {
  Habits habits = {0};
  each_block (block, function) {
    bool returns = false;
    each_instr (instr, block) {
      note_instr(arena, &habits, function, instr);
      returns |= instr_has_property(instr, DESC_RETURN);
    }
    habits.falls_off |= !returns && !block->successors.count;
  }
  return habits;
}

const char *gap_in_conventions(Arena *arena, const Function *before, const Function *after) {
  Habits old = habits_of(arena, before);
  Habits new = habits_of(arena, after);
  each_block (block, after)
    each_instr (instr, block)
      if (is_protocol(after->target, instr) &&
          !map_find_number(&old.protocol, protocol_identity(after, instr)))
        return str_format(arena, "BEFORE has no %s with the operands that AFTER gives it",
                          target_opcode_name(after->target, instr->opcode).data)
            .data;
  if (new.falls_off && !old.falls_off)
    return "AFTER may end without a return";
  if (new.sets_stack_pointer && !old.sets_stack_pointer)
    return "only AFTER sets the stack pointer";
  if (new.loads_invariant && !old.loads_invariant)
    return "only AFTER says that memory is invariant";
  return NULL;
}
