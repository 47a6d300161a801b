#include "mir/field.h"

#include <inttypes.h>

Field *field_find_key(const Field *map, Str key) {
  each_field (item, map)
    if (str_equal(item->key, key))
      return item;
  return NULL;
}

uint64_t field_number(const Field *map, const char *key) {
  Str text = field_text(map, key);
  bool is_negative = str_consume(&text, "-");
  uint64_t value = 0;
  if (!str_to_u64(text, &value))
    return 0;
  return is_negative ? -value : value;
}

Field field_of_number(Arena *arena, const char *key, uint64_t number) {
  return field_scalar(key, str_format(arena, "%" PRIu64, number));
}

static void unshare_items(Arena *arena, Field *map, uint32_t room) {
  Field *items = arena_alloc_uninitialized(arena, room * sizeof *items);
  if (map->count)
    memcpy(items, map->items, map->count * sizeof *items);
  map->items = items;
}

void field_set(Arena *arena, Field *map, Field item) {
  unshare_items(arena, map, map->count + 1);
  map->kind = FIELD_MAP;
  Field *old = field_find_key(map, item.key);
  *(old ? old : &map->items[map->count++]) = item;
}

void field_remove(Arena *arena, Field *map, const char *key) {
  if (!field_find(map, key))
    return;
  unshare_items(arena, map, map->count);
  vec_remove(map, (uint32_t)(field_find(map, key) - map->items));
}
