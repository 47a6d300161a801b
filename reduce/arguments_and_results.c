#include "reduce/arguments_and_results.h"

#include "semantics/interpreter/registers.h"

#include <limits.h>

enum { SMALLEST_PORT = 8, WORD_PORT = 32, LARGEST_PORT = 128, TUPLE_RANK = INT_MAX };

Instr *insert_instr(Block *block, Instr *position, uint32_t opcode, Reg def, const Reg *uses,
                    uint32_t use_count) {
  Instr *instr = instr_new(block->function, opcode, NULL, use_count + 2);
  if (def != REG_NONE)
    instr->operands[instr->operand_count++] = operand_def(def);
  for (uint32_t i = 0; i < use_count; i++)
    instr->operands[instr->operand_count++] = operand_use(uses[i]);
  block_insert(block, position, instr);
  return instr;
}

void describe_access(Instr *instr, Type type) {
  Function *function = instr->block->function;
  MemoryOperand *memory = arena_new(&function->arena, MemoryOperand);
  *memory = (MemoryOperand){.flags = instr->opcode == G_STORE ? MEMORY_STORE : MEMORY_LOAD,
                            .address_space = instr_type(instr, 1).address_space,
                            .type = type};
  while (UINT64_C(1) << memory->base_align_log2 < type_bytes(type))
    memory->base_align_log2++;
  instr_add_memory(function, instr, memory);
}

// ---- Choosing registers ----

// The place in ArgumentsAndResults.registers, or PORT_SIZES.
static uint32_t size_index(uint64_t bits) {
  uint32_t index = 0;
  while (index < PORT_SIZES && (uint64_t)SMALLEST_PORT << index != bits)
    index++;
  return index;
}

// DWARF numbers put the registers in the order in which people would choose them.
static int register_rank(const Target *target, Reg reg) {
  int number = target_dwarf_number(target, reg);
  RegList supers = target_super_regs(target, reg);
  for (uint32_t i = 0; number < 0 && i < supers.count; i++)
    number = target_dwarf_number(target, reg_list_at(supers, i));
  return number < 0 ? TUPLE_RANK : number;
}

static void insert_by_rank(Reg *list, int *ranks, Reg reg, int rank) {
  for (uint32_t i = 0; i < PORT_REGISTERS && reg != REG_NONE; i++) {
    if (list[i] == REG_NONE || rank < ranks[i]) {
      SWAP(list[i], reg);
      SWAP(ranks[i], rank);
      rank -= reg != REG_NONE; // what was displaced stays ahead of its equals
    }
  }
}

// Such a register's size is only the least that it may have.
static bool is_scalable(const Target *target, Reg reg) {
  const uint32_t lane_widths[] = {1, SMALLEST_PORT};
  for (size_t i = 0; i < COUNT_OF(lane_widths); i++) {
    ClassType type = {lane_widths[i], target_reg_bits(target, reg) / lane_widths[i], true};
    if (target_minimal_class_for_type(target, reg, type) != REG_CLASS_NONE)
      return true;
  }
  return false;
}

static uint32_t find_return_opcode(const Target *target) {
  const uint32_t unwanted = DESC_CALL | DESC_EH_SCOPE_RETURN | DESC_BRANCH | DESC_GENERIC;
  uint32_t found = TARGET_NO_OPCODE, best = 0;
  if (target_find_opcode(target, target_convention_names(target, CONVENTION_RETURN), &found))
    return found;
  for (uint32_t opcode = OPCODE_TARGET_FIRST; opcode < target_opcode_count(target); opcode++) {
    uint32_t properties = target_instr_properties(target, opcode);
    if ((properties & (DESC_RETURN | unwanted)) != DESC_RETURN)
      continue;
    InstrDesc desc = target_instr(target, opcode);
    if (desc.operand_count || desc.implicit_uses.count || desc.implicit_defs.count)
      continue;
    Str name = target_opcode_name(target, opcode);
    uint32_t score = 1 + !!(properties & DESC_PSEUDO) +
                     2 * (str_starts_with(name, "RET") || str_ends_with(name, "RETURN"));
    if (score > best) {
      best = score;
      found = opcode;
    }
  }
  return found;
}

void interface_init(ArgumentsAndResults *interface, const Target *target) {
  *interface = (ArgumentsAndResults){.return_opcode = find_return_opcode(target)};
  Arena scratch = {0};
  uint32_t *reserved = arena_array(&scratch, uint32_t, target_reg_set_words(target));
  target_reserved_regs(target, RESERVED_WITH_FRAME, STR(""), reserved);
  int ranks[PORT_SIZES][PORT_REGISTERS] = {0};
  for (Reg reg = 1; reg < target_reg_count(target); reg++) {
    uint32_t size = size_index(target_reg_bits(target, reg));
    if (size < PORT_SIZES && !reg_set_has(reserved, reg) && !is_scalable(target, reg) &&
        target_reg_in_allocatable_class(target, reg) && !register_is_callee_saved(target, reg))
      insert_by_rank(interface->registers[size], ranks[size], reg, register_rank(target, reg));
  }
  arena_free(&scratch);
}

