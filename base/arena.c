#include "base/arena.h"

#include "base/status.h"
#include "base/system.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct ArenaChunk {
  ArenaChunk *previous;
  size_t size;
  char data[];
};

// Chunks start small because a file may hold 50,000 tiny functions, each with an arena.
enum { FIRST_CHUNK_BYTES = 2048, LARGEST_CHUNK_BYTES = 1 << 20 };

static void *allocated(void *memory) {
  if (!memory) {
    fputs("mirlab: error: out of memory\n", stderr);
    _Exit(STATUS_BAD_INPUT);
  }
  return memory;
}

void *heap_resize(void *memory, size_t size) { return allocated(realloc(memory, MAX(size, 1))); }

// A large block takes huge pages: faulting in small ones can be a third of a run.
void *heap_alloc_at_least(size_t *size) {
  if (*size < LARGEST_CHUNK_BYTES)
    return heap_resize(NULL, *size);
  size_t well_used_pages = (*size + HUGE_PAGE_BYTES / 2) / HUGE_PAGE_BYTES;
  *size = (*size + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
  void *memory = allocated(aligned_alloc(HUGE_PAGE_BYTES, *size));
  system_prefer_huge_pages(memory, well_used_pages * HUGE_PAGE_BYTES);
  return memory;
}

static ArenaChunk *new_chunk(size_t size) {
  size_t total = sizeof(ArenaChunk) + size;
  ArenaChunk *chunk = heap_alloc_at_least(&total);
  chunk->size = total - sizeof(ArenaChunk);
  return chunk;
}

static ArenaChunk *take_chunk(Arena *arena, size_t needed) {
  ArenaChunk *chunk = arena->spare;
  if (chunk && chunk->size >= needed) {
    arena->spare = chunk->previous;
    return chunk;
  }
  size_t size = FIRST_CHUNK_BYTES;
  if (arena->chunk)
    size = MIN(arena->chunk->size * 2, (size_t)LARGEST_CHUNK_BYTES);
  size = MAX(size, needed);
  if (chunk)
    arena->spare = chunk->previous;
  free(chunk);
  return new_chunk(size);
}

void *arena_alloc_in_new_chunk(Arena *arena, size_t size) {
  ArenaChunk *chunk = take_chunk(arena, size);
  chunk->previous = arena->chunk;
  arena->chunk = chunk;
  arena->next = chunk->data + size;
  arena->end = chunk->data + chunk->size;
  return chunk->data;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
  void *copy = arena_alloc_uninitialized(arena, size);
  return size ? memcpy(copy, data, size) : copy;
}

void arena_rewind(Arena *arena, ArenaMark mark) {
  while (arena->chunk != mark.chunk) {
    ArenaChunk *chunk = arena->chunk;
    arena->chunk = chunk->previous;
    chunk->previous = arena->spare;
    arena->spare = chunk;
  }
  arena->next = mark.next;
  arena->end = mark.chunk ? mark.chunk->data + mark.chunk->size : NULL;
}

void arena_free(Arena *arena) {
  arena_clear(arena);
  for (ArenaChunk *chunk = arena->spare, *previous; chunk; chunk = previous) {
    previous = chunk->previous;
    free(chunk);
  }
  *arena = (Arena){0};
}
