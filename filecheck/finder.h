// Finds literal text in the input. Once the input has been scanned many times over, as by a long
// CHECK-DAG group, it is indexed by its four-byte pieces, and a search no longer scans.
#pragma once

#include "filecheck/program.h"

// Set `arena` and `text`, and zero the rest.
typedef struct Finder {
  Arena *arena;
  Str text;
  uint64_t scanned;
  unsigned hash_bits;      // 0 until there is an index
  uint32_t *bucket_starts; // into `positions`
  uint32_t *positions;     // rising within each bucket
} Finder;

typedef struct Needle {
  Str text;
  uint64_t cost; // of several needles, the one with the least is the quickest to look for
  bool indexed;
  size_t piece_offset; // where its rarest piece is
  uint32_t bucket;
} Needle;

#define NOT_FOUND SIZE_MAX

// str_find for a needle that is not empty, and is probably a few bytes away.
const char *find_nearby(Str text, Str needle);

// The text must not be empty.
Needle finder_prepare(const Finder *finder, Str text);
// The offset of the first occurrence that lies within the range, or NOT_FOUND.
size_t finder_find(Finder *finder, const Needle *needle, Span range);
