#include "explain/known_bits.h"

#include "combiner/analysis/known_bits.h"
#include "explain/history.h"

enum { GROUP_BITS = 8, COMMENT_COLUMN = 48 };

static char digit(KnownBits bits, uint32_t bit) {
  return int_bit(bits.zero, bit) ? '0' : int_bit(bits.one, bit) ? '1' : '?';
}

// The bits from `end` down that are all alike, cut to end at a byte.
static uint32_t uniform_bytes(KnownBits bits, uint32_t end) {
  uint32_t low = end;
  while (low > 0 && digit(bits, low - 1) == digit(bits, end - 1))
    low--;
  low = (low + GROUP_BITS - 1) / GROUP_BITS * GROUP_BITS;
  return low < end ? end - low : 0;
}

static void print_digits(Buf *out, KnownBits bits) {
  for (uint32_t end = bits_width(bits); end > 0;) {
    uint32_t run = uniform_bytes(bits, end);
    if (run > GROUP_BITS) {
      buf_format(out, "%c{%u}", digit(bits, end - 1), run);
      end -= run;
    } else {
      do
        buf_char(out, digit(bits, --end));
      while (end % GROUP_BITS);
    }
    if (end)
      buf_char(out, ' ');
  }
}

Str known_bits_text(Arena *arena, Worklist *worklist, Reg reg) {
  if (worklist->function->failed_isel) // nothing has verified it
    return (Str){0};
  if (!function_type(worklist->function, reg).bits || !function_def(worklist->function, reg))
    return (Str){0};
  Buf text = {0};
  KnownBits bits = known_bits(worklist, reg);
  print_digits(&text, bits);
  uint32_t sign_bits = known_sign_bits(worklist, reg);
  if (sign_bits > MAX(MAX(bits_leading_zeros(bits), bits_leading_ones(bits)), 1U))
    buf_format(&text, ", %u sign bits", sign_bits);
  return buf_finish(&text, arena);
}

static void print_line(Buf *out, const Line *line) {
  size_t start = out->size;
  buf_format(out, "%s%.*s", line->is_label ? "  " : "    ", STR_ARG(line->text));
  vec_each (result, &line->results) {
    if (!result->known_bits.size)
      continue;
    buf_repeat(out, ' ', COMMENT_COLUMN - MIN(out->size - start, (size_t)COMMENT_COLUMN));
    buf_format(out, " ; %.*s", STR_ARG(result->known_bits));
  }
  buf_char(out, '\n');
}

void known_bits_print(Buf *out, const Pass *pass, Function *function) {
  Arena arena = {0};
  Worklist worklist;
  worklist_begin(&worklist, function, &pass->worklist);
  History history = {.arena = &arena, .wants_known_bits = true};
  history_begin(&history, &worklist);
  buf_format(out, "function %.*s\n", STR_ARG(function->name));
  for (const Line *line = history.first; line != history.end; line = line->next)
    print_line(out, line);
  worklist_end(&worklist);
  arena_free(&arena);
}
