// The keys of a function's header: their order, types and defaults in LLVM 22. The reader checks
// and normalises a tree by these tables, and the printer fills in and orders one by them.
#pragma once

#include "base/diag.h"
#include "mir/field.h"
#include "mir/target_hooks.h"

typedef enum KeyType {
  KEY_ANY, // not checked, and printed as it was read
  KEY_BOOL,
  KEY_UNSIGNED,
  KEY_UNSIGNED_64,
  KEY_SIGNED,
  KEY_SIGNED_64,
  KEY_ALIGNMENT, // 0 or a power of two
  KEY_POWER_OF_TWO,
  KEY_STRING,
  KEY_CHOICE,
  KEY_FRAME_INDEX,
  KEY_MAP,
  KEY_LIST,
  KEY_TARGET_INFO, // a map whose keys are the target's
} KeyType;

enum {
  KEY_REQUIRED = 1 << 0,
  KEY_IF_PRESENT = 1 << 1,    // it has no default, so it is printed exactly if it is there
  KEY_IF_NOT_EMPTY = 1 << 2,  // a list that is never printed empty
  KEY_ALWAYS = 1 << 3,        // printed even by -simplify-mir
  KEY_FLOW = 1 << 4,          // printed as { ... } or [ ... ]
  KEY_OTHER_VERSION = 1 << 5, // LLVM 22 lacks it
  KEY_ONCE_SCALAR = 1 << 6,   // a list that older versions have as one string
};

typedef struct Key Key;
struct Key {
  Str name;
  uint8_t type;            // KeyType
  uint8_t flags;           // KEY_REQUIRED, ...
  const char *fallback;    // the default of a scalar
  const Key *inner;        // a map's keys, ending with a zeroed one; or a list's item
  const char *choices;     // each between spaces
  const char *unless_type; // the key does not exist in an object whose `type` is this
};

extern const Key FUNCTION_SCHEMA;
const Key *schema_find_key(const Key *keys, Str name);
// False if the key's `unless_type` rules it out.
static inline bool schema_key_applies(const Key *key, const Field *map) {
  return !key->unless_type || !str_is(field_text(map, "type"), key->unless_type);
}
// The key's item, or NULL, if `matched` items belong to earlier keys. Most come in order.
static inline Field *schema_find_item(const Key *key, const Field *map, uint32_t matched) {
  if (!map || matched == map->count)
    return NULL;
  return str_equal(map->items[matched].key, key->name) ? &map->items[matched]
                                                       : field_find_key(map, key->name);
}

typedef struct SchemaCheck {
  const Source *source;
  const Target *target;
  Arena *arena;
  Diags *diags;
  bool refuse_unknown_keys;
  bool saw_other_version; // a result
} SchemaCheck;

// Gives booleans and numbers their canonical spelling, and an empty value the kind that it should
// have. False after an error.
bool schema_check(SchemaCheck *check, const Key *key, Field *field);
