// A function as lines of text whose registers and blocks can be renamed. It leaves out what depends
// on the embedded IR's names and numbers, debug information, and most of the header.
#pragma once

#include "mir/function.h"

// A virtual register or a block, where a line names it.
typedef struct Mention {
  uint32_t offset, size; // of its name or number, without `%` or `bb.`
  uint32_t name;         // index in Listing.names
} Mention;

typedef struct ListedName {
  Str text;
  bool is_block;
  uint32_t line; // of its first def, or NO_NUMBER
} ListedName;

// How much of a line a key covers, from most to least.
typedef enum LineKey { KEY_TREE, KEY_OPERANDS, KEY_SHAPE, KEY_OPCODE, KEY_COUNT } LineKey;

typedef struct ListedLine {
  Str text;
  Str opcode; // empty if it is no instruction
  bool is_label;
  VEC(Mention) mentions;
  uint64_t keys[KEY_COUNT]; // hashes, which do not depend on the names
} ListedLine;

typedef struct Listing {
  VEC(ListedLine) lines;
  VEC(ListedName) names;
} Listing;

Listing listing_of(Arena *arena, const Function *function, bool without_flags);
