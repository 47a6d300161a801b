// The state of meanings_expand. Private to this folder.
//
// One instruction is expanded at a time. What its meaning builds is pending until all of it has
// succeeded; expander_decline and expander_fail abandon it by longjmp.
#pragma once

#include "meanings/expand.h"
#include "meanings/syntax.h"

#include <setjmp.h>

// The register of one bit that holds each flag, or REG_NONE if only the physical register does.
typedef struct FlagState {
  Reg regs[MOST_FLAGS];
  bool is_unsaved; // the physical register is out of date
} FlagState;

typedef struct PendingWrite {
  Reg reg, value;
} PendingWrite;

typedef struct Expander {
  Arena arena;
  const Function *source;
  Function *function;
  const Target *target;
  const MeaningSet *set;
  ModeSource mode;
  Diags *diags;
  bool is_ssa, is_big_endian;
  Reg flags_register; // or REG_NONE
  uint32_t *written;  // the physical registers that any instruction defines
  Instr **defs;       // by virtual register, the pending ones too; NULL outside SSA form
  uint32_t def_capacity;
  bool *is_absorbed; // by the id of an instruction of `source`: it matched above a root
  FlagState flags;

  // Of the instruction being expanded.
  const Instr *instr;      // in `source`
  Instrs pending, matched; // the latter are those above the root
  bool sets_flags;
  FlagState new_flags;
  VEC(PendingWrite) writes;
  Regs reads; // the physical registers that the meaning has read
  Location location;
  Number index; // of the innermost `each`
  uint32_t steps, depth;
  jmp_buf on_failure;
} Expander;

// ---- emit.c: building typed instructions ----

// The meaning does not apply to this instruction.
_Noreturn void expander_decline(Expander *x);
// The meaning is wrong, at `location`.
_Noreturn void expander_fail(Expander *x, const char *format, ...) PRINTF_LIKE(2);

static inline Type expander_type(const Expander *x, Reg reg) {
  return function_type(x->function, reg);
}
// What the register is in `source`: its type, or a scalar as large as its class. Else NO_TYPE.
Type expander_declared_type(const Expander *x, Reg reg);
// The instruction that computes a register, behind any copies; or NULL.
const Instr *expander_def(const Expander *x, Reg reg);

Instr *emit_instr(Expander *x, uint32_t opcode, const Operand *operands, uint32_t count);
// An instruction with one new result, then these operands.
Reg emit_value(Expander *x, Opcode opcode, Type type, const Operand *uses, uint32_t count);
Reg emit_constant(Expander *x, Type type, Number number);
// The same bits in another type of the same size.
Reg emit_cast(Expander *x, Type type, Reg reg);
// Extends or truncates each lane to that of `type`.
Reg emit_resize(Expander *x, Opcode extension, Type type, Reg reg);
Reg emit_field(Expander *x, Reg reg, uint32_t low, uint32_t count);
// The pointer or vector that a scalar was cast from, or else the register itself.
Reg emit_natural(Expander *x, Reg reg);
// Any generic opcode. `given` has the types of its results, or NO_TYPE.
Instr *emit_generic(Expander *x, Opcode opcode, const Type *given, uint32_t result_count,
                    const Thing *things, uint32_t count);
Reg emit_binary(Expander *x, Opcode opcode, Thing left, Thing right);
// The address of a global, stack object, pool entry or jump table, whatever its target flags.
Reg emit_address(Expander *x, const Operand *symbol);

// Each of these fails unless the thing is, or can stand for, what is asked.
Number thing_as_number(Expander *x, Thing thing);
uint32_t thing_as_count(Expander *x, Thing thing, uint32_t least, uint32_t most);
Type thing_as_type(Expander *x, Thing thing);
// A number becomes a constant of `type`, which may be NO_TYPE to refuse one.
Reg thing_as_register(Expander *x, Thing thing, Type type);

// ---- memory.c: the arguments are those that docs/meanings.md lists ----

// The other accesses that one cannot be moved past: an acquire has the later ones.
typedef enum Orders { ORDERS_NOTHING, ORDERS_LATER, ORDERS_EARLIER, ORDERS_BOTH } Orders;

Thing emit_load(Expander *x, const Thing *a, Orders orders);
Thing emit_store(Expander *x, const Thing *a, Orders orders);
// The latest access faults unless its address is a multiple of its size.
Thing require_alignment(Expander *x, Thing result);
Thing emit_atomic(Expander *x, const Thing *a, uint32_t count);

// ---- registers.c: operands, physical registers and flags ----

// Its value, in the type that it has in `source`.
Reg operand_read(Expander *x, const Operand *operand);
void operand_write(Expander *x, const Operand *operand, Reg value);
Reg physical_read(Expander *x, Reg physical);
Reg flag_read(Expander *x, uint8_t number);
void flag_write(Expander *x, uint8_t number, Reg value);
// Brings the physical register up to date.
void flags_save(Expander *x);
// Makes the meaning's writes take effect, having checked them against the implicit operands.
void registers_finish(Expander *x);

// ---- subregisters.c ----

bool involves_subregisters(const Instr *instr);
void expand_subregisters(Expander *x);
// Whether an instruction that writes the register clears the rest of a wider one.
bool subregister_clears_rest(const Expander *x, Reg physical);
Reg subregister_read(Expander *x, Reg whole, SubRegIndex index);

// ---- evaluate.c and match.c ----

Thing evaluate_node(Expander *x, Thing *frame, const MeaningNode *node);
Thing evaluate_body(Expander *x, Thing *frame, const Statements *body);
Thing evaluate_call(Expander *x, Thing callee, const Thing *arguments, uint32_t count);
// Matches the instruction, which is `copy` in the new function, and builds what it means.
void apply_entry(Expander *x, const MeaningEntry *entry, const Instr *copy);
