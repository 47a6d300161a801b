// Hash maps in an arena, from text or from numbers to a number or a pointer. A zeroed map is
// empty. Text keys are borrowed. There is no iteration, so no output depends on hash order.
#pragma once

#include "base/str.h"

typedef union MapValue {
  uint64_t number;
  void *pointer;
  const void *constant;
} MapValue;

typedef struct Map {
  struct MapEntry *entries;
  uint32_t count, capacity;
} Map;

// The value, or NULL if the key is absent. Valid until the next insertion.
MapValue *map_find(const Map *map, Str key);
void *map_get(const Map *map, Str key); // the pointer stored, or NULL
// The value, which is zero if the key was absent and has now been added.
MapValue *map_slot(Arena *arena, Map *map, Str key);
// Makes room for that many keys in all.
void map_reserve(Arena *arena, Map *map, uint32_t count);

// The same for numbers. One map holds one kind of key.
MapValue *map_find_number(const Map *map, uint64_t key);
MapValue *map_slot_number(Arena *arena, Map *map, uint64_t key);
