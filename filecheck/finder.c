#include "filecheck/finder.h"

enum {
  PIECE_SIZE = sizeof(uint32_t),
  SCANS_BEFORE_INDEX = 32, // about what building the index costs
  SMALLEST_INDEXED_TEXT = 1024,
  BYTES_PER_BUCKET = 4,
  BYTES_SCANNED_PER_CANDIDATE = 32, // a piece more common than this is quicker to scan for
};

// memmem first builds a table, which takes longer than most searches do.
const char *find_nearby(Str text, Str needle) {
  enum { FALSE_STARTS = 8 };
  for (int tries = 0; tries < FALSE_STARTS && text.size >= needle.size; tries++) {
    const char *at = memchr(text.data, needle.data[0], text.size - needle.size + 1);
    if (!at || memcmp(at, needle.data, needle.size) == 0)
      return at;
    text = str_between(at + 1, str_end(text));
  }
  return str_find(text, needle);
}

static uint32_t bucket_of(const Finder *finder, const char *at) {
  uint32_t piece = 0;
  memcpy(&piece, at, sizeof piece);
  return (uint32_t)(hash_combine(0, piece) >> (64 - finder->hash_bits));
}

// A counting sort of the positions by bucket.
static void build_index(Finder *finder) {
  size_t count = finder->text.size - PIECE_SIZE + 1;
  while ((size_t)BYTES_PER_BUCKET << finder->hash_bits < count)
    finder->hash_bits++;
  size_t bucket_count = (size_t)1 << finder->hash_bits;
  uint32_t *starts = finder->bucket_starts = arena_array(finder->arena, uint32_t, bucket_count + 1);
  finder->positions = arena_alloc_uninitialized(finder->arena, count * sizeof(uint32_t));
  for (size_t at = 0; at < count; at++)
    starts[bucket_of(finder, finder->text.data + at)]++;
  for (size_t bucket = 0; bucket < bucket_count; bucket++)
    starts[bucket + 1] += starts[bucket];
  for (size_t at = count; at--;)
    finder->positions[--starts[bucket_of(finder, finder->text.data + at)]] = at;
}

Needle finder_prepare(const Finder *finder, Str text) {
  Needle needle = {text, .cost = UINT64_MAX - text.size};
  for (size_t at = 0; finder->hash_bits && at + PIECE_SIZE <= text.size; at++) {
    uint32_t bucket = bucket_of(finder, text.data + at);
    uint32_t count = finder->bucket_starts[bucket + 1] - finder->bucket_starts[bucket];
    if (count < needle.cost && count < finder->text.size / BYTES_SCANNED_PER_CANDIDATE)
      needle = (Needle){text, count, true, at, bucket};
  }
  return needle;
}

static size_t find_in_index(const Finder *finder, const Needle *needle, Span range) {
  uint32_t low = finder->bucket_starts[needle->bucket];
  uint32_t end = finder->bucket_starts[needle->bucket + 1];
  for (uint32_t high = end; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (finder->positions[middle] < range.start + needle->piece_offset)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < end; low++) {
    size_t at = finder->positions[low] - needle->piece_offset;
    if (at + needle->text.size > range.end)
      break;
    if (memcmp(finder->text.data + at, needle->text.data, needle->text.size) == 0)
      return at;
  }
  return NOT_FOUND;
}

size_t finder_find(Finder *finder, const Needle *needle, Span range) {
  if (needle->indexed)
    return find_in_index(finder, needle, range);
  const char *text = finder->text.data;
  const char *found = find_nearby(str_between(text + range.start, text + range.end), needle->text);
  size_t at = found ? (size_t)(found - text) : NOT_FOUND;
  finder->scanned += MIN(at, range.end) - range.start;
  if (!finder->hash_bits && finder->text.size >= SMALLEST_INDEXED_TEXT &&
      finder->scanned > (uint64_t)SCANS_BEFORE_INDEX * finder->text.size)
    build_index(finder);
  return at;
}
