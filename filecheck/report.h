// Reports the outcome of each search, as messages and as annotations for the input dump. A success
// is reported only under -v or -vv, and then only as an annotation unless the dump is turned off.
#pragma once

#include "filecheck/match.h"

typedef enum Outcome {
  OUTCOME_EXPECTED_FOUND,
  OUTCOME_EXCLUDED_FOUND,
  OUTCOME_WRONG_LINE,
  OUTCOME_DISCARDED,
  OUTCOME_EXCLUDED_ABSENT,
  OUTCOME_EXPECTED_ABSENT,
  OUTCOME_INVALID_PATTERN,
  OUTCOME_FUZZY,
} Outcome;

typedef struct Annotation {
  const Pattern *pattern;
  Outcome outcome;
  Span span;
  Str note; // in place of the outcome's own
} Annotation;

// `repetition` counts the matches of a CHECK-COUNT from 1.
void report_found(Session *session, const Pattern *pattern, uint32_t repetition, Span match);
void report_absent(Session *session, const Pattern *pattern, uint32_t repetition, Span range,
                   MatchResult result);
// For CHECK-NEXT, -SAME and -EMPTY. `next_line` is where the line after the previous match starts;
// it is used only if there is more than one line break between the matches.
void report_wrong_line(Session *session, const Pattern *pattern, size_t previous_end, Span match,
                       unsigned line_breaks, size_t next_line);
// The CHECK-DAG match just reported overlaps an earlier one.
void report_discarded(Session *session, Span earlier);
