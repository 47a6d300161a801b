// Cuts a file into YAML documents, and finds the extent of literal blocks. MIR files are not quite
// YAML: LLVM lets through a stray `...`, and a document with no `---`.
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef VEC(Str) Documents;

// Each starts at its first text that is not a comment, or at the indentation before that. Empty
// documents are left out.
Documents documents_cut(Arena *arena, Str text);

typedef struct LiteralBlock {
  Str text; // whole lines, with their indentation
  uint32_t indent;
  const char *error, *error_at; // NULL if it is well-formed
} LiteralBlock;

// `header` starts at the block's `|`, and runs to the end of the document.
LiteralBlock literal_block(Str header, size_t parent_indent);

// The start of the next line, or `end`.
static inline const char *next_line(const char *at, const char *end) {
  const char *newline = memchr(at, '\n', (size_t)(end - at));
  return newline ? newline + 1 : end;
}

// The text must be NUL-terminated somewhere.
static inline const char *skip_blanks(const char *at) {
  while (*at == ' ' || *at == '\t' || *at == '\r')
    at++;
  return at;
}

static inline bool line_is_blank_or_comment(const char *line) {
  char first = *skip_blanks(line);
  return first == '#' || first == '\n' || first == '\0';
}

// As str_find, and on a long text several times as fast if the needle's character `rare` is rare.
const char *find_by_rare_char(Str text, Str needle, char rare);
