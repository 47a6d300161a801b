// Applies the meanings of a target's instructions (docs/meanings.md), so that the interpreter and
// the provers need to know only the generic opcodes.
#pragma once

#include "meanings/set.h"
#include "mir/function.h"

// A copy of the function in which each instruction that has a meaning is replaced by generic MIR;
// or NULL if there is no such instruction, or if the function is such a copy already. The original
// must outlive the copy, and must have passed verify_function_has_meaning.
//
// Blocks and virtual registers keep their numbers. A register that had only a class gets a type of
// the class's size: a scalar, or the pointer or vector that its def computes. Condition flags are
// new registers of one bit, and reach their physical register only where something else reads it.
// instr_origin gives the instruction that each came from.
//
// A meaning that is at fault is reported, if there are `diags`, and its instruction is left alone.
Function *meanings_expand(const Function *function, Diags *diags);
