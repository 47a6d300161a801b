// Which instructions are trivially dead, and what happens to the debug values that refer to them.
#pragma once

#include "mir/function.h"

// It has no side effect, defines no physical register, and only debug instructions use its results.
bool instr_is_dead(const Instr *instr);

// Before a COPY or G_TRUNC is erased: makes the DBG_VALUEs of its result describe its source.
void salvage_debug_values(Instr *instr);

// Its DESC_* properties, allowing for nofpexcept and for the flags of inline assembly.
uint32_t instr_effects(const Instr *instr);
// For a load or store: it is volatile or more than unordered, or has no memory operand to say.
bool instr_has_ordered_access(const Instr *instr);
