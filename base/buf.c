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

// Without a branch on the number of digits, which is hard to predict.
static size_t write_four_digits(char *start, uint32_t value) {
  char digits[8] = {(char)('0' + value / 1000), (char)('0' + value / 100 % 10),
                    (char)('0' + value / 10 % 10), (char)('0' + value % 10)};
  size_t zeros = (size_t)(value < 10) + (value < 100) + (value < 1000);
  memcpy(start, digits + zeros, 4);
  return 4 - zeros;
}

void buf_u64(Buf *buf, uint64_t value) {
  char *start = buf_reserve(buf, LONGEST_U64);
  if (LIKELY(value < 10000)) {
    buf->size += write_four_digits(start, (uint32_t)value);
    return;
  }
  size_t digits = 1;
  for (uint64_t rest = value; rest >= 10; rest /= 10)
    digits++;
  buf->size += digits;
  for (; digits > 0; value /= 10)
    start[--digits] = (char)('0' + value % 10);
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
