// The tokens of a function's body, and of the strings in its header. The lexer works in place, on
// text whose every line ends in a newline or a NUL.
#pragma once

#include "base/str.h"

typedef enum TokenKind {
  // A punctuation mark of one character, or a newline, is that character.
  TOKEN_END = 128,
  TOKEN_ERROR, // `name` is the message, or empty for a character that starts no token
  TOKEN_DOUBLE_COLON,
  TOKEN_WORD,
  TOKEN_INTEGER, // `number` is the magnitude
  TOKEN_HEX,
  TOKEN_FLOAT,
  TOKEN_STRING,
  TOKEN_METADATA_WORD, // !tbaa
  TOKEN_PHYSICAL_REG,
  TOKEN_NUMBERED_REG,
  TOKEN_NAMED_REG,
  TOKEN_BLOCK_LABEL, // these three have a `number` and maybe a `name`
  TOKEN_BLOCK,
  TOKEN_STACK_OBJECT,
  TOKEN_FIXED_STACK_OBJECT,
  TOKEN_CONSTANT,
  TOKEN_JUMP_TABLE,
  TOKEN_SUBREG,
  TOKEN_IR_BLOCK, // these three have a `number` exactly if `is_numbered`
  TOKEN_IR_VALUE,
  TOKEN_GLOBAL,
  TOKEN_IR_CONSTANT, // in backquotes
  TOKEN_EXTERNAL_SYMBOL,
  TOKEN_MC_SYMBOL,
} TokenKind;

typedef struct Token {
  int kind; // TokenKind
  bool is_numbered;
  bool overflows; // `number` needs more than 64 bits
  Str text;
  Str name; // after its sigil or prefix, with any quotes
  uint64_t number;
} Token;

// Reads the token at or after `at`, skipping blanks and comments.
void lex(const char *at, const char *end, Token *token);

static inline bool char_is_lone_mark(char c) {
  return c == '\n' || c == ',' || c == '=' || c == '(' || c == ')';
}

// Reads the token after this one. Half of them are marks that follow at once, and take no call.
static ALWAYS_INLINE void lex_next(const char *end, Token *token) {
  const char *at = token->text.data + token->text.size;
  if (at < end && char_is_lone_mark(*at)) {
    token->kind = (unsigned char)*at;
    token->text = (Str){at, 1};
  } else {
    lex(at, end, token);
  }
}

// Whether the name can stand without quotes after `bb.1.`, `%stack.1.` or `<mcsymbol `.
bool name_is_word(Str name);
// Whether LLVM reserves the word, which then names no opcode, class or index.
bool word_is_reserved(Str word);
