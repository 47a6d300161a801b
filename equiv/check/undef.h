// A region's inputs are taken not to be undef, but the function around it may show that they are.
#pragma once

#include "equiv/check/region.h"

// Zeroed, it knows nothing yet.
typedef struct UndefCache {
  bool *holds_undef; // by virtual register, of those that the function had when it was first asked
  uint32_t count;
  Map newer; // the same for the others
} UndefCache;

// Whether the new code reads such an input in more than one way, or at all where the old code froze
// something, so that a proof does not hold.
// The cache lives in `lasting`.
bool undef_spoils_proof(UndefCache *cache, Arena *lasting, const RewriteRegion *region,
                        Arena *arena);
