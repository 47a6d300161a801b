// What executing a pattern (denote_pattern.c) and a plan (denote_plan.c) have in common.
#pragma once

#include "prove/memory.h"

typedef VEC(Value) Values;

// An instruction or a step, with its operands evaluated.
typedef struct Application {
  Opcode opcode;
  uint32_t immediates; // a bit for each operand that is no register
  Intrinsic intrinsic;
  Term flags;
  Values results, operands;
  Type types[OPCODE_MAX_TYPES];
  uint64_t inputs; // see Side
  Access access;   // the type and the offset of a load or store
} Application;

// ---- denote.c ----

// If the instruction is ill-formed for sure, its results are zero.
bool path_apply(Path *path, Application *application, Side *side, Term *ill_formed);
bool type_index_is_truth(Opcode opcode, uint32_t type_index);
// A target gives a wide condition no meaning unless it is zero or its value for true.
Term path_is_truth_value(Path *path, Value value, uint32_t index);
void path_note_wide_conditions(Path *path, const Application *application);
// An operand that is no register.
Value value_of_content(Domain *d, SlotKind slot, Term term);
Value mask_new(Domain *d, uint32_t count);
Lane mask_lane(Domain *d, Term number);

// ---- denote_pattern.c ----

Side side_new(const Path *path, uint32_t count);
// Of a matched register, whose line is executed if this side has not needed it yet.
Value side_value(Path *path, Side *side, Reg reg);
// Each use of an undef may see another value.
Value side_use(Path *path, Side *side, uint32_t index, uint64_t *inputs);
Value side_use_register(Path *path, Side *side, Reg reg, uint64_t *inputs);
