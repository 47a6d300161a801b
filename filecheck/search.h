// Finds the leftmost-longest match of a sequence of literals and regexes in the input, and which
// part each one matched. A search compiles nothing: the sequence is built from the variables'
// current values, and from regexes compiled earlier.
//
// A range is searched as if it were the whole input, so ^ and $ match at its ends.
#pragma once

#include "base/buf.h"
#include "filecheck/finder.h"
#include "filecheck/regex.h"

// A place in the row. Adjacent literals are joined, so it may be inside one.
typedef struct Mark {
  uint32_t step, offset;
} Mark;

typedef struct DirectiveStep DirectiveStep;

typedef struct TextSearch {
  Arena *arena;
  Str input;
  bool ignore_case;
  Finder finder; // on the input, in lower case if case is ignored
  RegexEngine engine;

  VEC(DirectiveStep) steps;
  Buf literals;
  uint32_t choice_count;       // steps that can match in more than one way
  uint32_t last_backreference; // from 1, or 0; the steps before it cannot be memoized
  bool may_match_newline;
  bool too_long; // its literals are longer than the input: do not run it

  Span range;
  bool program_had_choice; // in the last attempt, one offered several ends
  Offsets ends;            // a stack of the ends that programs have offered
  Buf visited;             // a bit for each position and choice
  Span visited_span;
} TextSearch;

void search_init(TextSearch *search, Arena *arena, Str input, bool ignore_case);
void search_free(TextSearch *search);

// Building the row.
void search_clear(TextSearch *search);
void search_add_literal(TextSearch *search, Str text);
void search_add_regex(TextSearch *search, const Regex *regex);
void search_add_backreference(TextSearch *search, Mark start, Mark end);
Mark search_mark(const TextSearch *search);
// Appends bytes that are equal for equal rows, and only for them.
void search_write_key(const TextSearch *search, Buf *key);

// Looks for a match that starts at `from` or later. The answer is void if the search runs out of
// steps.
bool search_run(TextSearch *search, Span range, size_t from, Span *match);
// Where the mark lies in the last match.
size_t search_position(const TextSearch *search, Mark mark);

// The rest is private to search.c.
struct DirectiveStep {
  ElementKind kind;
  uint32_t choice_index;
  const Element *element;
  Mark from, to;      // of a back-reference; the offsets are a literal's place in `literals`
  uint32_t position;  // where it starts in the attempt under way
  uint32_t matched;   // and in the best match so far
  uint32_t low, high; // the ends still to try are from low up to, but without, high
  // The last run scanned, and the lowest of its ends that has been tried.
  uint32_t run_start, run_end, lowest_tried;
};
