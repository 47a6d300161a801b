// Runs POSIX regexes on PCRE2. PCRE2 stops at the first match that it finds, while POSIX wants the
// longest, so each program ends in a callout that records the match and asks for another. Callouts
// also count the work done.
#pragma once

#include "base/vec.h"
#include "filecheck/posix.h"

typedef struct Span {
  size_t start, end;
} Span;

static inline Str span_text(Str whole, Span span) {
  return str_drop(str_take(whole, span.end), span.start);
}

typedef VEC(uint32_t) Offsets;
typedef struct Program Program;

// What the programs of one run share. Set `arena` and `steps_left`, and zero the rest.
typedef struct RegexEngine {
  Arena *arena;
  int64_t steps_left; // negative once a limit has been exceeded
  struct RegexEngineState *state;
} RegexEngine;

void engine_free(RegexEngine *engine);

// With `captures`, a program for program_longest; without, for program_ends, which supports no
// back-references. NULL if the regex is too large for PCRE2.
Program *program_compile(const PosixNode *node, bool captures);
size_t program_size(const Program *program);
void program_free(Program *program);

// Appends the end of every match that starts at `start`, in rising order.
void program_ends(RegexEngine *engine, const Program *program, Str subject, size_t start,
                  Offsets *ends);

// Finds the longest match from `start` to one of the ends, which are in rising order. groups[0] is
// all of it, and groups[n] group n.
bool program_longest(RegexEngine *engine, const Program *program, Str subject, size_t start,
                     const Offsets *ends, Span *groups, uint32_t group_count);
