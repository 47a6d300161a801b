// The guess behind "possible intended match here".
#pragma once

#include "base/str.h"

// The offset of the text near the start of the input that is most like the example, or 0 if none
// is close.
size_t fuzzy_find(Arena *arena, Str input, Str example);

// The Levenshtein distance. `a` must not be empty.
size_t fuzzy_distance(Arena *arena, Str a, Str b);
