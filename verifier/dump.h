// Machine code as LLVM's debug output shows it, which differs from MIR: every register has its
// class or bank, every tie is shown, and a register mask is spelled out. Nothing need be valid.
#pragma once

#include "mir/function.h"

// From "# Machine code for function" to "# End machine code", without the frame and the tables.
void dump_function(Buf *out, const Function *function);
// These print no newline. The instruction must be in a block.
void dump_instr(Buf *out, const Instr *instr);
void dump_operand(Buf *out, const Instr *instr, uint32_t index, Type type);
