// Functions, their registers and their blocks. mir/edit.c changes instructions.
#include "mir/function.h"

Function *function_new(const Target *target, Str name) {
  Arena arena = {0};
  Function *function = arena_new(&arena, Function);
  function->arena = arena;
  function->target = target;
  function->name = str_copy(&function->arena, name);
  function->is_ssa = function->tracks_liveness = true;
  return function;
}

void function_free(Function *function) {
  if (!function)
    return;
  Arena arena = function->arena;
  arena_free(&arena);
}

bool function_has_single_defs(const Function *function) {
  return !vec_any(vreg, &function->vregs, vreg->defs && (vreg->defs->next || vreg->defs->subreg));
}

Reg function_new_vreg(Function *function, Type type) {
  vec_reserve(&function->arena, &function->vregs, function->vregs.count + 1);
  function->vregs.items[function->vregs.count++] = (VReg){.type = type,
                                                          .reg_class = REG_CLASS_NONE,
                                                          .bank = REG_BANK_NONE,
                                                          .number_in_source = NO_NUMBER};
  return reg_virtual(function->vregs.count - 1);
}

Reg function_new_vreg_like(Function *function, Reg model) {
  Reg reg = function_new_vreg(function, function_type(function, model));
  function_vreg(function, reg)->reg_class = function_vreg(function, model)->reg_class;
  function_vreg(function, reg)->bank = function_vreg(function, model)->bank;
  return reg;
}

const char *function_reg_name(const Function *function, Arena *arena, Reg reg) {
  if (!reg_is_virtual(reg))
    return str_format(arena, "$%.*s", STR_ARG(target_reg_name(function->target, reg))).data;
  const VReg *vreg = function_vreg(function, reg);
  if (vreg->name.size)
    return str_format(arena, "%%%.*s", STR_ARG(vreg->name)).data;
  return str_format(arena, "%%%u", function_reg_number(function, reg)).data;
}

Str vreg_kind_name(const Function *function, const VReg *vreg) {
  if (vreg->reg_class != REG_CLASS_NONE)
    return target_class_name(function->target, vreg->reg_class);
  return vreg->bank != REG_BANK_NONE ? target_bank_name(function->target, vreg->bank) : STR("_");
}

void function_replace_uses(Function *function, Reg from, Reg to) {
  for (Operand *use; from != to && (use = function_vreg(function, from)->uses);)
    instr_set_reg(use->parent, (uint32_t)(use - use->parent->operands), to);
}

Block *function_new_block(Function *function, Block *previous) {
  Block *block = arena_new(&function->arena, Block);
  block->function = function;
  block->number = block->number_in_source = function->block_number_count++;
  block->previous = previous ? previous : function->last;
  block->next = block->previous ? block->previous->next : NULL;
  *(block->previous ? &block->previous->next : &function->first) = block;
  *(block->next ? &block->next->previous : &function->last) = block;
  return block;
}

void function_erase_block(Function *function, Block *block) {
  while (block->last)
    instr_erase(block->last);
  *(block->previous ? &block->previous->next : &function->first) = block->next;
  *(block->next ? &block->next->previous : &function->last) = block->previous;
}

void block_add_successor(Block *block, Block *successor, uint32_t probability) {
  Arena *arena = &block->function->arena;
  vec_push(arena, &block->successors, (Successor){successor, probability});
  vec_push(arena, &successor->predecessors, block);
}

Instr *block_first_non_phi(const Block *block) {
  Instr *instr = block->first;
  while (instr && instr_is_phi(instr))
    instr = instr->next;
  return instr;
}

Instr *block_first_terminator(const Block *block) {
  Instr *first = NULL;
  for (Instr *instr = block->last; instr; instr = instr->previous) {
    if (instr_has_property(instr, DESC_TERMINATOR))
      first = instr;
    else if (!instr_is_debug(instr))
      break;
  }
  return first;
}

void function_set_origin(Function *function, const Instr *instr, const Instr *origin) {
  if (instr->id >= function->origins.count)
    vec_resize(&function->arena, &function->origins, function->instr_id_count);
  function->origins.items[instr->id] = origin;
}

RegBank function_bank(const Function *function, Reg reg) {
  const VReg *vreg = function_vreg(function, reg);
  uint32_t count = vreg->reg_class == REG_CLASS_NONE ? 0 : target_bank_count(function->target);
  for (uint32_t bank = 0; bank < count; bank++)
    if (target_bank_covers(function->target, (RegBank)bank, vreg->reg_class))
      return (RegBank)bank;
  return vreg->bank;
}
