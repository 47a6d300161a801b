// The names of LLVM 22's rules by their numbers, which a release build of llc does not know.
#pragma once

#include "combiner/pass.h"

// From the pass's .pass file; or, for a combiner that mirlab does not rebuild, from its .names file
// (docs/targets.md). Empty if it has neither.
Names rule_names_of_pass(Str pass, Arena *arena);
