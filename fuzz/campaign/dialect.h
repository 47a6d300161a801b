// The opcodes and flags that an older external combiner cannot parse, learnt from its errors.
#pragma once

#include "fuzz/judge.h"
#include "reduce/text.h"

// Processes share it.
typedef struct Dialect {
  _Atomic bool lacks_opcode[OPCODE_TARGET_FIRST];
  _Atomic bool lacks_vectors_of[OPCODE_TARGET_FIRST];
  _Atomic Flags lacked_flags;
  _Atomic bool lacks_scalable_vectors;
} Dialect;

// Takes unknown flags off the function. False if it cannot be read even so.
bool dialect_adapt(const Dialect *dialect, Function *function);
// Learns what it can from a refusal, and adapts the functions or leaves them out. Gives whether
// that changed any.
bool dialect_learn(Dialect *dialect, const Fault *fault, Functions *functions);

bool has_scalable_vectors(const Function *function);
