// Describes why a match failed.
#pragma once

#include "combiner/match.h"

// Call it while the match still holds what was bound, from Match.missed.
Str miss_text(Arena *arena, Match *match, const Miss *miss);
// The piece of the rule file that it concerns.
Str miss_rule_text(const Match *match, const Miss *miss);
