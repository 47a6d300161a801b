// Cuts a function into its instructions, so that one run of llc shows which of them it mishandles.
#pragma once

#include "fuzz/generate/material.h"

typedef struct Part {
  Function *function; // closed and admitted; the caller frees it
  uint32_t whole;     // the place of the part that this one is a simpler form of, or its own
} Part;

typedef VEC(Part) Parts;

// For each type a function that only returns it, and for each instruction a function of it alone.
// Before each come its simpler forms: without constants, flags, lanes or odd widths.
Parts function_parts(const Material *material, const Function *function, Arena *arena);
