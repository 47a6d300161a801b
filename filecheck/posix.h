// Parses POSIX extended regular expressions as LLVM's regex library reads them: a backslash
// makes any character literal, except that \1 to \9 are back-references, and it has no special
// meaning inside brackets. `.` and `[^...]` never match a newline.
#pragma once

#include "base/str.h"

enum { BYTE_VALUES = 256, POSIX_LAST_BACKREFERENCE = 9, POSIX_UNBOUNDED = 256 };

typedef struct ByteSet {
  uint64_t words[BYTE_VALUES / 64];
} ByteSet;

static inline bool byte_set_has(const ByteSet *set, unsigned char byte) {
  return set->words[byte / 64] >> (byte % 64) & 1;
}
static inline void byte_set_add(ByteSet *set, unsigned char byte) {
  set->words[byte / 64] |= (uint64_t)1 << (byte % 64);
}
static inline char fold_case(char c) { return char_is_upper(c) ? (char)(c - 'A' + 'a') : c; }

typedef enum Anchor {
  ANCHOR_LINE_START,
  ANCHOR_LINE_END,
  ANCHOR_WORD_START,
  ANCHOR_WORD_END,
} Anchor;

static inline bool anchor_holds(Anchor anchor, Str subject, size_t at) {
  char before = at ? subject.data[at - 1] : '\n',
       after = at < subject.size ? subject.data[at] : '\n';
  switch (anchor) {
  case ANCHOR_LINE_START: return before == '\n';
  case ANCHOR_LINE_END: return after == '\n';
  case ANCHOR_WORD_START: return !char_is_word(before) && char_is_word(after);
  default: return char_is_word(before) && !char_is_word(after);
  }
}

typedef enum PosixKind {
  POSIX_BYTES,
  POSIX_ANCHOR,
  POSIX_BACKREFERENCE,
  POSIX_GROUP,
  POSIX_REPEAT,
  POSIX_SEQUENCE,
  POSIX_CHOICE,
} PosixKind;

typedef struct PosixNode PosixNode;
struct PosixNode {
  PosixKind kind;
  PosixNode *child, *next; // the first part, and the next part of the parent
  ByteSet bytes;
  bool is_literal; // `bytes` is just `literal`, in either case if case is ignored
  char literal;
  Anchor anchor;
  uint32_t group_number;
  const PosixNode *referenced_group;
  uint32_t least, most;
  bool counted; // the repetition was written with braces
};

#define POSIX_TOO_DEEP "parentheses nested too deeply"

typedef struct PosixTree {
  const char *error; // in LLVM's words; NULL if the rest is valid
  const PosixNode *root;
  uint32_t group_count;
} PosixTree;

PosixTree posix_parse(Arena *arena, Str text, bool ignore_case);

bool posix_contains(const PosixNode *node, PosixKind kind);
bool posix_may_match_newline(const PosixNode *node);
// Adds the bytes that a match can start with. Returns whether it may also be empty.
bool posix_first_bytes(const PosixNode *node, ByteSet *first);
