// What a sweep keeps to itself and to the builder. Rules do not include this.
#pragma once

#include "base/map.h"
#include "combiner/reuse.h"
#include "combiner/sweep.h"

typedef struct SweepState {
  Arena arena;
  bool is_visiting; // edits are noted only then
  InstrStack worklist;
  InstrStack touched; // created or changed by this rewrite
  Regs lost_uses;     // registers that may have lost a use to it
  VEC(bool) has_lost_use;
  int64_t budget; // see sweep_may_spend
  // Once the function has more ids than `thrift_from`, erased instructions are used again.
  uint32_t thrift_from;
  Instrs erased; // by this rewrite, which may still read them
  Map spare;     // from a capacity for operands to a list of instructions, linked by `next`
  ReuseTable reuse;
  Dominators dominators;
  bool knows_size_goals, optimizes_size, minimizes_size;
} SweepState;

// In no block, with room for the operands.
Instr *sweep_new_instr(Sweep *sweep, uint32_t opcode, uint32_t operand_count);

static inline void sweep_report(Sweep *sweep, SweepEvent event, const Instr *instr) {
  if (sweep->options.observe)
    sweep->options.observe(sweep, event, instr, sweep->options.context);
}
