// What the library's routines compute, by name. routines.def is the table.
#pragma once

#include "mir/opcode.h"
#include "mir/type.h"

enum { MOST_PARAMETERS = 3 };

// The types that differ between ABIs.
typedef struct CTypes {
  Type pointer;              // long and size_t are as wide
  uint32_t long_double_bits; // 0 if it is not known
} CTypes;

// A parameter or a result.
typedef struct CValue {
  Type type; // NO_TYPE for void
  bool is_float;
  bool is_output;    // a pointer is passed, and a result of this type is written there
  bool is_byte_only; // an int of which only the low byte is read
} CValue;

typedef struct Routine {
  Opcode opcode;
  bool is_partial;     // it returns an arbitrary value where the opcode gives poison
  const char *results; // of a comparison, as routines.def writes them
  CValue result, parameters[MOST_PARAMETERS];
  uint32_t parameter_count;
} Routine;

bool routine_exists(Str name);
// False if there is none, or if it needs a type that is not known.
bool routine_find(Str name, CTypes types, Routine *routine);

static inline bool routine_is_memory_function(const Routine *routine) {
  return routine->opcode >= G_MEMCPY && routine->opcode <= G_BZERO;
}
bool routine_has_floats(const Routine *routine);
