// The pattern of one directive, cut into pieces.
#pragma once

#include "filecheck/session.h"

typedef enum DirectiveKind {
  DIRECTIVE_PLAIN,
  DIRECTIVE_NEXT,
  DIRECTIVE_SAME,
  DIRECTIVE_NOT,
  DIRECTIVE_DAG,
  DIRECTIVE_LABEL,
  DIRECTIVE_EMPTY,
  DIRECTIVE_END, // stands after the last directive, if that leaves exclusions to be checked
} DirectiveKind;

// "", "-NEXT", "-SAME" and so on.
const char *directive_suffix(DirectiveKind kind);

typedef enum PieceKind {
  PIECE_LITERAL,
  PIECE_REGEX,
  PIECE_STRING,        // [[NAME]]
  PIECE_EXPRESSION,    // [[#N+1]]
  PIECE_BACKREFERENCE, // [[NAME]] after [[NAME:...]] in the same pattern
} PieceKind;

typedef struct Piece {
  uint8_t kind;        // a PieceKind
  bool defines_number; // and not a string
  uint32_t group;      // the number of the parentheses that LLVM would put around it, or 0
  Str text;
  union {
    const Regex *regex; // NULL if the text is empty
    const Variable *used;
    const NumericExpression *expression;
    uint32_t referenced_piece;
  };
  Variable *defined; // or NULL
} Piece;

static inline bool piece_is_substitution(const Piece *piece) {
  return piece->kind == PIECE_STRING || piece->kind == PIECE_EXPRESSION;
}

struct Pattern {
  Pattern *next;
  Text *source;
  const char *location;
  const Str *prefix;
  const Piece *pieces;
  uint32_t piece_count;
  uint32_t line;  // 0 on the command line
  uint32_t count; // of CHECK-COUNT; else 1
  DirectiveKind kind : 8;
  bool literal_modifier : 1;
  bool fixed : 1;             // it is one literal, with no regex around it
  bool never_matches : 1;     // an --implicit-check-not that is malformed
  bool has_substitutions : 1; // of a string or an expression
  bool defines_string : 1;
  bool feeds_itself : 1;               // it uses a variable that it also defines
  bool has_numbered_backreference : 1; // as in {{(a)\1}}
  bool has_quirk : 1;                  // LLVM may depart from POSIX on it; see automaton.h
};

// Fills in the pieces and flags of a pattern whose other fields are set. False, with a message, if
// the text is malformed; the pieces before the fault are then kept.
bool check_pattern_parse(Session *session, Pattern *pattern, Str text);
