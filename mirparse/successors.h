// The successors and probabilities that a block has if its text does not list them. The parser
// supplies these, and the printer may leave them out.
#pragma once

#include "mir/cfg.h"

// Appends the blocks that its instructions name, each once, and then the next block if it can fall
// through. `marks` has an entry for each block number; it is zero before and after.
void guess_successors(const Block *block, Arena *arena, bool *marks, Blocks *guessed);
