// The dynamic stack: what moves the stack pointer, and the memory that this allocates.
#pragma once

#include "semantics/interpreter/interpreter.h"

enum { DEEPEST_STACK = 1 << 24 }; // in bytes; no counterexample allocates more

// A call, a return or the marker of a call frame, which name the stack pointer but do not lose it.
bool instr_keeps_stack_pointer(const Target *target, const Instr *instr);
// Any other instruction that writes it.
bool instr_sets_stack_pointer(const Target *target, const Instr *instr);
// Whether either version has such an instruction.
bool stack_is_dynamic(Environment *w);
// G_DYN_STACKALLOC, G_STACKSAVE and G_STACKRESTORE. False if they are opaque on the target.
bool stack_execute(Interpreter *m, const Instr *instr);
// Lets an opaque instruction read and write the stack pointer, if it does so.
void stack_execute_opaque(Interpreter *m, InterpreterCall *call);
// The marker at either end of a call frame.
void stack_execute_frame(Interpreter *m, const Instr *instr);
// The instruction has just written the stack pointer.
void stack_note_move(Interpreter *m, const Instr *instr);
// The last Allocation before that call to hold the address, or NULL.
Allocation *allocation_at(const Environment *w, Term address, uint64_t call);
