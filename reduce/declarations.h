// Turns functions of LLVM IR into declarations. For a definition that has no MIR, llc makes up a
// function without blocks, on which its passes crash.
#pragma once

#include "mir/ir.h"

// The module's text, in which only the functions that `kept` has, by their names without quotes,
// and those without a name are still defined.
Str ir_defining_only(Arena *arena, const IrModule *ir, const Map *kept);
