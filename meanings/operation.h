// A target's generic opcode or intrinsic on terms, as semantics/opcodes/meaning.h has the others.
// For proofs of rules, whose instructions are in no function.
#pragma once

#include "meanings/expand.h"
#include "semantics/opcodes/meaning.h"

typedef struct TargetOperation {
  const MeaningSet *set; // the user's
  const Target *target;
  Operation operation;
  uint32_t immediates; // a bit for each operand that is no register
  Intrinsic intrinsic; // of a G_INTRINSIC; it is not among the operands
  ModeSource mode;
} TargetOperation;

Str meanings_name(const TargetOperation *instr);

// A bit for each operand that is an immediate, or that a meaning takes as a constant.
uint32_t meanings_constant_operands(const TargetOperation *instr);
// Those operands must be constant terms. False if no meaning applies to them and to these types.
// With no `undefined` that is all that it finds out.
bool meanings_apply(Domain *d, const TargetOperation *instr, Term *undefined);
// Which of at most OPCODE_MAX_TYPES types an operand has, counting the results. The built-in
// meaning's names for types count before LLVM's type indices, which give G_UMULL's result the type
// of its operands.
uint32_t meanings_type_index(const TargetOperation *instr, uint32_t operand);
