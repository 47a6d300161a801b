// Matches a whole pattern as one regex, in the same stages as LLVM. This is slower than search.h,
// and is used for the few patterns on which search.h could disagree with LLVM.
#pragma once

#include "base/buf.h"
#include "filecheck/automaton.h"

// A zeroed one is ready for whole_regex_set.
typedef struct WholeRegex {
  Buf text;
  Arena arena;
  Automaton *automaton; // NULL if the text is invalid, and so matches nothing
  Program *program;
  bool has_backreference;
  VEC(Span) groups; // of the last match divided, within its subject
  Offsets ends;
} WholeRegex;

// Takes over the text, and compiles it unless it is the same as before. False if it is too large.
bool whole_regex_set(WholeRegex *whole, Buf *text, bool ignore_case);
// A match is divided into groups only if there is a back-reference.
bool whole_regex_find(WholeRegex *whole, RegexEngine *engine, Str subject, Span *match);
// Divides the match just found, preferring earlier alternatives.
bool whole_regex_divide(WholeRegex *whole, RegexEngine *engine, Str subject, Span *match);
void whole_regex_free(WholeRegex *whole);
