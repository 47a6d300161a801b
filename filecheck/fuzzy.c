#include "filecheck/fuzzy.h"

#include "filecheck/posix.h"

// LLVM's bounds and weights, which decide the guess.
enum {
  BYTES_SEARCHED = 4096,
  MOST_BYTES_TIMES_EXAMPLE = 4096 * 2048,
  WORST_SCORE = 50,
  LINES_PER_POINT = 100,
};

enum { WORD_BITS = 64 };

// Myers' bit-parallel edit distance: a column of the table is kept as its differences, one bit
// for each character of the example.
typedef struct Ruler {
  size_t size, word_count;
  uint64_t *occurrences; // for each byte, where the example has it
  uint64_t *rises, *falls;
} Ruler;

static Ruler make_ruler(Arena *arena, Str example) {
  size_t words = (example.size + WORD_BITS - 1) / WORD_BITS;
  Ruler ruler = {example.size, words, arena_array(arena, uint64_t, words * BYTE_VALUES),
                 arena_array(arena, uint64_t, words), arena_array(arena, uint64_t, words)};
  for (size_t i = 0; i < example.size; i++)
    ruler.occurrences[(unsigned char)example.data[i] * words + i / WORD_BITS] |= (uint64_t)1
                                                                                 << (i % WORD_BITS);
  return ruler;
}

// Moves one column on, and returns the change in its last row.
static int advance(Ruler *ruler, unsigned char byte) {
  int carry = 1;
  for (size_t word = 0; word < ruler->word_count; word++) {
    uint64_t equal = ruler->occurrences[byte * ruler->word_count + word];
    uint64_t rises = ruler->rises[word], falls = ruler->falls[word];
    uint64_t vertical = equal | falls;
    equal |= carry < 0;
    uint64_t horizontal = (((equal & rises) + rises) ^ rises) | equal;
    uint64_t up = falls | ~(horizontal | rises), down = rises & horizontal;
    size_t top = word + 1 < ruler->word_count ? WORD_BITS - 1 : (ruler->size - 1) % WORD_BITS;
    int change = (int)(up >> top & 1) - (int)(down >> top & 1);
    up = up << 1 | (carry > 0);
    down = down << 1 | (carry < 0);
    ruler->rises[word] = down | ~(vertical | up);
    ruler->falls[word] = up & vertical;
    carry = change;
  }
  return carry;
}

static size_t measure(Ruler *ruler, Str text) {
  for (size_t word = 0; word < ruler->word_count; word++) {
    ruler->rises[word] = UINT64_MAX;
    ruler->falls[word] = 0;
  }
  size_t distance = ruler->size;
  for (size_t i = 0; i < text.size; i++)
    distance += advance(ruler, text.data[i]);
  return distance;
}

size_t fuzzy_distance(Arena *arena, Str a, Str b) {
  ArenaMark mark = arena_mark(arena);
  Ruler ruler = make_ruler(arena, a);
  size_t distance = measure(&ruler, b);
  arena_rewind(arena, mark);
  return distance;
}

size_t fuzzy_find(Arena *arena, Str input, Str example) {
  size_t searched = MIN(input.size, BYTES_SEARCHED);
  if (!searched || searched * example.size > MOST_BYTES_TIMES_EXAMPLE)
    return 0;
  ArenaMark mark = arena_mark(arena);
  Ruler ruler = make_ruler(arena, example);
  size_t best = 0, lines = 0;
  double best_score = WORST_SCORE;
  for (size_t at = 0; at < searched; at++) {
    lines += input.data[at] == '\n';
    if (input.data[at] == ' ' || input.data[at] == '\t')
      continue;
    Str rest = str_take(str_drop(input, at), example.size), candidate = str_cut(&rest, '\n');
    double penalty = (double)lines / LINES_PER_POINT;
    if ((double)(example.size - candidate.size) + penalty >= best_score)
      continue;
    double score = (double)(example.size ? measure(&ruler, candidate) : 0) + penalty;
    if (score < best_score) {
      best = at;
      best_score = score;
    }
  }
  arena_rewind(arena, mark);
  return best;
}
