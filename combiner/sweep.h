// One pass of the combiner over a function: the order of visits, dead-code removal, and the edits
// that rules make. It behaves as LLVM 22's combiner does; docs/combiner.md has the details.
//
// A rule changes the function only through the edits below and combiner/builder.h, since they
// decide what is visited next. The order of the edits matters for that too.
#pragma once

#include "combiner/analysis/remembered.h"
#include "combiner/answers.h"
#include "mir/dominators.h"
#include "mir/target_hooks.h"

typedef struct Sweep Sweep;

typedef enum SweepEvent {
  SWEEP_ERASING_DEAD, // the instruction is dead, and still in its block
  SWEEP_EDITED,       // the instruction has been inserted, changed or erased
  SWEEP_REUSED,       // the builder took this instruction instead of making its like
  SWEEP_HOISTED,      // and then moved it up
  SWEEP_SETTLED,      // a rewrite and its dead-code removal are over; the instruction was its root
} SweepEvent;

// Zeroed options are those of a pre-legalizer combiner at -O2.
typedef struct SweepOptions {
  // Tries rules on `root`, and says whether one fired.
  bool (*visit)(Sweep *sweep, Instr *root, void *context);
  // Called on the first instruction of each block once all visits are over, and may be NULL. What
  // it changes is not visited, and what it leaves dead stays.
  bool (*review)(Sweep *sweep, Instr *first, void *context);
  void (*observe)(Sweep *sweep, SweepEvent event, const Instr *instr, void *context); // or NULL
  void *context;
  const TargetAnswers *answers;
  bool unoptimized;      // -O0: only constants and undef are reused, and known bits stop at depth 2
  bool without_reuse;    // every builder is private
  bool keeps_dead_input; // what is dead to begin with stays
} SweepOptions;

struct Sweep {
  Function *function;
  const TargetHooks *hooks; // of the function's target
  const TargetAnswers *answers;
  SweepOptions options;
  Arena scratch;        // rewound after each visit
  Instr *root;          // the instruction being visited, which may have been erased
  Reg replaced;         // while SWEEP_EDITED tells of its users, in which nothing else has changed
  bool stopped;         // set it to end the sweep after this visit
  const char *declined; // why the last rule in C did not apply
  Remembered
      remembered; // clear it after changing what known bits depend on, other than instructions
  struct SweepState *state;
};

// Whether any rule fired. The function must be in SSA form. One whose instruction selection
// failed is left alone.
bool sweep_function(Function *function, const SweepOptions *options);

// A sweep that visits nothing, for using the analyses or the builder on their own.
void sweep_begin(Sweep *sweep, Function *function, const SweepOptions *options);
void sweep_end(Sweep *sweep);

// These are worked out when first asked for. minsize implies optsize.
const Dominators *sweep_dominators(Sweep *sweep);
bool sweep_optimizes_size(Sweep *sweep);
bool sweep_minimizes_size(Sweep *sweep);

// ---- Edits ----

// Puts a new instruction before `position`, or at the end if that is NULL.
void sweep_insert(Sweep *sweep, Block *block, Instr *position, Instr *instr);
// Its results must have no uses by the end of the rewrite, or another def. After SWEEP_SETTLED, its
// memory and its id may go to a new instruction.
void sweep_erase(Sweep *sweep, Instr *instr);

// Bracket any change in place: of opcode, flags, operands or memory operands.
void sweep_changing(Sweep *sweep, Instr *instr);
void sweep_changed(Sweep *sweep, Instr *instr);
// These two do their own bracketing.
void sweep_set_reg(Sweep *sweep, Instr *instr, uint32_t index, Reg reg);
void sweep_set_flags(Sweep *sweep, Instr *instr, Flags flags);

// Whether both are virtual, of one type, and `to` meets the class or bank of `from`.
bool sweep_can_replace(const Sweep *sweep, Reg from, Reg to);
// Makes the uses of `from` read `to`, narrowing the class or bank of `to`. If their classes or
// banks conflict, it defines `from` by a COPY before its def. Erase that def afterwards.
void sweep_replace_reg(Sweep *sweep, Reg from, Reg to);
// sweep_replace_reg on the instruction's only result, then sweep_erase.
void sweep_replace_instr(Sweep *sweep, Instr *instr, Reg to);

// ---- Uses ----

// One operand reads it, not counting debug instructions.
static inline bool sweep_has_one_use(const Sweep *sweep, Reg reg) {
  return function_use_count(sweep->function, reg) == 1;
}
// Takes steps from a budget for work that could otherwise be quadratic. Real code never spends it.
bool sweep_may_spend(Sweep *sweep, uint32_t steps);
// Ask before walking a register's uses: each of N rewrites could revisit a register with N uses.
bool sweep_may_walk_uses(Sweep *sweep, Reg reg);
// The only instruction that reads it, however often, not counting debug instructions; or NULL.
Instr *sweep_only_user(const Sweep *sweep, Reg reg);
