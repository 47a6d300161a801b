#include "base/text_counts.h"

void text_counts_add(Arena *arena, TextCounts *counts, Str text) {
  MapValue *place = map_slot(arena, &counts->places, text);
  if (!place->number) {
    vec_push(arena, &counts->list, (TextCount){text, 0});
    place->number = counts->list.count;
  }
  counts->list.items[place->number - 1].count++;
}

static int commoner_first(const void *left, const void *right) {
  const TextCount *a = left, *b = right;
  return a->count == b->count ? str_compare(a->text, b->text) : COMPARE(b->count, a->count);
}

void text_counts_sort(TextCounts *counts) { vec_sort(&counts->list, commoner_first); }
