// Counts the trees in functions, each with what the combiner's analyses know of its inputs.
#pragma once

#include "base/map.h"
#include "combiner/pass.h"
#include "discover/tree.h"

enum { MOST_REWRITES = 3 };

// What a search gave, cheapest first.
typedef struct Rewrites {
  bool is_searched;
  uint8_t count;
  const Tree *items[MOST_REWRITES];
} Rewrites;

// Cheaper replacements, and those that only a real instruction selector can tell from the tree.
typedef enum Ambition { AMBITION_CHEAPER, AMBITION_LEVEL, AMBITION_COUNT } Ambition;

typedef struct Tally {
  Str bytes;                // of the tree
  const Function *function; // one that has it, for the features of its processor
  uint64_t shape;
  uint32_t number, operations;
  uint32_t count;          // in the code as it now is
  uint32_t unshared_count; // of those whose inner operations have no other users
  struct Tally *parts[TREE_MAX_OPERATIONS + 1]; // the next smaller trees in it; ends with NULL
  Rewrites rewrites[AMBITION_COUNT];
  bool is_tried[AMBITION_COUNT];
} Tally;

typedef struct Sighting {
  Tally *tally;
  bool is_unshared;
} Sighting;

typedef VEC(Sighting) Sightings;
typedef VEC(Tally *) Tallies;

// A zeroed Census is empty.
typedef struct Census {
  Arena arena;
  Tallies tallies;
  Map by_bytes;
} Census;

// Takes back the function's earlier sightings, and counts it as it now is. It must outlive the
// census.
void census_count(Census *census, const Pass *pass, Function *function, Sightings *sightings);

static inline Tree tree_from_bytes(Str bytes) {
  Tree tree = {0};
  memcpy(&tree, bytes.data, bytes.size);
  return tree;
}
