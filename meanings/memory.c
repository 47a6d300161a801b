// The accesses that a meaning makes, with the memory operands of its instruction.
#include "meanings/expander.h"
#include "mir/module.h"

static Orders orders_needed(Ordering ordering) {
  return ordering <= ORDERING_MONOTONIC ? ORDERS_NOTHING
         : ordering == ORDERING_ACQUIRE ? ORDERS_LATER
         : ordering == ORDERING_RELEASE ? ORDERS_EARLIER
                                        : ORDERS_BOTH;
}

// Whether later passes could conclude anything from it about an access of so many bytes.
static bool makes_a_claim(const MemoryOperand *memory, uint64_t bytes) {
  return !memory_is_simple(memory) || memory->base || memory->metadata ||
         memory->flags & ~(MEMORY_LOAD | MEMORY_STORE) ||
         (type_is_valid(memory->type) && type_bytes(memory->type) < bytes);
}

// The instruction's own, made to fit. It has no ordering that the instruction does not provide.
static const MemoryOperand *memory_operand(Expander *x, uint16_t direction, Type type,
                                           Orders orders) {
  MemoryOperand memory = {.flags = direction};
  uint32_t found = 0;
  for (uint32_t i = 0; i < x->instr->memory_count; i++)
    if (x->instr->memory[i]->flags & direction && !found++)
      memory = *x->instr->memory[i];
  bool fits =
      found == 1 && type_is_valid(memory.type) && type_bytes(memory.type) == type_bytes(type);
  if (!instr_has_property(x->instr, direction == MEMORY_LOAD ? DESC_MAY_LOAD : DESC_MAY_STORE) &&
      !instr_has_property(x->instr, DESC_SIDE_EFFECTS))
    expander_fail(x, "LLVM says that this instruction does not access memory so");
  for (uint32_t i = 0; i < x->instr->memory_count; i++)
    if (!fits && makes_a_claim(x->instr->memory[i], type_bytes(type)))
      expander_decline(x);
  // A load or store of a vector or a pair need not be one access.
  if (memory.ordering && type_bits(type) > function_pointer_type(x->function, 0).bits &&
      direction != (MEMORY_LOAD | MEMORY_STORE))
    expander_decline(x);
  if (orders_needed(memory.ordering) & ~orders)
    memory.ordering = ORDERING_MONOTONIC;
  if (orders_needed(memory.failure_ordering) & ~orders)
    memory.failure_ordering = ORDERING_MONOTONIC;
  if (!fits)
    memory = (MemoryOperand){.address_space = memory.address_space};
  memory.flags = (memory.flags & ~(MEMORY_LOAD | MEMORY_STORE)) | direction;
  memory.type = type;
  return arena_copy(&x->function->arena, &memory, sizeof memory);
}

static Operand pointer_to(Expander *x, Thing address, const MemoryOperand *memory) {
  Type pointer = function_pointer_type(x->function, memory->address_space);
  Reg reg = thing_as_register(x, address, pointer);
  if (type_bits(expander_type(x, reg)) != pointer.bits)
    expander_decline(x);
  return operand_use(emit_cast(x, pointer, reg));
}

// The type in which the memory operand has the bytes, which keeps vectors and pointers what they
// are.
static Type type_in_memory(const Expander *x, Type type) {
  Type stated = x->instr->memory_count == 1 ? x->instr->memory[0]->type : NO_TYPE;
  bool fits =
      type_bits(stated) == type_bits(type) && !(stated.bits % BYTE_BITS) && !stated.scalable;
  return fits && type_is_scalar(type) && !x->is_big_endian ? stated : type;
}

Thing emit_load(Expander *x, const Thing *a, Orders orders) {
  Type type = thing_as_type(x, a[0]), loaded = type_in_memory(x, type);
  const MemoryOperand *memory = memory_operand(x, MEMORY_LOAD, loaded, orders);
  Reg reg = emit_value(x, G_LOAD, loaded, (Operand[]){pointer_to(x, a[1], memory)}, 1);
  instr_add_memory(x->function, vec_last(&x->pending), memory);
  return thing_register(emit_cast(x, type, reg));
}

Thing emit_store(Expander *x, const Thing *a, Orders orders) {
  Reg value = thing_as_register(x, a[0], NO_TYPE);
  Type type = type_in_memory(x, expander_type(x, value));
  const MemoryOperand *memory = memory_operand(x, MEMORY_STORE, type, orders);
  Operand uses[] = {operand_use(emit_cast(x, type, value)), pointer_to(x, a[1], memory)};
  instr_add_memory(x->function, emit_instr(x, G_STORE, uses, COUNT_OF(uses)), memory);
  return (Thing){0};
}

Thing emit_atomic(Expander *x, const Thing *a, uint32_t count) {
  Opcode opcode = a[0].kind == THING_OPCODE ? a[0].opcode : OP_COPY;
  bool is_update = opcode >= G_ATOMICRMW_XCHG && opcode <= G_ATOMICRMW_USUB_SAT;
  const Thing *values = &a[3];
  uint32_t value_count = a + count - values;
  if (is_update ? value_count != 1 : opcode != G_ATOMIC_CMPXCHG || value_count != 2)
    expander_fail(x, "expected a G_ATOMICRMW opcode and one value, or G_ATOMIC_CMPXCHG and two");
  Type type = type_scalar(type_bits(expander_type(x, thing_as_register(x, *values, NO_TYPE))));
  const MemoryOperand *memory =
      memory_operand(x, MEMORY_LOAD | MEMORY_STORE, type, thing_as_count(x, a[1], 0, ORDERS_BOTH));
  Operand uses[3] = {pointer_to(x, a[2], memory)};
  for (uint32_t i = 0; i < value_count; i++)
    uses[i + 1] = operand_use(emit_cast(x, type, thing_as_register(x, values[i], type)));
  Reg old = emit_value(x, opcode, type, uses, value_count + 1);
  instr_add_memory(x->function, vec_last(&x->pending), memory);
  return thing_register(old);
}

Thing require_alignment(Expander *x, Thing result) {
  Instr **access = &vec_last(&x->pending);
  while (!(*access)->memory_count)
    access--;
  MemoryOperand *memory = (MemoryOperand *)(*access)->memory[0]; // memory_operand's own copy
  uint64_t size = type_bytes(memory->type);
  if (memory_alignment(memory) < size)
    *memory = (MemoryOperand){.flags = memory->flags,
                              .base_align_log2 = __builtin_ctzll(size),
                              .ordering = memory->ordering,
                              .address_space = memory->address_space,
                              .type = memory->type};
  return result;
}
