// What may be erased for want of a use, and what becomes of the debug values that named it.
#pragma once

#include "mir/function.h"

// It has no side effect, defines no physical register, and only debug instructions use its results.
bool instr_is_dead(const Instr *instr);

// Before a COPY or G_TRUNC is erased: makes the DBG_VALUEs of its result describe its source.
void salvage_debug_values(Instr *instr);
