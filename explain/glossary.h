// What the words of a trace mean: its opcodes, its flags, and the functions that its rules call.
#pragma once

#include "base/json.h"
#include "language/syntax.h"
#include "mir/module.h"

typedef struct Glossary {
  Arena *arena;
  const Module *module;
  const RuleSet *set;
  Map seen;
  VEC(Str) words;
} Glossary;

// The word is borrowed, and need not mean anything.
void glossary_add(Glossary *glossary, Str word);
void glossary_add_words_of(Glossary *glossary, Str text);
// An object, from each word that has a meaning to its {kind, usage, text}.
void glossary_to_json(const Glossary *glossary, Json *json);
