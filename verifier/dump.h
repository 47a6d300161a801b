// Machine code as LLVM's debug output shows it. Nothing need be valid.
#pragma once

#include "mir/function.h"

// From "# Machine code for function" to "# End machine code", without the frame and the tables.
void dump_function(Buf *out, const Function *function);
void dump_operand(Buf *out, const Instr *instr, uint32_t index, Type type);
