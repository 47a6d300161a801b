// Replaces calls of the library's routines by generic instructions that do the same, so that an
// operation and its library call have one meaning. docs/semantics.md says which calls.
#pragma once

#include "mir/function.h"

// False if libcalls_expand would leave the instruction alone.
bool libcalls_may_expand(const Instr *instr);
// Edits a copy that meanings_expand has made, and gives whether it changed it.
//
// A tail call becomes the operation and a return. That reads the registers that a return of `model`
// reads, if it is not NULL, or else the routine's result. Registers are numbered alike either way.
bool libcalls_expand(Function *function, const Function *model);
