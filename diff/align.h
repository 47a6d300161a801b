// Pairs the lines of two listings, in order, preferring those that agree in more.
#pragma once

#include "diff/listing.h"

// For each line of `old`, that of `new` or NO_NUMBER. Paired lines have at least the same opcode.
uint32_t *align_listings(Arena *arena, const Listing *old, const Listing *new);
