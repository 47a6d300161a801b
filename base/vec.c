#include "base/vec.h"

enum { FIRST_CAPACITY = 4 };

void *vec_moved_items(Arena *arena, const void *items, size_t item_size, uint32_t count,
                      uint32_t *capacity, uint32_t needed) {
  *capacity = MAX(needed, MAX(*capacity * 2, (uint32_t)FIRST_CAPACITY));
  void *moved = arena_alloc_uninitialized(arena, *capacity * item_size);
  return count ? memcpy(moved, items, count * item_size) : moved;
}
