// Generic instructions that access memory or make addresses, and their memory operands.
#include "verifier/context.h"

enum { ACCESS = MEMORY_LOAD | MEMORY_STORE, MOST_LOCALITY = 3 };

// Whether `a` is at least `b` whatever vscale is.
static bool is_known_at_least(uint64_t a, bool a_scales, uint64_t b, bool b_scales) {
  return a >= b && (a_scales || !b_scales);
}

// The width of the bounds in a node such as `!{i32 0, i32 2}`, or 0 if it is not of that form.
static uint64_t range_bits(const Verifier *v, Str reference) {
  Str node = function_metadata(v->function, reference);
  str_cut(&node, '{');
  node = str_trim_left(node);
  uint64_t bits = 0;
  return str_consume(&node, "i") && str_to_u64(str_cut(&node, ' '), &bits) ? bits : 0;
}

static void check_range(Verifier *v, Type value, const MemoryOperand *memory) {
  if (!memory->metadata || !memory->metadata->range.size)
    return;
  uint64_t bits = range_bits(v, memory->metadata->range);
  Type stored = memory->type;
  if (bits && (stored.bits != bits || type_has_pointers(stored) || value.lanes != stored.lanes ||
               type_is_scalar(value) != type_is_scalar(stored)))
    instr_fault(v, "range is incompatible with the result type",
                "a !range of i%u does not fit this load of {t0}", (unsigned)bits);
}

static void check_access_size(Verifier *v, Type value, Type stored) {
  uint32_t opcode = v->instr->opcode;
  if (opcode == G_SEXTLOAD || opcode == G_ZEXTLOAD) {
    if (is_known_at_least(type_bits(stored), stored.scalable, type_bits(value), value.scalable))
      fault_in_words(v, "Generic extload must have a narrower memory type",
                     "{op} must read less than its result {t0}");
  } else if (is_known_at_least(type_bytes(stored), stored.scalable, type_bytes(value) + 1,
                               value.scalable)) {
    fault_in_words(v,
                   opcode == G_LOAD ? "load memory size cannot exceed result size"
                                    : "store memory size cannot exceed value size",
                   "the memory operand is larger than {0}, which is {t0}");
  }
}

static void check_ordering(Verifier *v, Ordering ordering) {
  bool stores = v->instr->opcode == G_STORE;
  if (ordering == ORDERING_ACQ_REL || ordering == (stores ? ORDERING_ACQUIRE : ORDERING_RELEASE))
    instr_fault(v,
                stores ? "atomic store cannot use acquire ordering"
                       : "atomic load cannot use release ordering",
                "{op} cannot have %s ordering", stores ? "acquire" : "release");
}

static void check_load_or_store(Verifier *v) {
  require(v, type_is_pointer(type_at(v, 1)), "Generic memory instruction must access a pointer");
  if (v->instr->memory_count != 1) {
    instr_fault(v, "Generic instruction accessing memory must have one mem operand",
                "{op} needs one memory operand, but has %u", v->instr->memory_count);
    return;
  }
  const MemoryOperand *memory = v->instr->memory[0];
  check_access_size(v, type_at(v, 0), memory->type);
  if (v->instr->opcode == G_LOAD)
    check_range(v, type_at(v, 0), memory);
  check_ordering(v, memory->ordering);
}

static void check_space(Verifier *v, uint32_t index, const char *llvm) {
  uint32_t space = v->instr->memory[index]->address_space;
  if (type_at(v, index).address_space != space)
    instr_fault(v, llvm, "%s is %s, but its memory operand is in address space %u",
                reg_text(v, reg_at(v, index)), type_text(v->arena, type_at(v, index)), space);
}

static void check_tail_flag(Verifier *v, uint32_t index, const char *llvm) {
  if (!immediate_within(v, index, 0, 1))
    fault_in_words(v, llvm, "the tail flag of {op} must be 0 or 1");
}

