// Describes what a match bound its variables to, and the values of its guards.
#pragma once

#include "combiner/match.h"

typedef struct Fact {
  Str subject, value;
} Fact;

typedef VEC(Fact) Facts;

// The value that a variable is bound to.
const char *variable_text(Arena *arena, const Match *match, uint32_t number);
// Each name of the pattern and of the `let`s that is bound, with its value.
Facts bound_names(Arena *arena, const Match *match);
// The values that the guard depends on, such as "C1 is 0, bits(T) is 32"; empty if it has no parts.
Str guard_parts(Arena *arena, Match *match, const Expr *guard);
// Rule text that may span lines, on one.
Str on_one_line(Arena *arena, Str text);