static bool is_live_in(const Block *block, Reg reg) {
  return vec_any(live_in, &block->live_ins,
                 target_regs_overlap(block->function->target, live_in->reg, reg));
}

static bool is_read_by(const Instr *instr, Reg reg) {
  return any_operand(operand, instr,
                     operand_is_use(operand) && reg_is_physical(operand->reg) &&
                         target_regs_overlap(instr->block->function->target, operand->reg, reg));
}

// The physical registers that the value can be copied from and to.
static uint32_t fitting_registers(const ArgumentsAndResults *interface, const Function *function,
                                  Reg value, Reg *list) {
  const VReg *vreg = function_vreg(function, value);
  uint32_t count = 0, size = size_index(type_bits(vreg->type));
  if (vreg->reg_class != REG_CLASS_NONE) {
    RegList members = target_class_members(function->target, vreg->reg_class);
    for (uint32_t i = 0; i < members.count && count < PORT_REGISTERS; i++) {
      Reg member = reg_list_at(members, i);
      if (target_dwarf_number(function->target, member) >= 0 || members.count > PORT_REGISTERS)
        if (!register_is_callee_saved(function->target, member) &&
            !target_reg_is_constant(function->target, member) &&
            !target_regs_overlap(function->target, member, target_stack_pointer(function->target)))
          list[count++] = member;
    }
    if (!count && members.count)
      list[count++] = reg_list_at(members, 0);
  } else if (size < PORT_SIZES && !vreg->type.scalable) {
    for (; count < PORT_REGISTERS && interface->registers[size][count]; count++)
      list[count] = interface->registers[size][count];
  }
  return count;
}

// ---- Recognising arguments and results ----

static bool copies_from_physical(const Instr *instr) {
  return instr->opcode == OP_COPY && instr->operand_count == 2 &&
         operand_is_vreg(&instr->operands[0]) && operand_is_reg(&instr->operands[1]) &&
         reg_is_physical(instr_reg(instr, 1));
}

static bool copies_to_physical(const Instr *instr) {
  return instr->opcode == OP_COPY && instr->operand_count == 2 &&
         operand_is_vreg(&instr->operands[1]) && operand_is_reg(&instr->operands[0]) &&
         reg_is_physical(instr_reg(instr, 0));
}

bool instr_is_argument(const Instr *instr) {
  if (instr->block != instr->block->function->first)
    return false;
  while (instr && copies_from_physical(instr))
    instr = instr->previous;
  return !instr;
}

Instr *block_return(const Block *block) {
  Instr *last = block->last;
  return last && instr_has_property(last, DESC_RETURN) && !instr_has_property(last, DESC_CALL)
             ? last
             : NULL;
}

bool instr_is_result(const Instr *instr) {
  const Instr *next = instr;
  while (next && copies_to_physical(next))
    next = next->next;
  return next && next != instr && next == block_return(instr->block) &&
         is_read_by(next, instr_reg(instr, 0));
}

// ---- Adding and erasing them ----

Instr *interface_add_return(const ArgumentsAndResults *interface, Block *block) {
  if (interface->return_opcode == TARGET_NO_OPCODE)
    return NULL;
  return insert_instr(block, NULL, interface->return_opcode, REG_NONE, NULL, 0);
}

static Instr *after_arguments(const Function *function) {
  Instr *position = function->first->first;
  while (position && copies_from_physical(position))
    position = position->next;
  return position;
}

static Instr *copy_argument(const ArgumentsAndResults *interface, Function *function, Reg reg) {
  Reg list[PORT_REGISTERS];
  uint32_t count = fitting_registers(interface, function, reg, list), chosen = 0;
  if (!count)
    return NULL;
  Block *entry = function->first;
  while (chosen < count && is_live_in(entry, list[chosen]))
    chosen++;
  if (chosen == count) // there are more arguments than registers, so some are equal
    chosen = reg_virtual_index(reg) % count;
  if (!vec_any(live_in, &entry->live_ins, live_in->reg == list[chosen]))
    vec_push(&function->arena, &entry->live_ins, (LiveIn){list[chosen], ALL_LANES});
  return insert_instr(entry, after_arguments(function), OP_COPY, reg, &list[chosen], 1);
}

static Instr *define_argument(const ArgumentsAndResults *interface, Function *function, Reg reg);

static Instr *convert_argument(const ArgumentsAndResults *interface, Function *function, Reg reg,
                               Opcode opcode, Type from) {
  Reg source = function_new_vreg_like(function, reg);
  function_vreg(function, source)->type = from;
  Instr *def = define_argument(interface, function, source);
  if (!def)
    return NULL;
  Instr *position = def->opcode == OP_COPY ? after_arguments(function) : def->next;
  return insert_instr(function->first, position, opcode, reg, &source, 1);
}

