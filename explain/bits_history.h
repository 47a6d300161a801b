// Keeps the known bits in a History up to date. An edit can change those of instructions that it
// does not touch, as far down the uses as the analysis looks up the defs.
#pragma once

#include "explain/history.h"

#define ALWAYS_FOLLOWED UINT32_MAX

typedef struct BitsHistory {
  History *history;
  Instrs edited;           // since the last step; may repeat
  Instrs near, far;        // to be looked at, at this distance from an edit and at the next
  VEC(uint32_t) looked_at; // by Instr.id: the last step at which it was
  Map addresses;           // from a frame index to the Regs that have held its address
  int64_t budget;
  uint32_t followed_until; // the last step whose bits are all recorded, or ALWAYS_FOLLOWED
} BitsHistory;

void bits_history_begin(BitsHistory *bits, History *history, const Function *function);
void bits_history_note(BitsHistory *bits, const Function *function, WorklistEvent event,
                       const Instr *instr);
// Call it after history_commit. It gives up for good rather than take quadratic time.
void bits_history_commit(BitsHistory *bits, Worklist *worklist, uint32_t step);
