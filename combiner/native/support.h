// Helpers shared by the rules in C.
#pragma once

#include "combiner/analysis/constants.h"
#include "combiner/builder.h"
#include "combiner/native.h"

#define CROWDED "the value has too many uses to look through"

static inline Instr *operand_def_of(const Instr *instr, uint32_t index) {
  return function_def(instr->block->function, instr_reg(instr, index));
}

// The def of an operand, without looking through copies, if it has that opcode; else NULL.
static inline Instr *operand_made_by(const Instr *instr, uint32_t index, uint32_t opcode) {
  Instr *def = operand_def_of(instr, index);
  return def && def->opcode == opcode ? def : NULL;
}

static inline bool is_one_bit(uint64_t number) { return number && !(number & (number - 1)); }

bool is_plus_or_minus_one(Worklist *worklist, FloatConstant value);

// The instructions that read a register, in the order of its uses, without debug instructions.
// The list is a copy, so they may be edited. Ask worklist_may_walk_uses first.
Instrs users_of(Worklist *worklist, Reg reg);

// Whether the opcode may be built with this as its only type.
static inline bool is_allowed(const Worklist *worklist, Opcode opcode, Type type) {
  return answers_allow(worklist->answers, worklist->function, opcode, &type, 1);
}

// One of the target's own opcodes, or TARGET_NO_OPCODE.
uint32_t opcode_named(const Worklist *worklist, const char *name);
// Whether the triple is of a system that the target tells apart: "darwin", "windows".
bool runs_on(const Function *function, const char *system);

// Builds after `instr` and any phis that follow it, with the debug location of the root.
Builder builder_after(Worklist *worklist, Instr *instr);

// Where a lane lies in memory, in bytes. Whatever the index, that is within the vector.
Reg build_lane_offset(Builder *builder, Reg index, Type vector, Type offset_type);

// Erases the root, whose results have been defined anew, and returns true.
bool finish(Worklist *worklist);
