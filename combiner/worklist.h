// The combiner's worklist: the order in which instructions are visited, dead-code elimination, and
// the edits that rules make. It behaves like LLVM 22's; docs/combiner.md has the details.
//
// A rule changes the function only through the edits below and combiner/builder.h, since they
// decide what is visited next. The order of the edits matters for that too.
#pragma once

#include "combiner/analysis/known_bits_cache.h"
#include "combiner/answers.h"
#include "mir/dominators.h"
#include "mir/target_hooks.h"

typedef struct Worklist Worklist;

typedef enum WorklistEvent {
  WORKLIST_ERASING_DEAD, // the instruction is dead, and still in its block
  WORKLIST_EDITED,       // the instruction has been inserted, changed or erased
  WORKLIST_REUSED,       // CSE found this instruction, so the builder made no new one
  WORKLIST_HOISTED,      // and then moved it up
  WORKLIST_REALIGNED,    // the stack object of this G_FRAME_INDEX has a greater alignment
  WORKLIST_SETTLED, // a rewrite and its dead-code removal are over; the instruction was its root
} WorklistEvent;

// Zeroed options are those of a pre-legalizer combiner at -O2.
typedef struct WorklistOptions {
  // Tries rules on `root`, and says whether one fired.
  bool (*visit)(Worklist *worklist, Instr *root, void *context);
  // Called on the first instruction of each block once all visits are over, and may be NULL. What
  // it changes is not visited, and what it leaves dead stays.
  bool (*review)(Worklist *worklist, Instr *first, void *context);
  void (*observe)(Worklist *worklist, WorklistEvent event, const Instr *instr,
                  void *context); // or NULL
  void *context;
  const TargetAnswers *answers;
  bool unoptimized;      // -O0: only constants and undef are CSEd, and known bits stop at depth 2
  bool without_cse;      // no builder does CSE
  bool keeps_dead_input; // instructions that are dead in the input are not erased
  bool is_basic;         // only new and changed instructions are revisited, and dead ones stay
  bool repeats;          // until a sweep changes nothing
} WorklistOptions;

struct Worklist {
  Function *function;
  const TargetHooks *hooks; // of the function's target
  const TargetAnswers *answers;
  WorklistOptions options;
  Arena scratch; // rewound after each visit
  Instr *root;   // the instruction being visited, which may have been erased
  Reg replaced;  // while WORKLIST_EDITED tells of its users, in which nothing else has changed
  bool stopped;  // set it to end the pass after this visit
  const char *declined;            // why the last rule in C did not apply
  KnownBitsCache known_bits_cache; // clear it after changing what known bits depend on, other than
                                   // instructions
  struct WorklistState *state;
};

// Whether any rule fired. The function must be in SSA form. One whose instruction selection
// failed is left alone.
bool worklist_function(Function *function, const WorklistOptions *options);

// A worklist that visits nothing, for using the analyses or the builder on their own.
void worklist_begin(Worklist *worklist, Function *function, const WorklistOptions *options);
void worklist_end(Worklist *worklist);

// These are worked out when first asked for. minsize implies optsize.
const Dominators *worklist_dominators(Worklist *worklist);
bool worklist_optimizes_size(Worklist *worklist);
bool worklist_minimizes_size(Worklist *worklist);

// ---- Edits ----

// Puts a new instruction before `position`, or at the end if that is NULL.
void worklist_insert(Worklist *worklist, Block *block, Instr *position, Instr *instr);
// Its results must have no uses by the end of the rewrite, or another def. After WORKLIST_SETTLED,
// its memory and its id may go to a new instruction.
void worklist_erase(Worklist *worklist, Instr *instr);

// Bracket any change in place: of opcode, flags, operands or memory operands.
void worklist_changing(Worklist *worklist, Instr *instr);
void worklist_changed(Worklist *worklist, Instr *instr);
// These two do their own bracketing.
void worklist_set_reg(Worklist *worklist, Instr *instr, uint32_t index, Reg reg);
void worklist_set_flags(Worklist *worklist, Instr *instr, Flags flags);
// Call it after raising the alignment of the object that this G_FRAME_INDEX names.
void worklist_realigned(Worklist *worklist, const Instr *frame_index);

// Whether both are virtual, of one type, and `to` meets the class or bank of `from`.
bool worklist_can_replace(const Worklist *worklist, Reg from, Reg to);
// Makes the uses of `from` read `to`, narrowing the class or bank of `to`. If their classes or
// banks conflict, it defines `from` by a COPY before its def. Erase that def afterwards.
void worklist_replace_reg(Worklist *worklist, Reg from, Reg to);
// worklist_replace_reg on the instruction's only result, then worklist_erase.
void worklist_replace_instr(Worklist *worklist, Instr *instr, Reg to);

// ---- Uses ----

// One operand reads it, not counting debug instructions.
static inline bool worklist_has_one_use(const Worklist *worklist, Reg reg) {
  return function_use_count(worklist->function, reg) == 1;
}
// Takes steps from a budget for work that could otherwise be quadratic. Real code never spends it.
bool worklist_may_spend(Worklist *worklist, uint32_t steps);
// Ask before walking a register's uses: each of N rewrites could revisit a register with N uses.
bool worklist_may_walk_uses(Worklist *worklist, Reg reg);
// The only instruction that reads it, however often, not counting debug instructions; or NULL.
Instr *worklist_only_user(const Worklist *worklist, Reg reg);
