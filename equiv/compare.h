// Compares the observable behaviour of two runs: results, calls and memory. Private to equiv/.
#pragma once

#include "semantics/interpreter/interpreter.h"

enum { FLAGS_WITHOUT_PROMISE = FLAGS_NEUTRAL & ~(FLAG_NOFPEXCEPT | FLAG_NOCONVERGENT) };

typedef enum SightKind {
  SIGHT_REGISTER,
  SIGHT_CALL_COUNT,
  SIGHT_CALLEE,
  SIGHT_ARGUMENT,
  SIGHT_MEMORY,
} SightKind;

// One observable (a register, argument or byte) in which AFTER must refine BEFORE.
typedef struct Sight {
  SightKind kind;
  uint32_t index;                                  // the register, or the number of the argument
  const InterpreterCall *before_call, *after_call; // for memory, NULL at the end of the function
  Term address;
  Value before, after;
  uint32_t first_pair, end_pair; // in the claim
} Sight;

// Value pairs that only a proof compares. If they differ it is undecided, for the reason given.
typedef struct Caution {
  uint32_t first_pair, end_pair;
  const char *reason;
} Caution;

typedef struct Comparison {
  Domain *d;
  Interpreter *before, *after;
  Claim claim;
  bool keeps_sights;
  Term returned; // calls after more than so many others are left out; if it has a width
  VEC(Sight) sights;
  VEC(Caution) cautions;
  bool is_too_large;
} Comparison;

// Both interpreters have stopped: at their ends, or at undefined behaviour.
Comparison compare_runs(Interpreter *before, Interpreter *after, bool keeps_sights);
// Compares only the calls that come after at most `returned` others, and assumes nothing.
Comparison compare_first_calls(Interpreter *before, Interpreter *after, Term returned);
// For runs whose Driver compares memory: one call; and the registers and the way that they return.
Comparison compare_one_call(Interpreter *before, Interpreter *after, const InterpreterCall *old,
                            const InterpreterCall *new);
Comparison compare_endings(Interpreter *before, Interpreter *after);
// The condition that the layout is possible, and both runs were followed to their ends.
Term compare_assumptions(const Interpreter *before, const Interpreter *after);
// claim_fails, for some of the pairs alone.
Term compare_fails_in(const Comparison *c, uint32_t first_pair, uint32_t end_pair, Failure failure);
// Also compares a virtual register of each.
void compare_registers(Comparison *c, Reg before, Reg after);

typedef enum Callees { CALLEES_SAME, CALLEES_RESPELT, CALLEES_DIFFER } Callees;

// Whether two finished single paths made the same calls, whatever the arguments.
Callees compare_callees(const Interpreter *before, const Interpreter *after);

// Whether the functions are the same but for the names of registers and blocks.
bool compare_same_code(Arena *arena, const Function *before, const Function *after);
