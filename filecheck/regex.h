// The regexes inside {{ }} and [[NAME: ]], compiled once for each distinct text.
//
// A regex becomes a sequence of elements. LLVM divides a match by giving each element in turn as
// much as it can take, looking through parentheses, so that sequence decides what variables
// capture. Only alternatives and repeated groups need PCRE2.
#pragma once

#include "base/map.h"
#include "filecheck/program.h"

typedef enum ElementKind {
  ELEMENT_LITERAL,
  ELEMENT_RUN, // between `least` and `most` of `bytes`
  ELEMENT_ANCHOR,
  // Starts with one of `bytes`, or may be empty if `least` is 0. `most` is POSIX_UNBOUNDED if it
  // is an unbounded repetition.
  ELEMENT_PROGRAM,
  ELEMENT_BACKREFERENCE,
} ElementKind;

typedef struct Element {
  ElementKind kind;
  char literal;
  Anchor anchor;
  uint32_t least, most;
  ByteSet bytes;
  const Program *program;
} Element;

typedef struct Regex {
  const char *error; // NULL if the rest is valid
  VEC(const Element *) elements;
  uint32_t group_count;
  bool has_backreference; // then there are no elements
  bool has_quirk;         // LLVM may depart from POSIX on it; see automaton.h
  bool has_anchor, may_match_newline;
} Regex;

// Set `arena` and `ignore_case`, and zero the rest.
typedef struct RegexCache {
  Arena *arena;
  bool ignore_case;
  Map by_text;
  VEC(Program *) programs;
  size_t compiled_bytes;
  Arena scratch;
} RegexCache;

// Whether its error is one of our limits, and not a fault that LLVM would report too.
bool regex_is_past_limit(const Regex *regex);

// The text must live as long as the cache.
const Regex *regex_get(RegexCache *cache, Str text);
void regex_cache_free(RegexCache *cache);
