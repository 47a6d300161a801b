#include "mirparse/documents.h"

enum { MARKER_SIZE = 3 };

static bool is_marker(const char *line, char c) {
  return line[0] == c && line[1] == c && line[2] == c &&
         (char_is_space(line[MARKER_SIZE]) || !line[MARKER_SIZE]);
}

// The next line that does not begin with two spaces, or an earlier one. Nearly all lines do, and
// looking at many bytes at once is several times as fast as finding each line's end.
static const char *next_outer_line(const char *at, const char *end) {
  typedef char Bytes __attribute__((vector_size(16)));
  enum { STEP = sizeof(Bytes) };
  for (Bytes here, first, second; end - at > STEP + 2; at += STEP) {
    memcpy(&here, at, STEP);
    memcpy(&first, at + 1, STEP);
    memcpy(&second, at + 2, STEP);
    Bytes found = (Bytes)((here == '\n') & ~((first == ' ') & (second == ' ')));
    uint64_t halves[2];
    memcpy(halves, &found, STEP);
    if (halves[0] | halves[1])
      break;
  }
  return next_line(at, end);
}

Documents documents_cut(Arena *arena, Str text) {
  Documents documents = {0};
  const char *end = str_end(text), *start = NULL;
  for (const char *line = text.data; line != end;
       line = start ? next_outer_line(line, end) : next_line(line, end)) {
    const char *content = line;
    if (is_marker(line, '-') || is_marker(line, '.')) {
      if (start)
        vec_push(arena, &documents, str_between(start, line));
      start = NULL;
      content = skip_blanks(line + MARKER_SIZE);
    }
    if (!start && *line != '%' && !line_is_blank_or_comment(content))
      start = content;
  }
  if (start)
    vec_push(arena, &documents, str_between(start, end));
  return documents;
}

LiteralBlock literal_block(Str header, size_t parent_indent) {
  const char *end = str_end(header), *start = next_line(header.data, end), *line = start;
  LiteralBlock block = {0};
  const char *after_header = skip_blanks(header.data + 1 + strspn(header.data + 1, "+-123456789"));
  if (!line_is_blank_or_comment(after_header))
    return (LiteralBlock){.error = "Expected a line break after block scalar header",
                          .error_at = after_header};
  for (; line != end;
       line = block.indent == 2 ? next_outer_line(line, end) : next_line(line, end)) {
    const char *first = line;
    while (*first == ' ')
      first++;
    size_t indent = (size_t)(first - line);
    if (block.indent && indent >= block.indent)
      continue;
    if (*skip_blanks(first) == '\n' || skip_blanks(first) == end)
      continue;
    if (indent <= parent_indent || block.indent) {
      if (indent > parent_indent && *first != '#')
        return (LiteralBlock){.error = "A text line is less indented than the block scalar",
                              .error_at = first};
      break;
    }
    block.indent = (uint32_t)indent;
  }
  block.text = str_between(start, line);
  return block;
}

const char *find_by_rare_char(Str text, Str needle, char rare) {
  size_t before = (size_t)((const char *)memchr(needle.data, rare, needle.size) - needle.data);
  for (const char *at;
       text.size > before && (at = memchr(text.data + before, rare, text.size - before));) {
    text = str_between(at - before, str_end(text));
    if (str_equal(str_take(text, needle.size), needle))
      return text.data;
    text = str_drop(text, 1);
  }
  return NULL;
}
