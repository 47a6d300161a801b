// One line on each word of MIR that is no opcode, such as a flag.
#pragma once

typedef struct VocabularyEntry {
  const char *word, *summary;
} VocabularyEntry;

// It ends with an entry that has no word.
extern const VocabularyEntry VOCABULARY[];
