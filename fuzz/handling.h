// Names and ranks a failure of a pass that has no rules, such as the legalizer or the selector.
//
// LLVM's release builds do not say what they did, so the way in which an opcode was handled is read
// off the output. The function should be reduced: all that is in it is taken to matter.
#pragma once

#include "llc/fault.h"
#include "mir/function.h"

// Whether programs commonly have it: its width and its lane count are powers of two.
bool type_is_ordinary(Type type);
bool function_has_odd_types(const Function *function);

bool instr_is_ordered_access(const Instr *instr); // volatile or atomic
// The instructions that the function is about. Casts, addresses and phis count only where there is
// nothing else, since most of them only bring values in and out.
Instrs telling_instrs(const Function *function, Arena *arena);
// The same; but before the legalizer a wrong value that needs undef is blamed on the undef, which
// nearly every lowering reads twice.
Instrs blamed_instrs(const Function *function, const Fault *fault, Arena *arena);

// "G_BSWAP-lowered", "G_ADD-widened-poison", "G_FCMP-G_BRCOND-as-FCMPS-B". `after` may be NULL.
Str handling_name(const Function *before, const Function *after, const Fault *fault, Arena *arena);

// From 1, for a wrong value at ordinary types, to LAST_RANK. docs/fuzzing.md has the table.
enum { LAST_RANK = 6 };
uint32_t fault_rank(const Function *function, const Fault *fault);
bool fault_is_wrong_value(const Fault *fault);
// Whether the function has an undef, or the counterexample a poison input.
bool fault_needs_undef(const Function *function, const Fault *fault);
