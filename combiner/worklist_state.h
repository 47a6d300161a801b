// The worklist's private state, which the builder shares. Rules do not include this.
#pragma once

#include "base/map.h"
#include "combiner/cse.h"
#include "combiner/worklist.h"

typedef struct WorklistState {
  Arena arena;
  bool is_visiting; // edits are noted only then
  InstrStack pending;
  InstrStack touched; // created or changed by this rewrite
  Regs lost_uses;     // registers that may have lost a use to it
  VEC(bool) has_lost_use;
  int64_t budget; // see worklist_may_spend
  // Once the function has more ids than `thrift_from`, erased instructions are recycled.
  uint32_t thrift_from;
  Instrs erased; // by this rewrite, which may still read them
  Map spare;     // from a capacity for operands to a list of instructions, linked by `next`
  CseTable cse;
  Dominators dominators;
  bool knows_size_goals, optimizes_size, minimizes_size;
} WorklistState;

// In no block, with room for the operands.
Instr *worklist_new_instr(Worklist *worklist, uint32_t opcode, uint32_t operand_count);

static inline void worklist_report(Worklist *worklist, WorklistEvent event, const Instr *instr) {
  if (worklist->options.observe)
    worklist->options.observe(worklist, event, instr, worklist->options.context);
}
