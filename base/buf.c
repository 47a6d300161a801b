#include "base/buf.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 256, LONGEST_U64 = 20, USUAL_FORMATTED_SIZE = 128 };

void buf_grow(Buf *buf, size_t extra) {
  buf->capacity = MAX(buf->capacity * 2, buf->size + extra + FIRST_CAPACITY);
  buf->data =
      buf->data ? heap_resize(buf->data, buf->capacity) : heap_alloc_at_least(&buf->capacity);
}

void buf_repeat(Buf *buf, char c, size_t count) {
  memset(buf_reserve(buf, count), c, count);
  buf->size += count;
}

#define DECADE(tens)                                                                               \
  tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
static const char DIGIT_PAIRS[] = DECADE("0") DECADE("1") DECADE("2") DECADE("3") DECADE("4")
    DECADE("5") DECADE("6") DECADE("7") DECADE("8") DECADE("9");

// Without a branch on the leading zero, which is hard to predict.
static inline char *write_first_pair(char *at, size_t pair) {
  memcpy(at, DIGIT_PAIRS + 2 * pair + (pair < 10), 2);
  return at + 1 + (pair >= 10);
}

static NOINLINE char *write_pairs(char *at, uint64_t value) {
  at = value < 10000 ? write_first_pair(at, value / 100) : write_pairs(at, value / 100);
  return (char *)memcpy(at, DIGIT_PAIRS + 2 * (value % 100), 2) + 2;
}

void buf_u64(Buf *buf, uint64_t value) {
  char *start = buf_reserve(buf, LONGEST_U64);
  buf->size += (value < 100 ? write_first_pair(start, value) : write_pairs(start, value)) - start;
}

void buf_i64(Buf *buf, int64_t value) {
  if (value < 0)
    buf_char(buf, '-');
  buf_u64(buf, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void buf_vformat(Buf *buf, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  char *start = buf_reserve(buf, USUAL_FORMATTED_SIZE);
  size_t room = buf->capacity - buf->size;
  size_t size = (size_t)vsnprintf(start, room, format, arguments);
  if (size >= room)
    vsnprintf(buf_reserve(buf, size + 1), size + 1, format, again);
  va_end(again);
  buf->size += size;
}

void buf_format(Buf *buf, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  buf_vformat(buf, format, arguments);
  va_end(arguments);
}

void buf_shell_word(Buf *buf, Str text) {
  bool plain = text.size > 0;
  for (size_t i = 0; plain && i < text.size; i++)
    plain = char_is_word(text.data[i]) || (text.data[i] && strchr("%+,-./:=@", text.data[i]));
  if (plain) {
    buf_str(buf, text);
    return;
  }
  buf_char(buf, '\'');
  for (size_t i = 0; i < text.size; i++) {
    if (text.data[i] == '\'')
      buf_text(buf, "'\\''");
    else
      buf_char(buf, text.data[i]);
  }
  buf_char(buf, '\'');
}

void buf_free(Buf *buf) {
  free(buf->data);
  *buf = (Buf){0};
}

Str buf_finish(Buf *buf, Arena *arena) {
  Str text = str_copy(arena, (Str){buf->data, buf->size});
  buf_free(buf);
  return text;
}

void buf_flush(Buf *buf, FILE *stream) {
  if (buf->size)
    fwrite(buf->data, 1, buf->size, stream);
  buf_free(buf);
}

void buf_shell_argument(Buf *buf, Str text) {
  buf_char(buf, ' ');
  buf_shell_word(buf, text);
}
