#include "reduce/text.h"

#include "mirparse/printer.h"

uint32_t functions_find(const Functions *functions, Str name) {
  uint32_t place = 0;
  while (place < functions->count && !str_equal(functions->items[place]->name, name))
    place++;
  return place;
}

uint32_t function_instr_count(const Function *function) {
  uint32_t count = 0;
  each_function_instr (instr, function)
    count++;
  return count;
}

typedef struct Renumbering {
  Function *function;
  const VReg *old;
  Reg *new_regs; // by old index
} Renumbering;

// The lists of defs and uses hang on the VReg, so they move with it.
static void renumber_reg(Renumbering *renumbering, Reg *reg) {
  if (!reg_is_virtual(*reg))
    return;
  Function *function = renumbering->function;
  uint32_t index = reg_virtual_index(*reg);
  if (!renumbering->new_regs[index]) {
    renumbering->new_regs[index] = reg_virtual(function->vregs.count);
    function->vregs.items[function->vregs.count] = renumbering->old[index];
    function->vregs.items[function->vregs.count++].number_in_source = NO_NUMBER;
  }
  *reg = renumbering->new_regs[index];
}

static void renumber_regs(Function *function) {
  Arena scratch = {0};
  uint32_t count = function->vregs.count;
  Renumbering renumbering = {function,
                             arena_copy(&scratch, function->vregs.items, count * sizeof(VReg)),
                             arena_array(&scratch, Reg, count)};
  function->vregs.count = function->new_number_shift = 0;
  each_function_instr (instr, function)
    each_operand (operand, instr)
      if (operand_is_reg(operand))
        renumber_reg(&renumbering, &operand->reg);
  vec_each (live_in, &function->live_ins)
    if (live_in->virtual)
      live_in->virtual = renumbering.new_regs[reg_virtual_index(live_in->virtual)];
  vec_each (vreg, &function->vregs)
    if (reg_is_virtual(vreg->hint))
      vreg->hint = renumbering.new_regs[reg_virtual_index(vreg->hint)];
  Map flags = {0};
  for (uint32_t i = 0; i < count && function->vreg_flags.count; i++) {
    const MapValue *old = map_find_number(&function->vreg_flags, reg_virtual(i));
    if (old && renumbering.new_regs[i])
      *map_slot_number(&function->arena, &flags, renumbering.new_regs[i]) = *old;
  }
  function->vreg_flags = flags;
  arena_free(&scratch);
}

void function_renumber(Function *function) {
  renumber_regs(function);
  function->block_number_count = 0;
  each_block (block, function)
    block->number = function->block_number_count++;
}

static const MemoryOperand *detached_access(Function *function, const MemoryOperand *memory) {
  MemoryOperand *copy = arena_copy(&function->arena, memory, sizeof *memory);
  if (copy->base == MEMORY_BASE_IR) {
    copy->base = MEMORY_BASE_UNKNOWN;
    copy->base_align_log2 = (uint8_t)__builtin_ctzll(memory_alignment(memory));
    copy->offset = 0;
  }
  copy->metadata = NULL;
  return copy;
}

void function_detach_from_ir(Function *function) {
  static const char *const KEYS[] = {"callSites",    "calledGlobals", "debugValueSubstitutions",
                                     "entry_values", "debugInstrRef", "machineMetadataNodes"};
  for (size_t i = 0; i < COUNT_OF(KEYS); i++)
    field_remove(&function->arena, &function->header, KEYS[i]);
  for (int32_t i = -(int32_t)function->fixed_stack.count; i < (int32_t)function->stack.count; i++) {
    function_stack_object(function, i)->name = STR("");
    function_stack_object(function, i)->entry = NULL;
  }
  each_block (block, function) {
    block->name = block->ir_block = STR("");
    each_instr_safe (instr, block) {
      instr->extra = NULL;
      for (uint32_t i = 0; i < instr->memory_count; i++)
        instr->memory[i] = detached_access(function, instr->memory[i]);
      if (instr_is_debug(instr))
        instr_erase(instr);
    }
  }
}

// As llc does, the printer always gives machineFunctionInfo, and indents blank lines.
void function_print_briefly(Buf *out, const Function *function) {
  size_t kept = out->size;
  mir_print_function(out, function, &(PrintOptions){.simplify = true});
  bool keeps_info = field_find(&function->header, "machineFunctionInfo"), is_dropped = false;
  for (Str rest = str_drop(buf_view(out), kept); rest.size;) {
    Str line = str_trim_right(str_cut(&rest, '\n'));
    if (!str_starts_with(line, " "))
      is_dropped = !keeps_info && str_starts_with(line, "machineFunctionInfo:");
    if (!is_dropped) {
      memmove(out->data + kept, line.data, line.size);
      kept += line.size;
      out->data[kept++] = '\n';
    }
  }
  out->size = kept;
}

bool read_text(ReadText *read, Str text, const ReadOptions *options, Buf *error) {
  *read = (ReadText){0};
  source_from_text(&read->source, "output", text);
  Diags diags = {0};
  bool is_read = mir_read(&read->module, &read->source, options, &diags) == STATUS_OK;
  if (!is_read && error && diags.list.count)
    buf_str(error, diags.list.items[0].message);
  diags_free(&diags);
  return is_read;
}

void read_text_free(ReadText *read) {
  module_free(&read->module);
  source_free(&read->source);
}
