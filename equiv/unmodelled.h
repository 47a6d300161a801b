// Differences between two versions that the interpreter does not model. Each function returns one
// as the reason for an undecided verdict, or NULL. For equiv/refine.c.
#pragma once

#include "equiv/refine.h"

// The versions cannot share one Environment, so their runs cannot be compared.
const char *gap_in_surroundings(Arena *arena, const Function *before, const Function *after);

// A global that the interpreter treats as a distinct object, though it may be an alias or null.
const char *gap_in_globals(Arena *arena, const Function *function);

// What may break the new version though all its runs refine the old one's.
const char *gap_in_conventions(Arena *arena, const Function *before, const Function *after);

// The part of that which lies in the register banks alone.
const char *gap_in_banks(const Function *before, const Function *after);

// One version has more library calls than the other, so they may stand for operations.
const char *gap_in_library_calls(Arena *arena, const Function *before, const Function *after);

// Whether poison may fill BEFORE's undef lanes, as part of the exception for packing: AFTER has
// been legalized, or has lowered a shuffle with an undef index, which the IR would call poison.
bool may_fill_undef_lanes(const Function *before, const Function *after);

// Poison may spread only where the new version packs parts together that the old one did not. The
// fragments may be NULL.
const char *gap_in_packing(Arena *arena, const Function *const functions[2],
                           const Fragment *const fragments[2]);
