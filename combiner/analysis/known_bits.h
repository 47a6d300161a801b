// Known bits of a register, exactly as precise as LLVM 22's analysis, since knowing more would
// change the output. Where LLVM's is unsound, this is more conservative.
//
// For a vector the answers hold of every lane. They say nothing of a value that is poison.
// The search stops at depth 6, or 2 when unoptimized. Wide results live in the scratch arena.
#pragma once

#include "combiner/analysis/bits.h"
#include "combiner/worklist.h"

// The register must have a type.
KnownBits known_bits(Worklist *worklist, Reg reg);
// How many leading bits are known to equal the sign bit, itself included: at least 1.
uint32_t known_sign_bits(Worklist *worklist, Reg reg);
