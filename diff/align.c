// A small range is aligned exactly. A large one is first cut at lines whose key is as common on one
// side as on the other, as patience diff does, so the time stays near linear.
#include "diff/align.h"

enum { MOST_CELLS = 1 << 16 };

typedef struct Aligner {
  Arena scratch;
  const ListedLine *old, *new;
  uint32_t *partners;
} Aligner;

// The lines from `old` and `new` up to their ends.
typedef struct Range {
  uint32_t old, old_end, new, new_end;
} Range;

static bool agree(const Aligner *a, uint32_t old, uint32_t new, LineKey key) {
  return a->old[old].keys[key] == a->new[new].keys[key];
}

// Lines that can come out equal are worth more than any number of details.
static uint32_t score(const Aligner *a, uint32_t old, uint32_t new) {
  static const uint32_t SCORES[KEY_COUNT] = {16, 14, 8, 2};
  for (LineKey key = 0; key < KEY_COUNT; key++)
    if (agree(a, old, new, key))
      return SCORES[key];
  return 0;
}

static void align_exactly(Aligner *a, Range r) {
  uint32_t rows = r.old_end - r.old, columns = r.new_end - r.new, width = columns + 1;
  uint32_t *best = arena_array(&a->scratch, uint32_t, (size_t)(rows + 1) * width); // of the rest
  for (uint32_t i = rows; i--;) {
    for (uint32_t k = columns; k--;) {
      uint32_t *cell = &best[(size_t)i * width + k];
      *cell = MAX(MAX(cell[1], cell[width]), cell[width + 1] + score(a, r.old + i, r.new + k));
    }
  }
  for (uint32_t i = 0, k = 0; i < rows && k < columns;) {
    const uint32_t *cell = &best[(size_t)i * width + k];
    uint32_t gain = score(a, r.old + i, r.new + k);
    if (gain && *cell == cell[width + 1] + gain)
      a->partners[r.old + i++] = r.new + k++;
    else if (*cell == cell[width])
      i++;
    else
      k++;
  }
}

typedef struct Anchor {
  uint32_t old, new;
  uint32_t previous; // in the longest rising chain that ends here, or NO_NUMBER
} Anchor;

typedef VEC(Anchor) Anchors;

typedef struct Occurrences {
  VEC(uint32_t) new;
  uint32_t old_count, taken;
} Occurrences;

static Occurrences *occurrences_of(Aligner *a, Map *map, uint64_t key) {
  MapValue *slot = map_slot_number(&a->scratch, map, key);
  if (!slot->pointer)
    slot->pointer = arena_new(&a->scratch, Occurrences);
  return slot->pointer;
}

static Anchors find_anchors(Aligner *a, Range r, LineKey key) {
  Map map = {0};
  for (uint32_t i = r.old; i < r.old_end; i++)
    occurrences_of(a, &map, a->old[i].keys[key])->old_count++;
  for (uint32_t k = r.new; k < r.new_end; k++) {
    Occurrences *found = occurrences_of(a, &map, a->new[k].keys[key]);
    vec_push(&a->scratch, &found->new, k);
  }
  Anchors anchors = {0};
  for (uint32_t i = r.old; i < r.old_end; i++) {
    Occurrences *found = occurrences_of(a, &map, a->old[i].keys[key]);
    if (found->old_count == found->new.count)
      vec_push(&a->scratch, &anchors, (Anchor){i, found->new.items[found->taken++], NO_NUMBER});
  }
  return anchors;
}

// The last anchor of the longest chain that rises on both sides, or NO_NUMBER.
static uint32_t chain_anchors(Aligner *a, Anchors *anchors) {
  VEC(uint32_t) ends = {0}; // by length, the chain that ends lowest
  for (uint32_t i = 0; i < anchors->count; i++) {
    uint32_t low = 0;
    for (uint32_t high = ends.count; low < high;) {
      uint32_t middle = (low + high) / 2;
      if (anchors->items[ends.items[middle]].new < anchors->items[i].new)
        low = middle + 1;
      else
        high = middle;
    }
    anchors->items[i].previous = low ? ends.items[low - 1] : NO_NUMBER;
    vec_resize(&a->scratch, &ends, MAX(ends.count, low + 1));
    ends.items[low] = i;
  }
  return ends.count ? vec_last(&ends) : NO_NUMBER;
}

static void align(Aligner *a, Range r, LineKey key) {
  while (r.old < r.old_end && r.new < r.new_end &&agree(a, r.old, r.new, KEY_TREE))
    a->partners[r.old++] = r.new ++;
  while (r.old < r.old_end && r.new < r.new_end &&agree(a, r.old_end - 1, r.new_end - 1, KEY_TREE))
    a->partners[--r.old_end] = --r.new_end;
  uint64_t cells = (uint64_t)(r.old_end - r.old) * (r.new_end - r.new);
  if (!cells)
    return;
  ArenaMark mark = arena_mark(&a->scratch);
  if (cells <= MOST_CELLS) {
    align_exactly(a, r);
  } else if (key == KEY_COUNT) {
    uint32_t old = (r.old + r.old_end) / 2, new = (r.new + r.new_end) / 2;
    align(a, (Range){r.old, old, r.new, new}, key);
    align(a, (Range){old, r.old_end, new, r.new_end}, key);
  } else {
    Anchors anchors = find_anchors(a, r, key);
    for (uint32_t i = chain_anchors(a, &anchors); i != NO_NUMBER; i = anchors.items[i].previous) {
      Anchor anchor = anchors.items[i];
      align(a, (Range){anchor.old + 1, r.old_end, anchor.new + 1, r.new_end}, key + 1);
      a->partners[anchor.old] = anchor.new;
      r.old_end = anchor.old;
      r.new_end = anchor.new;
    }
    align(a, r, key + 1);
  }
  arena_rewind(&a->scratch, mark);
}

uint32_t *align_listings(Arena *arena, const Listing *old, const Listing *new) {
  Aligner a = {.old = old->lines.items,
               .new = new->lines.items,
               .partners = arena_array(arena, uint32_t, old->lines.count)};
  for (uint32_t i = 0; i < old->lines.count; i++)
    a.partners[i] = NO_NUMBER;
  align(&a, (Range){0, old->lines.count, 0, new->lines.count}, KEY_TREE);
  arena_free(&a.scratch);
  return a.partners;
}
