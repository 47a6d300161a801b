// A rule as GICombineRules.
#pragma once

#include "tablegen/export/variant.h"

typedef struct CombineRule {
  const Rule *rule;
  const char *stem; // of its records and files
  Str text;         // TableGen, in which the last record stands for the whole rule
  Texts records;    // the names of the GICombineRules
  const char *name; // of the last record
  Refusal refusal;
  bool is_unproved;
  bool has_apply_pattern; // which, unlike mirlab, neither folds nor reuses an instruction
} CombineRule;

// `names` has those that other rules have taken.
CombineRule combine_rule_of(const Rule *rule, bool is_idiomatic, Map *names, Arena *arena);
// Appends the lines after the prefix, without the characters that could end a comment.
void write_comment(Buf *out, const char *prefix, Str text);
