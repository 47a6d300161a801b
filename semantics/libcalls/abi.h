// Where a routine's arguments and result lie, by the target's `libcall-abis` (docs/targets.md).
#pragma once

#include "mir/function.h"
#include "semantics/libcalls/routines.h"

enum { MOST_PARTS = 4 };

// What the rest of a register holds, above a narrower value.
typedef enum Padding { PADDING_ANY, PADDING_SIGN, PADDING_ONES } Padding;

// A register, or else a word of the stack.
typedef struct Part {
  Reg reg;
  uint32_t offset, bits;
} Part;

typedef struct Passing {
  Part parts[MOST_PARTS]; // equally wide, the lowest first
  uint32_t count;
  Padding padding;
  bool is_indirect; // the parts hold its address
} Passing;

typedef struct Layout {
  Routine routine;
  Passing result, parameters[MOST_PARAMETERS];
  uint32_t word_bits;
} Layout;

// `mask` names what the call preserves; a tail call may have none. False unless the callee is a
// routine, and an ABI of the target has that mask and places all the routine's types.
bool abi_lay_out(const Function *function, const Operand *callee, Str mask, Layout *layout);
