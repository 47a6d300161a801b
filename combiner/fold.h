// The constant folding that the CSE builder does before it builds an instruction.
#pragma once

#include "combiner/worklist.h"

typedef struct Folded {
  const Int *lanes;   // in the scratch arena
  FloatFormat format; // FLOAT_NONE for integers
} Folded;

// Whether the opcode is one that LLVM's builder folds, and these sources are constants that it
// would fold. A division by zero is never folded.
bool fold_while_building(Worklist *worklist, uint32_t opcode, Type type, const Operand *sources,
                         uint32_t source_count, Folded *folded);
