// The words of MIR that are no opcodes, such as flags, GlobalISel's basic terms, and the commonest
// words of rules.
#pragma once

#include "base/str.h"

typedef struct VocabularyEntry {
  const char *word, *summary;
  const char *details, *related; // may be NULL; the latter names other entries of `explain`
} VocabularyEntry;

// It ends with an entry that has no word.
extern const VocabularyEntry VOCABULARY[];

// Case does not matter, and a space or '_' may stand for '-'. A type finds LLT. NULL if there is
// none.
const VocabularyEntry *vocabulary_find(Str word);
