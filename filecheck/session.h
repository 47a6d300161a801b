// The state of one run of FileCheck, and its two stages: reading the checks, then the input.
#pragma once

#include "filecheck/filecheck.h"
#include "filecheck/message.h"
#include "filecheck/numeric.h"
#include "filecheck/search.h"
#include "filecheck/whole.h"

typedef struct Pattern Pattern;

// The marks of a piece of the pattern being searched for.
typedef struct PieceMarks {
  Mark start, end;
} PieceMarks;

typedef struct Session {
  FileCheckOptions options; // with the defaults filled in
  bool default_prefix;
  Arena arena;
  Printer printer;
  // Set by a fault that ends the run at once, to the status that it ends with.
  FileCheckResult stopped;

  const char *check_name; // as the command line gave it
  Text checks, input;
  Variables variables;
  Calculator calculator;
  RegexCache regexes;
  Pattern *first_pattern;
  VEC(const Pattern *) implicit_patterns;
  uint32_t pattern_count;
  VEC(struct Piece) pieces; // of the pattern being parsed
  Terms terms;              // of the expression being parsed

  TextSearch search;
  VEC(PieceMarks) marks;
  Buf scratch;
  WholeRegex whole; // the last one used
  VEC(struct Annotation) annotations;
} Session;

// The session must stay where it is until session_end, whatever this returns. False, with a
// message, if the options are wrong.
bool session_begin(Session *session, const FileCheckOptions *options, FILE *messages);
// These two change the text in place, and keep pointers into it.
FileCheckResult session_read_checks(Session *session, const char *name, Buf *text);
FileCheckResult session_check_input(Session *session, const char *name, Buf *text);
// False, with a message, if the input is empty and must not be.
bool session_accepts_size(Session *session, const char *name, size_t size);
void session_end(Session *session);

static inline const char *session_display_name(const char *path) {
  return strcmp(path, "-") == 0 ? "<stdin>" : path;
}
