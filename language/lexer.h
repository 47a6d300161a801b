// The tokens of a rule file. A line break is a token, except inside brackets or after an operator.
#pragma once

#include "base/str.h"

typedef enum TokenKind {
  TOKEN_END,
  TOKEN_NEWLINE,
  TOKEN_WORD,
  TOKEN_VALUE, // %name
  TOKEN_NUMBER,
  TOKEN_FLOAT,
  TOKEN_SYMBOL,
  TOKEN_INVALID,
} TokenKind;

typedef struct Token {
  TokenKind kind;
  Str text;
} Token;

// Copy it to look ahead or to come back.
typedef struct Lexer {
  Token token;
  const char *previous_end; // of the token before
  const char *end;
  uint32_t open_brackets;
} Lexer;

// The text must be followed by a NUL.
Lexer lexer_start(Str text);
void lexer_advance(Lexer *lexer);
