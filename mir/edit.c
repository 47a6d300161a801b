// Creates, places and changes instructions, keeping the def and use lists and the order right.
#include "mir/function.h"

static const uint64_t ORDER_GAP = UINT64_C(1) << 32;

static Operand **list_of(const Instr *instr, const Operand *operand) {
  VReg *vreg = function_vreg(instr->block->function, operand->reg);
  return operand_is_def(operand) ? &vreg->defs : &vreg->uses;
}

static void count_use(const Instr *instr, const Operand *operand, int change) {
  if (!(operand->state & (REG_DEF | REG_DEBUG)))
    function_vreg(instr->block->function, operand->reg)->use_count += (uint32_t)change;
}

static void join_list(Instr *instr, Operand *operand) {
  if (!instr->block || !operand_is_vreg(operand))
    return;
  if (!operand_is_def(operand) && instr_is_debug(instr))
    operand->state |= REG_DEBUG;
  Operand **list = list_of(instr, operand), *first = *list;
  operand->parent = instr;
  operand->previous = first ? first->previous : operand;
  operand->next = NULL;
  if (first)
    first->previous = operand;
  if (!first || operand_is_def(operand)) {
    operand->next = first;
    *list = operand;
  } else {
    operand->previous->next = operand;
  }
  count_use(instr, operand, 1);
}

static void leave_list(Instr *instr, Operand *operand) {
  if (!instr->block || !operand_is_vreg(operand))
    return;
  Operand **list = list_of(instr, operand), *first = *list;
  *(operand == first ? list : &operand->previous->next) = operand->next;
  (operand->next ? operand->next : first)->previous = operand->previous;
  count_use(instr, operand, -1);
}

static void relocate(Instr *instr, Operand *from, Operand *to) {
  *to = *from;
  if (!instr->block || !operand_is_vreg(to))
    return;
  Operand **list = list_of(instr, to);
  *(from == *list ? list : &to->previous->next) = to;
  (to->next ? to->next : *list)->previous = to;
}

Instr *instr_new(Function *function, uint32_t opcode, const Operand *operands, uint32_t count) {
  Instr *instr =
      arena_alloc_uninitialized(&function->arena, sizeof *instr + count * sizeof(Operand));
  *instr = (Instr){.opcode = opcode,
                   .operands = (Operand *)(instr + 1),
                   .operand_count = operands ? count : 0,
                   .operand_capacity = count,
                   .id = function->instr_id_count++};
  if (operands)
    memcpy(instr->operands, operands, count * sizeof(Operand));
  return instr;
}

Instr *instr_renew(Instr *erased, uint32_t opcode) {
  *erased = (Instr){.opcode = opcode,
                    .operands = erased->operands,
                    .operand_capacity = erased->operand_capacity,
                    .id = erased->id};
  return erased;
}

Instr *instr_clone(Function *function, const Instr *instr) {
  Instr *copy = instr_new(function, instr->opcode, instr->operands, instr->operand_count);
  copy->flags = instr->flags;
  copy->offset_in_source = instr->offset_in_source;
  copy->memory =
      arena_copy(&function->arena, instr->memory, instr->memory_count * sizeof *instr->memory);
  copy->memory_count = instr->memory_count;
  copy->extra = instr->extra;
  return copy;
}

// Spreads out a run of instructions from the new one on, just long enough to have room, so that
// repeated insertion at one place does not renumber the whole block each time.
static void assign_order(Instr *instr) {
  uint64_t low = instr->previous ? instr->previous->order : 0, count = 1;
  Instr *end = instr->next;
  for (; end && end->order - low <= (count + 1) * (count + 1); end = end->next)
    count++;
  uint64_t step = end ? (end->order - low) / (count + 1) : ORDER_GAP;
  for (; instr != end; instr = instr->next)
    instr->order = low += step;
}

static void place(Block *block, Instr *position, Instr *instr) {
  instr->block = block;
  instr->next = position;
  instr->previous = position ? position->previous : block->last;
  *(instr->previous ? &instr->previous->next : &block->first) = instr;
  *(position ? &position->previous : &block->last) = instr;
  assign_order(instr);
}

static void displace(Instr *instr) {
  if (instr->next && !instr->bundled_with_previous)
    instr->next->bundled_with_previous = false;
  instr->bundled_with_previous = false;
  *(instr->previous ? &instr->previous->next : &instr->block->first) = instr->next;
  *(instr->next ? &instr->next->previous : &instr->block->last) = instr->previous;
  instr->block = NULL;
}

void block_insert(Block *block, Instr *position, Instr *instr) {
  place(block, position, instr);
  each_operand (operand, instr)
    join_list(instr, operand);
}

void instr_erase(Instr *instr) {
  each_operand (operand, instr)
    leave_list(instr, operand);
  displace(instr);
}

void instr_move(Instr *instr, Block *block, Instr *position) {
  if (instr == position)
    return;
  displace(instr);
  place(block, position, instr);
}

void instr_add_operand(Function *function, Instr *instr, Operand operand) {
  if (instr->operand_count == instr->operand_capacity) {
    instr->operand_capacity = instr->operand_capacity * 2 + 2;
    Operand *moved = arena_array(&function->arena, Operand, instr->operand_capacity);
    for (uint32_t i = 0; i < instr->operand_count; i++)
      relocate(instr, &instr->operands[i], &moved[i]);
    instr->operands = moved;
  }
  instr->operands[instr->operand_count] = operand;
  join_list(instr, &instr->operands[instr->operand_count++]);
}

void instr_remove_operand(Instr *instr, uint32_t index) {
  leave_list(instr, &instr->operands[index]);
  instr->operand_count--;
  for (uint32_t i = index; i < instr->operand_count; i++)
    relocate(instr, &instr->operands[i + 1], &instr->operands[i]);
  each_operand (operand, instr)
    if (operand->tied_to > index)
      operand->tied_to = operand->tied_to == index + 1 ? 0 : operand->tied_to - 1;
}

void instr_set_operand(Instr *instr, uint32_t index, Operand operand) {
  leave_list(instr, &instr->operands[index]);
  instr->operands[index] = operand;
  join_list(instr, &instr->operands[index]);
}

void instr_set_reg(Instr *instr, uint32_t index, Reg reg) {
  Operand *operand = &instr->operands[index];
  if (operand->reg == reg)
    return;
  leave_list(instr, operand);
  operand->reg = reg;
  operand->state &= (uint16_t)~REG_RENAMABLE;
  join_list(instr, operand);
}

void instr_add_memory(Function *function, Instr *instr, const MemoryOperand *memory) {
  const MemoryOperand **all =
      arena_array(&function->arena, const MemoryOperand *, instr->memory_count + 1);
  for (uint32_t i = 0; i < instr->memory_count; i++)
    all[i] = instr->memory[i];
  all[instr->memory_count++] = memory;
  instr->memory = all;
}
