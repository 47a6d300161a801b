// Extracts the region that one rewrite affects from both versions of a function, for check.c.
#pragma once

#include "equiv/check/journal.h"
#include "equiv/refine.h"

typedef struct RewriteRegion {
  // False if the rewrite changed a phi or what several blocks do to memory, or did more to a branch
  // than invert it. The rest is then not set.
  bool is_straight;
  Fragment before, after;
  Regs inputs;     // registers that are read but not defined, in `before`
  bool is_shallow; // a deep region would define some of them
  // An input is a load that could not be ordered among the region's stores, or a result is in
  // another block than the root, and so may be right only on the path to it.
  bool hides_context;
} RewriteRegion;

// `root` is the id of where the rule fired, which the journal has as edited. The journal's `before`
// may be given unused registers. A deep region has all that feeds it, not a few steps of it.
RewriteRegion region_of_rewrite(const Journal *journal, uint32_t root, bool is_deep, Arena *arena);
