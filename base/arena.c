#include "base/arena.h"

#include "base/status.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

struct ArenaChunk {
  ArenaChunk *previous;
  size_t size;
  char data[];
};

// Chunks start small because a file may hold 50,000 tiny functions, each with an arena.
enum { FIRST_CHUNK_BYTES = 2048, LARGEST_CHUNK_BYTES = 1 << 20, HUGE_PAGE_BYTES = 1 << 21 };

static void *allocated(void *memory) {
  if (!memory) {
    fputs("mirlab: error: out of memory\n", stderr);
    _Exit(STATUS_BAD_INPUT);
  }
  return memory;
}

#ifdef M_TRIM_THRESHOLD
// Takes the heap up to the start of a huge page, and asks for that page. It costs as much as thirty
// small ones, and combining even a small file uses a hundred.
static void start_on_huge_page(void) {
  enum { ROOM_FOR_HEADERS = 64 };
  static char *volatile skipped; // reachable, so that it is not taken for a leak
  uintptr_t used_end = (uintptr_t)(skipped = heap_resize(NULL, 1)) + ROOM_FOR_HEADERS;
  size_t gap = -used_end % HUGE_PAGE_BYTES;
  skipped = heap_resize(skipped, gap);
  madvise(skipped + ROOM_FOR_HEADERS + gap, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

void heap_prepare(void) {
  mallopt(M_MMAP_THRESHOLD, 3 * HUGE_PAGE_BYTES);
  mallopt(M_TRIM_THRESHOLD, 8 * HUGE_PAGE_BYTES);
  mallopt(M_TOP_PAD, 2 * HUGE_PAGE_BYTES);
  start_on_huge_page();
}

void heap_keep(int bytes) {
  mallopt(M_MMAP_THRESHOLD, bytes);
  mallopt(M_TRIM_THRESHOLD, 2 * bytes);
}
#else
void heap_prepare(void) {}
void heap_keep(int bytes) { (void)bytes; }
#endif

void *heap_resize(void *memory, size_t size) { return allocated(realloc(memory, MAX(size, 1))); }

// A large block takes huge pages: faulting in small ones can be a third of a run.
void *heap_alloc_at_least(size_t *size) {
  if (*size < LARGEST_CHUNK_BYTES)
    return heap_resize(NULL, *size);
  size_t well_used_pages = (*size + HUGE_PAGE_BYTES / 2) / HUGE_PAGE_BYTES;
  *size = (*size + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
  void *memory = allocated(aligned_alloc(HUGE_PAGE_BYTES, *size));
  madvise(memory, well_used_pages * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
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
