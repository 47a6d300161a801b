// Memory that is freed in bulk. A zeroed Arena is empty and ready; one thread uses it at a time.
// Allocation never returns NULL: running out of memory ends the program with a message.
#pragma once

#include "base/macros.h"

#include <stddef.h>
#include <string.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
  char *next, *end;
  ArenaChunk *chunk;
  ArenaChunk *spare; // kept by arena_rewind, so that a loop does not call malloc on every turn
} Arena;

typedef struct ArenaMark {
  ArenaChunk *chunk;
  char *next;
} ArenaMark;

enum { ARENA_ALIGNMENT = 8 };

void *arena_alloc_in_new_chunk(Arena *arena, size_t size);

static inline void *arena_alloc_uninitialized(Arena *arena, size_t size) {
  size = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
  if (UNLIKELY(size >= (size_t)(arena->end - arena->next)))
    return arena_alloc_in_new_chunk(arena, size);
  void *memory = arena->next;
  arena->next += size;
  return memory;
}

static inline void *arena_alloc(Arena *arena, size_t size) {
  return memset(arena_alloc_uninitialized(arena, size), 0, size);
}

#define arena_new(arena, T) ((T *)arena_alloc(arena, sizeof(T)))
#define arena_array(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))

// Makes room for that much more in one chunk.
static inline void arena_reserve(Arena *arena, size_t size) {
  arena->next = arena_alloc_uninitialized(arena, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size);

static inline ArenaMark arena_mark(const Arena *arena) {
  return (ArenaMark){arena->chunk, arena->next};
}
// Frees all that was allocated after the mark was taken.
void arena_rewind(Arena *arena, ArenaMark mark);
// Frees everything but keeps memory for reuse.
static inline void arena_clear(Arena *arena) { arena_rewind(arena, (ArenaMark){0}); }
void arena_free(Arena *arena);

// realloc that never returns NULL.
void *heap_resize(void *memory, size_t size) __attribute__((returns_nonnull));
// malloc that never returns NULL, and sets *size to what it gave.
void *heap_alloc_at_least(size_t *size) __attribute__((returns_nonnull));
