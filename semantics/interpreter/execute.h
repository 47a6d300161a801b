// What the parts of the interpreter share. Private to this folder.
#pragma once

#include "mir/module.h"
#include "semantics/interpreter/interpreter.h"

// ---- interpreter.c ----

// Only the first reason counts.
void interpreter_stop(Interpreter *m, Stop stop);
void interpreter_undefined_if(Interpreter *m, Term condition);
// False, having stopped, if there are not so many steps left.
bool interpreter_spend(Interpreter *m, uint64_t steps);
// NO_TYPE for a physical register, which takes any.
Type interpreter_type(const Interpreter *m, const Operand *operand);
Value interpreter_read(Interpreter *m, const Operand *operand);
void interpreter_write(Interpreter *m, const Operand *operand, Value value);
// A value as a further use of it sees it, if it came through memory or a physical register.
Value interpreter_convert(Interpreter *m, Value value, Type type);
// What comes in from memory or a physical register. Selected code sees only bits, and no poison.
Value interpreter_admit(Interpreter *m, Value value);
// The bits of an address, size or condition, for which poison and undef are undefined behaviour.
Term interpreter_definite(Interpreter *m, Lane lane, Term needed);
// True if the term is constant or the run is symbolic. Otherwise it stops the run.
bool interpreter_can_follow(Interpreter *m, Term term);
// An opcode of semantics/opcodes/meaning.h on values.
Value interpreter_apply(Interpreter *m, Opcode opcode, Type type, const Value *operands,
                        uint32_t count);
// Applies pins, notes choices and traces. `choices` is the domain's count before the instruction.
void interpreter_finish_instr(Interpreter *m, const Instr *instr, uint32_t choices);

// ---- floats.c ----

// The flags that the IR function's attributes put on all its float operations.
Flags interpreter_granted_flags(const Function *function);
FloatMode interpreter_float_mode(const Function *function);
// A fast-math flag such as `reassoc` matters even on an exact operation, as it lets rewrites cross
// it. `leeways` is how many the graph had before the operation.
void interpreter_heed_loose_flags(Interpreter *m, const Operation *operation, uint32_t leeways);
// Makes the operation's results unknown where the floating-point mode may change them.
void interpreter_heed_float_mode(Interpreter *m, const Instr *instr, const Operation *operation);

// ---- object_uses.c ----

// After a G_PTR_ADD with flags has been applied.
void interpreter_leave_bounds_open(Interpreter *m, const Instr *instr, const Operation *operation);
void interpreter_mark_lifetime(Interpreter *m, const Instr *instr);

// ---- paths.c ----

// Leaves the block for `to` where the condition holds.
void interpreter_branch(Interpreter *m, const Block *from, const Block *to, Term condition);
// The function has returned, trapped or run off its end.
void interpreter_end_path(Interpreter *m);
// False if it is not a branch.
bool interpreter_execute_branch(Interpreter *m, const Instr *instr);

// ---- loads_and_stores.c ----

// Takes a bound of a range off IR text, and the comma after it.
bool interpreter_take_integer(Domain *d, Str *text, uint32_t width, Term *integer);
// False if it is not a generic memory access.
bool interpreter_execute_access(Interpreter *m, const Instr *instr);

// ---- calls.c ----

// Adds to the sequence of calls. The result is valid until the next.
InterpreterCall *interpreter_add_call(Interpreter *m, const Instr *instr, uint64_t identity);
// Calls, returns, traps and instructions without a meaning.
void interpreter_execute_opaque(Interpreter *m, const Instr *instr);
// Equal for operands that denote the same, even in different files. Not for virtual registers.
uint64_t operand_identity(const Function *function, const Operand *operand);
// The same for a return or an end of a call frame, whatever its virtual registers.
uint64_t protocol_identity(const Function *function, const Instr *instr);
// Lets the call read and write memory.
void interpreter_share_memory(Interpreter *m, InterpreterCall *call);

static inline Str access_scope(const MemoryOperand *access) {
  return access->metadata ? access->metadata->sync_scope : STR("");
}
