// Growable arrays in an arena. A zeroed one is empty. Pushing may move the items.
//
//   typedef VEC(int) Ints;
//   Ints numbers = {0};
//   vec_push(arena, &numbers, 7);
//   vec_each(number, &numbers) use(*number);
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define VEC(T)                                                                                     \
  struct {                                                                                         \
    T *items;                                                                                      \
    uint32_t count, capacity;                                                                      \
  }

void *vec_moved_items(Arena *arena, const void *items, size_t item_size, uint32_t count,
                      uint32_t *capacity, uint32_t needed) __attribute__((returns_nonnull));

#define vec_reserve(arena, vec, needed)                                                            \
  ((needed) > (vec)->capacity                                                                      \
       ? (void)((vec)->items = vec_moved_items(arena, (vec)->items, sizeof *(vec)->items,          \
                                               (vec)->count, &(vec)->capacity, needed))            \
       : (void)0)

#define vec_push(arena, vec, ...)                                                                  \
  do {                                                                                             \
    __typeof__(*(vec)->items) pushed_ = __VA_ARGS__;                                               \
    vec_reserve(arena, vec, (vec)->count + 1);                                                     \
    (vec)->items[(vec)->count++] = pushed_;                                                        \
  } while (0)

// Grows with zeroed items, or shrinks.
#define vec_resize(arena, vec, new_count)                                                          \
  do {                                                                                             \
    uint32_t count_ = (new_count);                                                                 \
    vec_reserve(arena, vec, count_);                                                               \
    if (count_ > (vec)->count)                                                                     \
      memset((vec)->items + (vec)->count, 0, (count_ - (vec)->count) * sizeof *(vec)->items);      \
    (vec)->count = count_;                                                                         \
  } while (0)

// Keeps the order of the rest.
#define vec_remove(vec, index)                                                                     \
  do {                                                                                             \
    uint32_t index_ = (index);                                                                     \
    (vec)->count--;                                                                                \
    memmove((vec)->items + index_, (vec)->items + index_ + 1,                                      \
            ((vec)->count - index_) * sizeof *(vec)->items);                                       \
  } while (0)

#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) ((vec)->items[(vec)->count - 1])
#define vec_each(item, vec)                                                                        \
  for (__typeof__(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count; \
       item++)

#define vec_append(arena, vec, more)                                                               \
  do {                                                                                             \
    vec_each (appended_, more)                                                                     \
      vec_push(arena, vec, *appended_);                                                            \
  } while (0)
#define vec_sort(vec, compare)                                                                     \
  ((vec)->count ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

// Whether the condition holds at some step of the loop, which then stops.
#define each_finds(loop, condition)                                                                \
  ({                                                                                               \
    bool found_ = false;                                                                           \
    loop if ((found_ = (condition))) break;                                                        \
    found_;                                                                                        \
  })
// In these, the condition is tested in order with `item` pointing at each, as in vec_each.
#define vec_any(item, vec, condition) each_finds(vec_each (item, vec), condition)
#define vec_keep(item, vec, condition)                                                             \
  do {                                                                                             \
    uint32_t kept_ = 0;                                                                            \
    vec_each (item, vec)                                                                           \
      if (condition)                                                                               \
        (vec)->items[kept_++] = *item;                                                             \
    (vec)->count = kept_;                                                                          \
  } while (0)
