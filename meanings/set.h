// The meanings of a target's own instructions, as read from meaning files (docs/meanings.md).
// meanings/expand.h applies them. Once read, a set is constant and may be shared by threads.
#pragma once

#include "base/diag.h"
#include "mir/target.h"

// The users' files, for any number of targets. NULL is the empty set. The built-in meanings stand
// behind every set, and are read when a target first needs them.
typedef struct MeaningSet MeaningSet;

// Adds a file, whose meanings are tried before those read earlier. `description` is a user's, which
// the file may name as its target, or NULL. The source must outlive the set. False after reporting
// the first error.
bool meanings_read(Arena *arena, const MeaningSet **set, const Source *source,
                   const Target *description, Diags *diags);

// One meaning of one opcode or intrinsic.
typedef struct MeaningEntry {
  Str name; // "ADDWrr", "llvm.aarch64.neon.abs"
  Str text; // the whole item, which may serve other names too
  const Source *source;
  const struct MeaningForm *form;
  const uint16_t *rows;            // of each of its `for` lines
  const struct MeaningEntry *next; // the one to try if this does not match
} MeaningEntry;

typedef VEC(Str) MeaningNames;

// The first to try for the name of an opcode or intrinsic, or NULL.
const MeaningEntry *meanings_find(const MeaningSet *set, const Target *target, Str name);
// Every name that has a meaning, once each. To execute one on many inputs, read a function that
// holds it, call meanings_expand once, and run the interpreter on the copy for each input.
MeaningNames meanings_list(Arena *arena, const MeaningSet *set, const Target *target);

typedef struct MeaningText {
  const Source *source;
  Str text;
} MeaningText;

typedef VEC(MeaningText) MeaningTexts;

// What the names of its `for` lines stand for: "OP = ADD, T = s32".
Str meaning_cells(Arena *arena, const MeaningEntry *entry);
// Adds the definitions that it uses, directly or not, unless they are there.
void meaning_list_definitions(Arena *arena, const MeaningEntry *entry, MeaningTexts *texts);
