// Applies the meanings of a target's instructions (docs/meanings.md), so that the interpreter and
// the provers need to know only the generic opcodes.
#pragma once

#include "meanings/set.h"
#include "mir/function.h"

// A copy of the function in which each instruction that has a meaning, and each call of the
// library, is replaced by generic MIR; or NULL if there is no such instruction, or if the function
// is such a copy already. The original must outlive the copy, and must have passed
// verify_function_has_meaning.
//
// Blocks and virtual registers keep their numbers. A register that had only a class gets a type of
// the class's size: a scalar, or the pointer or vector that its def computes. Condition flags are
// new registers of one bit, and reach their physical register only where something else reads it.
// instr_origin gives the instruction that each came from.
//
// A meaning that is at fault is reported, if there are `diags`, and its instruction is left alone.
Function *meanings_expand(const Function *function, Diags *diags);
// The same, for the version that is to refine `before`, which is expanded already. A tail call does
// not show which registers the function returns, so they are taken to be those that `before` does.
Function *meanings_expand_beside(const Function *function, const Function *before, Diags *diags);
// Stands in for a function's machineFunctionInfo and features.
typedef struct ModeSource {
  bool (*is_enabled)(void *context, Str key);
  void *context;
} ModeSource;
Function *meanings_expand_in_mode(const Function *function, ModeSource mode);

// False, with a diagnostic, if one of the user's meanings is at fault on this function.
bool meanings_check(const Function *function, Diags *diags);
// Whether its opcode or intrinsic has any meaning, which may yet not apply to these operands.
bool meanings_serve(const Function *function, const Instr *instr);
