// Looks for replacements of a tree, with up to two operations, by trying them all on a few inputs.
#pragma once

#include "discover/collect.h"
#include "discover/legality.h"

// The results go to `arena`, and depend on the tally alone.
Rewrites search_rewrites(const Tally *tally, Ambition ambition, const Buildable *buildable,
                         Arena *arena, Arena *scratch);
