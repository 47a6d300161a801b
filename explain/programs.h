// Executions, for people.
#pragma once

#include "mir/function.h"
#include "semantics/meaning.h"

// Appends an executed instruction and the values that it gave, after its block's label if it is the
// first. It fits Machine.trace, with a Buf as the context.
void execution_print_step(void *out, const Instr *instr, const Value *defs, uint32_t count);
// The execution of a short program that shows an opcode of memory or control flow, if there is one.
void opcode_print_program(Buf *out, Opcode opcode);
