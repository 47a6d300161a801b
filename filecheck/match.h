// Looks for one pattern in the input, with the values that its variables have now.
#pragma once

#include "filecheck/pattern.h"

typedef enum MatchResult {
  MATCH_FOUND,
  MATCH_NOT_FOUND,
  MATCH_GAVE_UP, // a limit was exceeded
  MATCH_INVALID, // there was no search, as a substitution has no value
} MatchResult;

// Finds the first match in the range, and sets the variables that the pattern defines. If it gives
// up, it says so and stops the session.
MatchResult match_pattern(Session *session, const Pattern *pattern, Span range, Span *match);

// The value of a string or expression piece, valid until the next call. If it has none, the
// reasons are in session->calculator.faults.
bool match_substitution(Session *session, const Piece *piece, Str *value);

// Writes the pattern as the one regex that LLVM would make of it, with or without the values of
// its substitutions.
void match_write_regex(Session *session, const Pattern *pattern, bool substitute, Buf *out);
