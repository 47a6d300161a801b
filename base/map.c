#include "base/map.h"

typedef struct MapEntry {
  const char *text; // NULL for a number
  uint64_t key;     // the number, or the size of the text
  uint32_t hash;    // 0 for an empty entry
  MapValue value;
} MapEntry;

enum { FIRST_CAPACITY = 16 };

static uint32_t nonzero_hash(uint64_t hash) { return (uint32_t)hash | 1U << 31; }

static MapEntry text_entry(Str key) {
  return (MapEntry){key.size ? key.data : NULL, key.size, nonzero_hash(str_hash(key)), {0}};
}

static MapEntry number_entry(uint64_t key) {
  return (MapEntry){NULL, key, nonzero_hash(hash_combine(0, key)), {0}};
}

static MapEntry *probe(const Map *map, const MapEntry *wanted) {
  for (uint32_t i = wanted->hash;; i++) {
    MapEntry *entry = &map->entries[i & (map->capacity - 1)];
    if (!entry->hash || (entry->hash == wanted->hash && entry->key == wanted->key &&
                         (!wanted->text || memcmp(entry->text, wanted->text, wanted->key) == 0)))
      return entry;
  }
}

static bool has_room(const Map *map, uint32_t count) {
  return count <= map->capacity - map->capacity / 4;
}

void map_reserve(Arena *arena, Map *map, uint32_t count) {
  Map old = *map;
  if (has_room(map, count))
    return;
  while (!has_room(map, count))
    map->capacity = MAX(map->capacity * 2, (uint32_t)FIRST_CAPACITY);
  map->entries = arena_array(arena, MapEntry, map->capacity);
  for (uint32_t i = 0; i < old.capacity; i++)
    if (old.entries[i].hash)
      *probe(map, &old.entries[i]) = old.entries[i];
}

static MapValue *find(const Map *map, MapEntry wanted) {
  if (!map->count)
    return NULL;
  MapEntry *entry = probe(map, &wanted);
  return entry->hash ? &entry->value : NULL;
}

static MapValue *slot(Arena *arena, Map *map, MapEntry wanted) {
  if (!has_room(map, map->count + 1))
    map_reserve(arena, map, map->count + 1);
  MapEntry *entry = probe(map, &wanted);
  if (!entry->hash) {
    *entry = wanted;
    map->count++;
  }
  return &entry->value;
}

MapValue *map_find(const Map *map, Str key) { return find(map, text_entry(key)); }
void *map_get(const Map *map, Str key) {
  const MapValue *found = map_find(map, key);
  return found ? found->pointer : NULL;
}
MapValue *map_slot(Arena *arena, Map *map, Str key) { return slot(arena, map, text_entry(key)); }
MapValue *map_find_number(const Map *map, uint64_t key) { return find(map, number_entry(key)); }
MapValue *map_slot_number(Arena *arena, Map *map, uint64_t key) {
  return slot(arena, map, number_entry(key));
}
