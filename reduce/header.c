// Steps that remove functions, and what a function declares apart from its code.
#include "reduce/declarations.h"
#include "reduce/edit.h"

void remove_functions(Edit *edit) {
  Module *module = edit->module;
  uint32_t kept = 0;
  vec_each (function, &module->functions) {
    if (module->functions.count > 1 && edit_takes(edit))
      function_free(*function);
    else
      module->functions.items[kept++] = *function;
  }
  bool is_changed = kept < module->functions.count;
  module->functions.count = kept;
  Map names = {0};
  vec_each (function, &module->functions)
    map_slot(edit->arena, &names, (*function)->name);
  if (is_changed)
    module->ir.text = ir_defining_only(edit->arena, &module->ir, &names);
}

// Where the model has a member for a key, the printer would put the key back.
static void reset_members(Function *function, Str key) {
  const struct {
    const char *key;
    bool *member;
  } flags[] = {{"legalized", &function->legalized},
               {"regBankSelected", &function->reg_bank_selected},
               {"selected", &function->selected},
               {"failedISel", &function->failed_isel},
               {"tracksDebugUserValues", &function->tracks_debug_user_values},
               {"calleeSavedRegisters", &function->has_callee_saved_regs},
               {"frameInfo", &function->has_stack_protector},
               {"frameInfo", &function->has_function_context},
               {"frameInfo", &function->callee_saved_info_valid}};
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (str_is(key, flags[i].key))
      *flags[i].member = false;
  if (str_is(key, "liveins"))
    function->live_ins.count = 0;
  if (str_is(key, "jumpTable"))
    function->jump_tables.count = 0;
  if (str_is(key, "frameInfo"))
    function->stack_size = 0;
  if (str_is(key, "registers"))
    vec_each (vreg, &function->vregs)
      vreg->hint = REG_NONE;
}

static bool makes_calls(const Function *function) {
  return any_instr(instr, function, instr->opcode == target_call_frame_setup(function->target));
}

// These say what the code is, and a test may pass without them by accident.
static bool is_essential(Str key) {
  return str_is_among(
      key, "name body tracksRegLiveness legalized regBankSelected selected stack fixedStack");
}

void drop_header_keys(Edit *edit, Function *function) {
  const Field *read = arena_copy(edit->arena, &function->header, sizeof *read);
  each_field (item, read) {
    if (is_essential(item->key) || !edit_takes(edit))
      continue;
    reset_members(function, item->key);
    if (str_is(item->key, "frameInfo"))
      function->adjusts_stack &= makes_calls(function);
    field_remove(&function->arena, &function->header, str_copy(edit->arena, item->key).data);
  }
}

static void drop_items(Edit *edit, Arena *arena, Field *field) {
  Field *kept = arena_array(arena, Field, field->count);
  uint32_t count = 0;
  each_field (item, field)
    if (!edit_takes(edit))
      kept[count++] = *item;
  field->items = kept;
  field->count = count;
}

// Within the keys that had to stay.
void drop_header_entries(Edit *edit, Function *function) {
  each_field (item, &function->header)
    if (item->kind != FIELD_SCALAR && !is_essential(item->key) && !str_is(item->key, "registers") &&
        !str_is(item->key, "liveins"))
      drop_items(edit, &function->arena, item);
}

// A table's edges go with remove_edges; these entries only repeat an earlier one.
void drop_repeated_jumps(Edit *edit, Function *function) {
  vec_each (table, &function->jump_tables) {
    Map seen = {0};
    vec_keep(block, table,
             !map_slot_number(edit->arena, &seen, (uintptr_t)*block)->number++ ||
                 !edit_takes(edit));
  }
}

// ---- Stack objects ----

typedef void FrameIndexVisitor(void *context, int32_t *frame_index);

static void visit_frame_indices(Function *function, FrameIndexVisitor *visit, void *context) {
  if (function->has_stack_protector)
    visit(context, &function->stack_protector);
  if (function->has_function_context)
    visit(context, &function->function_context);
  each_function_instr (instr, function) {
    each_operand (operand, instr)
      if (operand->kind == OPERAND_FRAME_INDEX)
        visit(context, &operand->index);
    for (uint32_t i = 0; i < instr->memory_count; i++) {
      if (instr->memory[i]->base != MEMORY_BASE_FRAME_INDEX)
        continue;
      MemoryOperand *copy = arena_copy(&function->arena, instr->memory[i], sizeof *copy);
      visit(context, &copy->frame_index);
      instr->memory[i] = copy;
    }
  }
}

// `table` points at the entry for frame index 0.
static void mark_used(void *table, int32_t *frame_index) { ((int32_t *)table)[*frame_index] = 1; }
static void renumber(void *table, int32_t *frame_index) {
  *frame_index = ((int32_t *)table)[*frame_index];
}

void drop_stack_objects(Edit *edit, Function *function) {
  int32_t fixed_count = (int32_t)function->fixed_stack.count;
  int32_t count = (int32_t)function->stack.count, kept = 0, kept_fixed = 0;
  int32_t *table = arena_array(edit->arena, int32_t, fixed_count + count) + fixed_count;
  visit_frame_indices(function, mark_used, table);
  for (int32_t i = 0; i < count; i++) {
    if (table[i] || !edit_takes(edit)) {
      function->stack.items[kept] = function->stack.items[i];
      table[i] = kept++;
    }
  }
  for (int32_t i = 0; i < fixed_count; i++) {
    if (table[-1 - i] || !edit_takes(edit)) {
      function->fixed_stack.items[kept_fixed] = function->fixed_stack.items[i];
      table[-1 - i] = -1 - kept_fixed++;
    }
  }
  function->stack.count = (uint32_t)kept;
  function->fixed_stack.count = (uint32_t)kept_fixed;
  visit_frame_indices(function, renumber, table);
}

// ---- Blocks and instructions ----

static bool reads(const Block *block, Reg reg) {
  const Target *target = block->function->target;
  each_instr (instr, block) {
    bool is_written = false;
    each_operand (operand, instr) {
      if (!operand_is_reg(operand) || !reg_is_physical(operand->reg) ||
          !target_regs_overlap(target, operand->reg, reg))
        continue;
      if (!operand_is_def(operand))
        return true;
      is_written |= target_is_sub_reg_or_equal(target, operand->reg, reg);
    }
    if (is_written)
      return false;
  }
  vec_each (edge, &block->successors)
    vec_each (live_in, &edge->block->live_ins)
      if (edge->block != block && target_regs_overlap(target, live_in->reg, reg))
        return true;
  return false;
}

void drop_live_ins(Edit *edit, Function *function) {
  for (Block *block = function->last; block; block = block->previous)
    for (uint32_t i = block->live_ins.count; i-- > 0;)
      if (!reads(block, block->live_ins.items[i].reg) && edit_takes(edit))
        vec_remove(&block->live_ins, i);
}

static bool has_probabilities(const Block *block) {
  return block->successors.count > 1 &&
         block->successors.items[0].probability != block->successors.items[1].probability;
}

void drop_annotations(Edit *edit, Function *function) {
  each_block (block, function) {
    if (block->alignment > 1 && edit_takes(edit))
      block->alignment = 0;
    if (has_probabilities(block) && edit_takes(edit))
      vec_each (edge, &block->successors)
        edge->probability = PROBABILITY_UNKNOWN;
    each_instr (instr, block)
      if (instr->extra && edit_takes(edit))
        instr->extra = NULL;
  }
  vec_each (vreg, &function->vregs)
    if (vreg->hint && edit_takes(edit))
      vreg->hint = REG_NONE;
}
