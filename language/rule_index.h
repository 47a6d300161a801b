// Parsing all the built-in rules would take several times as long as a small job. So the build
// parses them once (scripts/rule_indexer.c) and keeps what a pass needs to choose among them; a
// form's pattern is then parsed when it first gets past its signatures, and the rest when that
// first matches.
#pragma once

#include "combiner/signature.h"

// One form, on one of its root's opcodes.
typedef struct Opening {
  uint16_t opcode, form;
  FormPlace place;
  Signatures signatures;
} Opening;

typedef VEC(Opening) Openings;

typedef struct RuleIndexEntry {
  uint32_t text_size;
  uint32_t first_opening, opening_count;
} RuleIndexEntry;

// The first is by Rule.number.
extern const RuleIndexEntry built_in_rule_index[];
extern const Opening built_in_openings[];
// Of their text, by Definition.number.
extern const uint32_t built_in_definition_sizes[];

// In the order of the forms. None for a rule in C.
Openings rule_openings(Arena *arena, const Rule *rule);
