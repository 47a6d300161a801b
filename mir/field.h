// The YAML of a function's header, as a tree. Keys that mir/function.h has no member for stay here,
// checked and in canonical spelling, and are printed from here.
//
// A tree is shared by a function and its clones: the edits below change only the node that they
// are given, and give it a list of items of its own.
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef enum FieldKind { FIELD_SCALAR, FIELD_LIST, FIELD_MAP } FieldKind;

typedef struct Field Field;
struct Field {
  Str key; // empty in a list
  Str text;
  Field *items;
  uint32_t count;
  uint32_t key_offset, offset; // in the source
  uint8_t kind;                // FieldKind
  bool is_flow, is_quoted;
};

#define each_field(item, field)                                                                    \
  for (Field *item = (field) ? (field)->items : NULL;                                              \
       item && item < (field)->items + (field)->count; item++)

// Each of these accepts a NULL map, and gives NULL, "", false or 0 for a key that is absent.
Field *field_find_key(const Field *map, Str key);
static inline Field *field_find(const Field *map, const char *key) {
  return map && map->count ? field_find_key(map, str_from(key)) : NULL;
}
static inline Str field_text(const Field *map, const char *key) {
  const Field *item = field_find(map, key);
  return item ? item->text : STR("");
}
static inline bool field_is_true(const Field *map, const char *key) {
  return str_is(field_text(map, key), "true");
}
uint64_t field_number(const Field *map, const char *key); // a negative one in two's complement

static inline Field field_scalar(const char *key, Str text) {
  return (Field){.key = str_from(key), .text = text};
}
Field field_of_number(Arena *arena, const char *key, uint64_t number);
// Replaces the item that has the same key, or else appends.
void field_set(Arena *arena, Field *map, Field item);
void field_remove(Arena *arena, Field *map, const char *key);
