// Proves that one function refines another by induction over paired blocks, with no bound on loops.
// docs/architecture.md describes the method. It never refutes: where a step of the proof fails, it
// notes a Mismatch, assumes the step and goes on.
#pragma once

#include "equiv/refine.h"

typedef struct OperandValue {
  Reg reg; // of BEFORE
  uint64_t bits;
} OperandValue;

typedef struct Mismatch {
  const Block *block;          // BEFORE's, in which the step failed
  const Instr *before, *after; // where they first differ; either may be NULL
  Failure failure;
  const char *what;          // "a stored value differs"
  const char *values;        // "%1 = 0x5, %2 = 0x0", on which they differ; or NULL
  VEC(OperandValue) witness; // some of those
  uint64_t fill;             // what AFTER's operands have there above BEFORE's bits
  bool is_widened;           // AFTER's result has more bits
  bool ran_out;              // the solver could not tell
} Mismatch;

typedef VEC(Mismatch) Mismatches;

typedef struct Induction {
  bool is_proved;
  bool needs_packing;    // see Effort.counts_packing
  Mismatches mismatches; // in the order of execution
  const char *obstacle;  // why it could not follow the code at all; or NULL
} Induction;

// Both have passed gap_in_surroundings and gap_in_globals. The result is in the arena.
Induction induction_prove(Arena *arena, const Function *before, const Function *after,
                          Effort effort);
