// What differs between two versions of a function, whatever their registers and blocks are called.
#pragma once

#include "mir/function.h"

typedef struct DiffLine {
  char mark; // '-', '+', ' ' for context, or '@' for the start of a hunk, whose text is its block
  Str text;  // the new version's registers and blocks have the old one's names
} DiffLine;

// Of the instructions on lines marked '-' and '+'.
typedef struct OpcodeChange {
  Str opcode;
  uint32_t removed, added;
} OpcodeChange;

typedef VEC(OpcodeChange) OpcodeChanges;

typedef struct FunctionDiff {
  VEC(DiffLine) lines; // none if the versions are the same
  OpcodeChanges opcodes;
  uint32_t old_count, new_count; // of instructions
} FunctionDiff;

typedef struct DiffOptions {
  uint32_t context; // unchanged lines around each change
  bool ignores_flags;
} DiffOptions;

// The result is in the arena.
FunctionDiff diff_functions(Arena *arena, const Function *old, const Function *new,
                            DiffOptions options);
void opcode_changes_add(Arena *arena, OpcodeChanges *changes, OpcodeChange more);
// Those whose number changed most come first.
void opcode_changes_sort(OpcodeChanges *changes);
