// What the parts of the interpreter share, for the machine*.c files alone.
#pragma once

#include "mir/module.h"
#include "semantics/machine.h"

// ---- machine.c ----

// Only the first reason counts.
void machine_stop(Machine *m, Stop stop);
void machine_undefined_if(Machine *m, Term condition);
// False, having stopped, if there are not so many steps left.
bool machine_spend(Machine *m, uint64_t steps);
// NO_TYPE for a physical register, which takes any.
Type machine_type(const Machine *m, const Operand *operand);
Value machine_read(Machine *m, const Operand *operand);
void machine_write(Machine *m, const Operand *operand, Value value);
// A value as a further use of it sees it, if it came through memory or a physical register.
Value machine_convert(Machine *m, Value value, Type type);
// The bits of an address, size or condition, for which poison and undef are undefined behaviour.
Term machine_definite(Machine *m, Lane lane, Term needed);
// False, having stopped, unless the machine can act on the term: it is constant, or all is
// symbolic.
bool machine_can_follow(Machine *m, Term term);
// An opcode of semantics/meaning.h on values.
Value machine_apply(Machine *m, Opcode opcode, Type type, const Value *operands, uint32_t count);
// Applies pins, notes choices and traces. `choices` is the domain's count before the instruction.
void machine_finish_instr(Machine *m, const Instr *instr, uint32_t choices);
void machine_execute(Machine *m, const Instr *instr);

// ---- machine_floats.c ----

// The flags that the IR function's attributes put on all its float operations.
Flags machine_granted_flags(const Function *function);
FloatMode machine_float_mode(const Function *function);
// A flag that loosens rounding is a licence even on an exact operation, as it lets rewrites reach
// across. `leeways` is how many the graph had before the operation.
void machine_heed_loose_flags(Machine *m, const Operation *operation, uint32_t leeways);
// Makes unknown what the mode may have changed in the operation's results.
void machine_heed_float_mode(Machine *m, const Instr *instr, const Operation *operation);

// ---- machine_objects.c ----

// After the operation has been applied, in a wary world.
void machine_heed_addresses(Machine *m, const Instr *instr, const Operation *operation);
void machine_mark_lifetime(Machine *m, const Instr *instr);

// ---- machine_paths.c ----

// Leaves the block for `to` where the condition holds.
void machine_branch(Machine *m, const Block *from, const Block *to, Term condition);
// The function has returned, trapped or run off its end.
void machine_end_path(Machine *m);
// False if it is no branch.
bool machine_execute_branch(Machine *m, const Instr *instr);

// ---- machine_memory.c ----

// False if it is no generic access to memory.
bool machine_execute_access(Machine *m, const Instr *instr);

// ---- machine_calls.c ----

// Adds to the sequence of calls. The result is valid until the next.
MachineCall *machine_add_call(Machine *m, const Instr *instr, uint64_t identity);
// Calls, returns, traps and instructions without a meaning.
void machine_execute_opaque(Machine *m, const Instr *instr);
// Equal for operands that denote the same, even in different files. Not for virtual registers.
uint64_t operand_identity(const Function *function, const Operand *operand);
// Lets the call read and write memory.
void machine_share_memory(Machine *m, MachineCall *call);

static inline Str access_scope(const MemoryOperand *access) {
  return access->metadata ? access->metadata->sync_scope : STR("");
}
