#include "filecheck/check.h"

#include "filecheck/dag.h"
#include "filecheck/limits.h"
#include "filecheck/report.h"

// The CHECK-NOT directives that wait for the next match to bound their range.
typedef struct Exclusions {
  bool implicit;
  const Pattern *first; // and those that directly follow it; or NULL
} Exclusions;

static bool check_absent(Session *session, const Pattern *pattern, Span range) {
  Span match;
  MatchResult result =
      session->stopped ? MATCH_GAVE_UP : match_pattern(session, pattern, range, &match);
  if (result == MATCH_FOUND)
    report_found(session, pattern, 1, match);
  else
    report_absent(session, pattern, 1, range, result);
  return result == MATCH_NOT_FOUND;
}

static bool check_exclusions(Session *session, Exclusions exclusions, Span range) {
  bool hold = true;
  if (exclusions.implicit)
    vec_each (pattern, &session->implicit_patterns)
      hold &= check_absent(session, *pattern, range);
  for (const Pattern *pattern = exclusions.first; pattern && pattern->kind == DIRECTIVE_NOT;
       pattern = pattern->next)
    hold &= check_absent(session, pattern, range);
  return hold;
}

// `extent` covers all the matches of a CHECK-COUNT.
static bool find_expected(Session *session, const Pattern *pattern, Span range, Span *extent) {
  uint32_t empty_matches = 0;
  for (uint32_t i = 1; i <= pattern->count && empty_matches < LIMIT_EMPTY_REPEATS; i++) {
    Span match;
    MatchResult result = match_pattern(session, pattern, range, &match);
    if (result != MATCH_FOUND) {
      report_absent(session, pattern, i, range, result);
      return false;
    }
    report_found(session, pattern, i, match);
    *extent = (Span){i == 1 ? match.start : extent->start, match.end};
    empty_matches = match.end == range.start ? empty_matches + 1 : 0;
    range.start = match.end;
  }
  return true;
}

static bool check_line(Session *session, const Pattern *pattern, size_t previous_end, Span match) {
  if (pattern->kind != DIRECTIVE_NEXT && pattern->kind != DIRECTIVE_EMPTY &&
      pattern->kind != DIRECTIVE_SAME)
    return true;
  const char *text = session->input.content.data;
  unsigned line_breaks = 0;
  size_t next_line = 0;
  for (size_t at = previous_end; at < match.start && line_breaks < 2; at++) {
    if (!is_line_break(text[at]))
      continue;
    // CR LF and LF CR are one break each.
    at += at + 1 < match.start && is_line_break(text[at + 1]) && text[at + 1] != text[at];
    if (++line_breaks == 1)
      next_line = at + 1;
  }
  if (line_breaks == (pattern->kind != DIRECTIVE_SAME))
    return true;
  report_wrong_line(session, pattern, previous_end, match, line_breaks, next_line);
  return false;
}

// Checks the directives from `pattern` up to, but without, `end`.
static bool check_block(Session *session, const Pattern *pattern, const Pattern *end, Span range) {
  Exclusions exclusions = {.implicit = true};
  while (pattern != end) {
    if (pattern->kind == DIRECTIVE_NOT) {
      if (!exclusions.first)
        exclusions.first = pattern;
      pattern = pattern->next;
      continue;
    }
    Span match = {0};
    bool ordered = pattern->kind != DIRECTIVE_DAG;
    if (ordered) {
      if (!find_expected(session, pattern, range, &match) ||
          !check_line(session, pattern, range.start, match))
        return false;
      pattern = pattern->next;
    } else if (!dag_match_group(session, &pattern, range, &match)) {
      return false;
    }
    if (!check_exclusions(session, exclusions, (Span){range.start, match.start}))
      return false;
    exclusions = (Exclusions){.implicit = ordered};
    range.start = match.end;
  }
  return true;
}

bool check_all_directives(Session *session) {
  bool hold = true;
  Span rest = {0, session->input.content.size};
  for (const Pattern *first = session->first_pattern; first && !session->stopped;) {
    const Pattern *label = first;
    while (label && label->kind != DIRECTIVE_LABEL)
      label = label->next;
    // A block ends with the match of its label, which is then checked like any other directive.
    Span bound = rest;
    if (label && !find_expected(session, label, rest, &bound))
      return false;
    if (first != session->first_pattern && session->options.enable_var_scope &&
        session->variables.scope++ == 0)
      session->variables.line = 0; // LLVM forgets @LINE too, but only the first time
    const Pattern *end = label ? label->next : NULL;
    hold &= check_block(session, first, end, (Span){rest.start, bound.end});
    rest.start = bound.end;
    first = end;
  }
  return hold;
}
