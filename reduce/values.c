// Steps that simplify types, constants, flags and memory operands.
#include "reduce/edit.h"
#include "reduce/retype.h"

typedef VEC(uint32_t) Numbers;
typedef void Retype(Function *function, uint32_t from, uint32_t to);

static void add_once(Arena *arena, Numbers *numbers, uint32_t number) {
  if (!vec_any(known, numbers, *known == number))
    vec_push(arena, numbers, number);
}

static void try_retype(Edit *edit, Function *function, Retype *retype, uint32_t from, uint32_t to) {
  if (from == to || !edit_takes(edit))
    return;
  interface_open(function);
  retype(function, from, to);
  interface_close(edit->interface, function);
}

// Gives the arguments and results that are left the first registers.
void renew_interface(Edit *edit, Function *function) {
  if (!edit_takes(edit))
    return;
  interface_open(function);
  interface_close(edit->interface, function);
}

// Whether an s1 in it may be a truth value, which is simplest as it is.
static bool has_conditions(const Function *function) {
  each_function_instr (instr, function) {
    const OpcodeInfo *info = opcode_is_generic(instr->opcode) ? opcode_info(instr->opcode) : NULL;
    for (uint32_t i = 0; info && i < info->type_count; i++)
      if ((info->types[i].relations & RELATION_BOOLEAN) || instr->opcode == G_BRCOND ||
          instr->opcode == G_SELECT)
        return true;
  }
  return false;
}

void simplify_types(Edit *edit, Function *function) {
  static const uint32_t SIMPLE_WIDTHS[] = {32, 64, 16, 8};
  Numbers widths = {0}, lane_counts = {0};
  bool keeps_bits = has_conditions(function);
  vec_each (vreg, &function->vregs) {
    if (!vreg->defs || !type_is_valid(vreg->type))
      continue;
    if (!type_has_pointers(vreg->type) && (vreg->type.bits > 1 || !keeps_bits))
      add_once(edit->arena, &widths, vreg->type.bits);
    if (type_is_fixed_vector(vreg->type))
      add_once(edit->arena, &lane_counts, vreg->type.lanes);
  }
  vec_each (lanes, &lane_counts)
    for (uint32_t fewer = 1; fewer < *lanes; fewer *= 2)
      try_retype(edit, function, retype_lanes, *lanes, fewer);
  vec_each (width, &widths)
    for (size_t i = 0; i < COUNT_OF(SIMPLE_WIDTHS) && *width != SIMPLE_WIDTHS[i]; i++)
      try_retype(edit, function, retype_width, *width, SIMPLE_WIDTHS[i]);
}

static void simplify_integer(Edit *edit, Arena *arena, Operand *literal) {
  static const int SIMPLE_VALUES[] = {0, 1, 2, 3, -1};
  Int value = literal->value;
  for (size_t i = 0; i < COUNT_OF(SIMPLE_VALUES); i++)
    if (edit_takes(edit))
      *literal = operand_int(int_from_i64(arena, value.width, SIMPLE_VALUES[i]));
  if (edit_takes(edit))
    *literal = operand_int(int_ashr(arena, value, int_signed_bits(value) / 2));
}

static void simplify_float(Edit *edit, Arena *arena, Operand *literal) {
  FloatFormat format = literal->float_format;
  for (int value = 0; value <= 1 && format != FLOAT_PPC; value++)
    if (edit_takes(edit))
      *literal = operand_float(format, float_from_double(arena, format, value));
}

static void fold_cast(Edit *edit, Instr *cast) {
  Function *function = cast->block->function;
  const Instr *source = cast->operand_count == 2 && operand_is_vreg(&cast->operands[1])
                            ? function_def(function, instr_reg(cast, 1))
                            : NULL;
  if (!source || source->opcode != G_CONSTANT || source->operand_count != 2 ||
      source->operands[1].kind != OPERAND_INT || !type_is_scalar(instr_type(cast, 0)) ||
      !edit_takes(edit))
    return;
  Int value = (cast->opcode == G_ZEXT ? int_zext : int_sext)(
      &function->arena, source->operands[1].value, instr_type(cast, 0).bits);
  instr_set_operand(cast, 1, operand_int(value));
  cast->opcode = G_CONSTANT;
  cast->flags = 0;
}

void simplify_constants(Edit *edit, Function *function) {
  Repair repair = repair_begin(edit, function);
  each_function_instr (instr, function) {
    if (instr_is_extension(instr) || instr->opcode == G_TRUNC) {
      fold_cast(edit, instr);
      continue;
    }
    each_operand (operand, instr) {
      if (operand->kind == OPERAND_INT)
        simplify_integer(edit, &function->arena, operand);
      else if (operand->kind == OPERAND_FLOAT)
        simplify_float(edit, &function->arena, operand);
    }
  }
  repair_end(&repair, ORPHANS_ERASED);
}

void drop_flags(Edit *edit, Function *function) {
  const uint16_t hints = REG_KILLED | REG_RENAMABLE;
  each_function_instr (instr, function) {
    for (Flags rest = instr->flags; rest; rest &= rest - 1)
      if (edit_takes(edit))
        instr->flags &= ~(rest & -rest);
    each_operand (operand, instr)
      if (operand_is_reg(operand) && (operand->state & hints) && edit_takes(edit))
        operand->state &= ~hints;
  }
}

static const MemoryOperand *simplified_access(Edit *edit, Function *function,
                                              const MemoryOperand *memory) {
  MemoryOperand *simple = arena_copy(&function->arena, memory, sizeof *memory);
  if ((memory->flags & ~(MEMORY_LOAD | MEMORY_STORE)) && edit_takes(edit))
    simple->flags &= MEMORY_LOAD | MEMORY_STORE;
  if (memory->ordering && edit_takes(edit))
    simple->ordering = simple->failure_ordering = ORDERING_NONE;
  if (memory->metadata && edit_takes(edit))
    simple->metadata = NULL;
  if ((memory->base != MEMORY_BASE_UNKNOWN || memory->offset) && edit_takes(edit)) {
    simple->base = MEMORY_BASE_UNKNOWN;
    simple->base_align_log2 = (uint8_t)__builtin_ctzll(memory_alignment(memory));
    simple->offset = 0;
  }
  return simple;
}

void simplify_memory(Edit *edit, Function *function) {
  each_function_instr (instr, function) {
    for (uint32_t i = 0; i < instr->memory_count; i++)
      instr->memory[i] = simplified_access(edit, function, instr->memory[i]);
    if (instr->memory_count && !opcode_is_generic(instr->opcode) && edit_takes(edit))
      instr->memory_count = 0;
  }
}