// The least lane width above the type's that makes it fill a register, or 0.
static uint32_t wider_lane_bits(const ArgumentsAndResults *interface, Type type) {
  for (uint32_t bits = WORD_PORT; bits <= LARGEST_PORT; bits *= 2)
    if (bits > type_bits(type) && bits % type_lane_count(type) == 0 &&
        interface->registers[size_index(bits)][0] && !type_has_pointers(type) && !type.scalable)
      return bits / type_lane_count(type);
  return 0;
}

static Instr *define_argument(const ArgumentsAndResults *interface, Function *function, Reg reg) {
  Instr *copy = copy_argument(interface, function, reg);
  Type type = function_type(function, reg);
  if (copy || !type_is_valid(type) || type_is_token(type) || type_is_pointer(type))
    return copy;
  uint32_t wider = wider_lane_bits(interface, type);
  if (!wider && type.bits % SMALLEST_PORT)
    wider = (type.bits / SMALLEST_PORT + 1) * SMALLEST_PORT;
  if (wider)
    return convert_argument(interface, function, reg, G_TRUNC, type_with_bits(type, wider));
  Instr *load =
      convert_argument(interface, function, reg, G_LOAD, function_pointer_type(function, 0));
  if (load)
    describe_access(load, type);
  return load;
}

bool add_argument(const ArgumentsAndResults *interface, Function *function, Reg reg) {
  return define_argument(interface, function, reg) != NULL;
}

// Copies the value to a register that `position` does not read, and gives that; or REG_NONE.
static Reg copy_out(const ArgumentsAndResults *interface, Block *block, Instr *position, Reg reg) {
  Reg list[PORT_REGISTERS];
  uint32_t count = fitting_registers(interface, block->function, reg, list);
  for (uint32_t i = 0; i < count; i++) {
    if (!position || !is_read_by(position, list[i])) {
      insert_instr(block, position, OP_COPY, list[i], &reg, 1);
      return list[i];
    }
  }
  return REG_NONE;
}

void add_result_value(const ArgumentsAndResults *interface, Instr *return_instr, Reg reg) {
  Reg physical = copy_out(interface, return_instr->block, return_instr, reg);
  Operand use = operand_use(physical ? physical : reg);
  use.state = REG_IMPLICIT;
  instr_add_operand(return_instr->block->function, return_instr, use);
}

void interface_add_sink(const ArgumentsAndResults *interface, Block *block, Reg reg) {
  copy_out(interface, block, block_first_terminator(block), reg);
}

static bool is_read_anywhere(const Function *function, Reg reg) {
  return any_instr(instr, function,
                   is_read_by(instr, reg) &&
                       !(instr_has_property(instr, DESC_RETURN) && instr->previous &&
                         copies_to_physical(instr->previous)));
}

void erase_argument(Instr *argument) {
  Block *entry = argument->block;
  Function *function = entry->function;
  Reg physical = instr_reg(argument, 1);
  instr_erase(argument);
  if (is_read_anywhere(function, physical))
    return;
  vec_keep(live_in, &entry->live_ins, live_in->reg != physical);
  vec_keep(live_in, &function->live_ins, live_in->physical != physical);
}

// The index of the return's implicit operand that reads the result, or its operand count.
static uint32_t result_operand(const Instr *return_instr, const Instr *result) {
  uint32_t index = 0;
  while (index < return_instr->operand_count &&
         !(operand_is_implicit(&return_instr->operands[index]) &&
           instr_reg(return_instr, index) == instr_reg(result, 0)))
    index++;
  return index;
}

void erase_result(Instr *result) {
  Instr *return_instr = result->block->last;
  uint32_t index = result_operand(return_instr, result);
  if (index < return_instr->operand_count)
    instr_remove_operand(return_instr, index);
  instr_erase(result);
}

// ---- Opening and closing ----

void interface_open(Function *function) {
  each_block (block, function) {
    Instr *return_instr = block_return(block);
    while (return_instr && return_instr->previous && instr_is_result(return_instr->previous)) {
      Instr *result = return_instr->previous;
      uint32_t index = result_operand(return_instr, result);
      if (index == return_instr->operand_count)
        break;
      instr_set_reg(return_instr, index, instr_reg(result, 1));
      instr_erase(result);
    }
  }
  while (function->first && function->first->first && copies_from_physical(function->first->first))
    erase_argument(function->first->first);
}

static void close_return(const ArgumentsAndResults *interface, Instr *return_instr) {
  each_operand (operand, return_instr) {
    if (!operand_is_vreg(operand) || !operand_is_implicit(operand))
      continue;
    Reg physical = copy_out(interface, return_instr->block, return_instr, operand->reg);
    if (physical)
      instr_set_reg(return_instr, (uint32_t)(operand - return_instr->operands), physical);
  }
}

bool interface_close(const ArgumentsAndResults *interface, Function *function) {
  for (uint32_t i = 0; i < function->vregs.count; i++) {
    const VReg *vreg = &function->vregs.items[i];
    if (vreg->uses && !vreg->defs && !add_argument(interface, function, reg_virtual(i)))
      return false;
  }
  each_block (block, function)
    if (block_return(block))
      close_return(interface, block->last);
  return true;
}
