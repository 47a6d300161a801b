// Turns generated functions into what can reach the pass under test: it gives them the target's
// calling convention, and lets the real llc run the passes that come before.
#pragma once

#include "fuzz/campaign/dialect.h"
#include "fuzz/generate/abi.h"
#include "llc/driver.h"

typedef struct Feed {
  const Abi *abi; // or NULL
  Llc earlier;    // its command is NULL if no pass is run
  ReadOptions read;
  Dialect *dialect;
  const _Atomic bool *is_over; // once it is set, no more is run
} Feed;

// Zero at first. The inputs have the names of their sources, which must outlive them.
typedef struct Fed {
  Arena arena;
  Functions inputs;
  Functions declined, fatal, endless; // sources that an earlier pass gave up on, died of or hung on
  Str error;                          // why llc cannot be run, or ""
  Functions clones;
  VEC(ReadText *) outputs;
} Fed;

void feed_functions(const Feed *feed, Functions sources, Fed *fed);
void fed_free(Fed *fed);

// Drops the keys of its header that say nothing of the code.
void function_simplify_header(Function *function);
