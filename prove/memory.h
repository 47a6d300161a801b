// What loads and stores mean in a proof. All of a rule's touch the same few bytes, so memory is
// just one more input, a vector of bytes. They mean what they do in the interpreter.
#pragma once

#include "prove/path.h"

// A load or store, with its operands evaluated.
typedef struct Access {
  Opcode opcode;
  Term flags;
  Type type;       // in memory
  uint32_t offset; // in bytes
  Value address;
} Access;

// Both or the condition for undefined behaviour into the side's.
Value path_load(Path *path, Side *side, const Access *access, Value bytes, Type result);
// Gives the bytes as they are afterwards.
Value path_store(Path *path, Side *side, const Access *access, Value bytes, Value stored);
