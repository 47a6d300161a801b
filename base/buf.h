// A growable heap string. A zeroed Buf is empty and ready; release it with buf_free.
#pragma once

#include "base/str.h"

#include <stdio.h>

typedef struct Buf {
  char *data;
  size_t size, capacity;
} Buf;

void buf_grow(Buf *buf, size_t extra);

// Makes room for `extra` bytes and returns where they go; the caller then advances `size`.
static inline char *buf_reserve(Buf *buf, size_t extra) {
  if (UNLIKELY(extra >= buf->capacity - buf->size))
    buf_grow(buf, extra);
  return buf->data + buf->size;
}
static inline void buf_char(Buf *buf, char c) {
  *buf_reserve(buf, 1) = c;
  buf->size++;
}
static inline void buf_str(Buf *buf, Str text) {
  if (text.size)
    memcpy(buf_reserve(buf, text.size), text.data, text.size);
  buf->size += text.size;
}
static inline void buf_text(Buf *buf, const char *text) { buf_str(buf, str_from(text)); }
void buf_repeat(Buf *buf, char c, size_t count);
void buf_u64(Buf *buf, uint64_t value);
void buf_i64(Buf *buf, int64_t value);
void buf_format(Buf *buf, const char *format, ...) PRINTF_LIKE(2);
void buf_vformat(Buf *buf, const char *format, va_list arguments);
// Appends the text so that a POSIX shell reads it as one word, quoting only if it must.
void buf_shell_word(Buf *buf, Str text);
void buf_shell_argument(Buf *buf, Str text); // the same after a space

// NUL-terminated, and valid until the next change.
static inline Str buf_view(Buf *buf) {
  *buf_reserve(buf, 1) = '\0';
  return (Str){buf->data, buf->size};
}
void buf_free(Buf *buf);
// Moves the text into the arena and frees the buffer.
Str buf_finish(Buf *buf, Arena *arena);
// Writes the text to the stream and frees the buffer.
void buf_flush(Buf *buf, FILE *stream);
