// Writes the generic instructions that take the place of a library call.
#pragma once

#include "semantics/libcalls/abi.h"

typedef struct Splicer {
  Function *function;
  Instr *position; // they go before it, and take its place in the source
} Splicer;

Instr *splice_instr(Splicer *s, Opcode opcode, const Operand *operands, uint32_t count);
// An instruction with one result, which it gives. The uses are registers.
Reg splice_value(Splicer *s, Opcode opcode, Type type, const Reg *uses, uint32_t count);
#define SPLICE(s, opcode, type, ...)                                                               \
  splice_value(s, opcode, type, (Reg[]){__VA_ARGS__}, COUNT_OF(((Reg[]){__VA_ARGS__})))
Reg splice_undef(Splicer *s, Type type);
Reg splice_constant(Splicer *s, Type type, int64_t value);
void splice_access(Splicer *s, Instr *instr, unsigned flags, Type type, uint64_t alignment);

// The bits of a virtual register, which may have only a class.
uint32_t splice_bits_of(const Splicer *s, Reg reg);
// The value as another type. What it gains is padding; what it loses must be, or it is poison.
Reg splice_resized(Splicer *s, Reg value, Type type, Padding padding);
// `bits` of the value, from bit `low`.
Reg splice_field(Splicer *s, Reg value, uint32_t low, uint32_t bits);
