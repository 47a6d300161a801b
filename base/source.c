#include "base/source.h"

#include "base/file.h"

#include <errno.h>

static void normalize(Source *source) {
  Str text = buf_view(&source->storage);
  str_consume(&text, "\xEF\xBB\xBF");
  const char *first_return = memchr(text.data, '\r', text.size);
  if (first_return) {
    char *kept = source->storage.data + (first_return - source->storage.data);
    for (const char *next = first_return; next < str_end(text); next++)
      if (next[0] != '\r' || next[1] != '\n')
        *kept++ = *next;
    *kept = '\0';
    text = str_between(text.data, kept);
  }
  source->text = text;
}

// Past errno's values.
enum { ERROR_RETURNS = 1 << 16, ERROR_UTF16, ERROR_UTF32 };

int source_encoding_error(Str text) {
  enum { UNIT = 4 };
  if (text.size < UNIT)
    return 0;
  const char *c = text.data;
  if (!memcmp(c, "\xFF\xFE\0\0", UNIT) || !memcmp(c, "\0\0\xFE\xFF", UNIT))
    return ERROR_UTF32;
  bool has_mark = str_starts_with(text, "\xFF\xFE") || str_starts_with(text, "\xFE\xFF");
  bool alternates = !c[0] == !c[2] && !c[1] == !c[3] && !c[0] != !c[1];
  return has_mark || alternates ? ERROR_UTF16 : 0;
}

// Such a text would be read as one line, and most often as one comment.
static bool ends_lines_with_returns(Str text) {
  return !memchr(text.data, '\n', text.size) && memchr(text.data, '\r', text.size) &&
         !memchr(text.data, '\0', text.size);
}

int source_load(Source *source, const char *path, FILE *in) {
  bool is_stdin = strcmp(path, "-") == 0;
  *source = (Source){.name = is_stdin ? "<stdin>" : path};
  int error = is_stdin ? file_read_stream(in, &source->storage) : file_read(path, &source->storage);
  if (!error)
    error = source_encoding_error(buf_view(&source->storage));
  if (!error && ends_lines_with_returns(buf_view(&source->storage)))
    error = ERROR_RETURNS;
  if (error)
    buf_free(&source->storage);
  else
    normalize(source);
  return error;
}

const char *source_error_text(int error) {
  switch (error) {
  case ERROR_RETURNS: return "its lines end in CR alone, and must end in LF or CRLF";
  case ERROR_UTF16: return "it is encoded as UTF-16, and must be saved as UTF-8";
  case ERROR_UTF32: return "it is encoded as UTF-32, and must be saved as UTF-8";
  case EFBIG: return "the file is larger than the limit of 512 MiB";
  default: return strerror(error);
  }
}

void source_from_text(Source *source, const char *name, Str text) {
  *source = (Source){.name = name};
  buf_str(&source->storage, text);
  normalize(source);
}

void source_free(Source *source) {
  buf_free(&source->storage);
  source->text = (Str){0};
}

static size_t count_newlines(const char *start, const char *end) {
  size_t count = 0;
  for (; start < end; start++)
    count += *start == '\n';
  return count;
}

void source_seek(const Source *source, Position *position, size_t offset) {
  const char *text = source->text.data;
  offset = MIN(offset, source->text.size);
  if (position->line == 0)
    position->line = 1;
  if (offset >= position->offset)
    position->line += count_newlines(text + position->offset, text + offset);
  else
    position->line -= count_newlines(text + offset, text + position->offset);
  const char *newline = memrchr(text, '\n', offset);
  size_t line_start = newline ? (size_t)(newline + 1 - text) : 0;
  Str rest = str_drop(source->text, line_start);
  position->offset = offset;
  position->column = offset - line_start + 1;
  position->line_text = str_cut(&rest, '\n');
}