static void check_copy(Verifier *v) {
  const MemoryOperand **memory = v->instr->memory;
  bool has_two = v->instr->memory_count == 2;
  if (!has_two || (memory[0]->flags & ACCESS) != MEMORY_STORE ||
      (memory[1]->flags & ACCESS) != MEMORY_LOAD) {
    instr_fault(
        v, has_two ? "wrong memory operand types" : "memcpy/memmove must have 2 memory operands",
        "{op} needs two memory operands: a store and then a load");
    return;
  }
  if (type_bytes(memory[0]->type) != type_bytes(memory[1]->type) ||
      memory[0]->type.scalable != memory[1]->type.scalable)
    instr_fault(v, "inconsistent memory operand sizes",
                "the memory operands of {op} differ in size");
  if (!require(v, type_is_pointer(type_at(v, 0)) && type_is_pointer(type_at(v, 1)),
               "memory instruction operand must be a pointer"))
    return;
  check_space(v, 0, "inconsistent store address space");
  check_space(v, 1, "inconsistent load address space");
  if (v->instr->opcode != G_MEMCPY_INLINE)
    check_tail_flag(v, 3, "'tail' flag (operand 3) must be an immediate 0 or 1");
}

static void check_fill(Verifier *v) {
#define FILL_WORDS(before, after)                                                                  \
  (v->instr->opcode == G_BZERO ? before "bzero" after : before "memset" after)
  bool has_one = v->instr->memory_count == 1;
  if (!has_one || (v->instr->memory[0]->flags & ACCESS) != MEMORY_STORE) {
    instr_fault(v,
                has_one ? FILL_WORDS("", " memory operand must be a store")
                        : FILL_WORDS("", " must have 1 memory operand"),
                "{op} needs one memory operand, a store");
    return;
  }
  if (!require(v, type_is_pointer(type_at(v, 0)), FILL_WORDS("", " operand must be a pointer")))
    return;
  check_space(v, 0, FILL_WORDS("inconsistent ", " address space"));
  if (v->instr->opcode != G_MEMSET_INLINE)
    check_tail_flag(v, v->instr->operand_count - 1,
                    "'tail' flag (last operand) must be an immediate 0 or 1");
#undef FILL_WORDS
}

static bool check_address_operand(Verifier *v, uint32_t index) {
  return type_is_pointer(type_at(v, index)) ||
         operand_fault(v, index, "addr operand must be a pointer",
                       "{op} needs a pointer as its address, not {.}");
}

static bool check_choice(Verifier *v, uint32_t index, int most, const char *llvm) {
  return immediate_within(v, index, 0, most) ||
         operand_fault(v, index, llvm, "{op} needs a number from 0 to %d here, not {.}", most);
}

static bool check_prefetch(Verifier *v) {
  return check_address_operand(v, 0) &&
         check_choice(v, 1, 1, "rw operand must be an immediate 0-1") &&
         check_choice(v, 2, MOST_LOCALITY, "locality operand must be an immediate 0-3") &&
         check_choice(v, 3, 1, "cache type operand must be an immediate 0-1");
}

static bool check_stack_allocation(Verifier *v) {
  return require(v, type_is_pointer(type_at(v, 0)), "dst operand 0 must be a pointer type") &&
         require(v, type_is_scalar(type_at(v, 1)), "src operand 1 must be a scalar reg type") &&
         require(v, operand_is(v, 2, OPERAND_IMMEDIATE), "src operand 2 must be an immediate type");
}

void check_generic_memory(Verifier *v) {
  switch (v->instr->opcode) {
  case G_LOAD:
  case G_SEXTLOAD:
  case G_ZEXTLOAD:
  case G_STORE: check_load_or_store(v); break;
  case G_MEMCPY:
  case G_MEMCPY_INLINE:
  case G_MEMMOVE: check_copy(v); break;
  case G_MEMSET:
  case G_MEMSET_INLINE:
  case G_BZERO: check_fill(v); break;
  case G_PREFETCH: check_prefetch(v); break;
  case G_PTRAUTH_GLOBAL_VALUE: check_address_operand(v, 1); break;
  case G_DYN_STACKALLOC: check_stack_allocation(v); break;
  case G_JUMP_TABLE:
    require(v, operand_is(v, 1, OPERAND_JUMP_TABLE),
            "G_JUMP_TABLE source operand must be a jump table index");
    require(v, type_is_pointer(type_at(v, 0)),
            "G_JUMP_TABLE dest operand must have a pointer type");
    break;
  case G_CONSTANT_POOL:
    require(v, operand_is(v, 1, OPERAND_CONSTANT_POOL),
            "Src operand 1 must be a constant pool index");
    require(v, type_is_pointer(type_at(v, 0)), "Dst operand 0 must be a pointer");
    break;
  default: break;
  }
}
