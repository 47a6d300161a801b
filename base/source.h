// A named source text that diagnostics point into.
#pragma once

#include "base/buf.h"

typedef struct Source {
  const char *name;
  Str text;    // NUL-terminated when loaded
  Buf storage; // empty if the text is borrowed
} Source;

// Reads a file, or `in` if the path is "-", dropping a BOM and turning CRLF into LF.
// Returns 0 or an error, for source_error_text. The name is borrowed.
int source_load(Source *source, const char *path, FILE *in);
const char *source_error_text(int error);
// The error of a text that is not in UTF-8 but in a wider encoding, or 0.
int source_encoding_error(Str text);
// As source_load, for text in memory, which is copied.
void source_from_text(Source *source, const char *name, Str text);
void source_free(Source *source);

typedef struct Position {
  size_t offset;
  size_t line, column; // from 1
  Str line_text;
} Position;

// Moves *position, which is zeroed or an earlier result for this source, to the offset. The cost
// is the distance moved.
void source_seek(const Source *source, Position *position, size_t offset);
