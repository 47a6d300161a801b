// Counts how often each text occurs. A zeroed one is empty; the texts are borrowed.
#pragma once

#include "base/map.h"
#include "base/vec.h"

typedef struct TextCount {
  Str text;
  uint32_t count;
} TextCount;

typedef struct TextCounts {
  VEC(TextCount) list;
  Map places;
} TextCounts;

void text_counts_add(Arena *arena, TextCounts *counts, Str text);
// Puts the commonest first. Nothing can be added afterwards.
void text_counts_sort(TextCounts *counts);
