#include "language/lexer.h"

static const bool IN_WORD[256] = {
    ['0' ... '9'] = 1, ['A' ... 'Z'] = 1, ['a' ... 'z'] = 1, ['_'] = 1};

static const char *skip_word(const char *at) {
  while (IN_WORD[(unsigned char)*at])
    at++;
  return at;
}

static const char *skip_blanks(const char *at, const char *end, bool newlines_too) {
  for (;; at++) {
    if (*at == '#' || *at == ';') {
      const char *newline = memchr(at, '\n', (size_t)(end - at));
      at = newline ? newline : end;
    }
    if (!char_is_space(*at) || (*at == '\n' && !newlines_too))
      return at;
  }
}

static Token read_number(const char *start) {
  const char *at = skip_word(start);
  if (at[0] != '.' || !char_is_digit(at[1]))
    return (Token){TOKEN_NUMBER, str_between(start, at)};
  at = skip_word(at + 1);
  if ((at[-1] == 'e' || at[-1] == 'E') && (*at == '+' || *at == '-'))
    at = skip_word(at + 1);
  return (Token){TOKEN_FLOAT, str_between(start, at)};
}

// C's operators are invalid as a whole, rather than taken for two of ours.
static size_t symbol_size(const char *at) {
  switch (at[0]) {
  case '&':
  case '|':
  case '/': return at[1] != at[0];
  case '-': return at[1] != '>';
  case '.': return at[1] == '.' && at[2] == '.' ? 3 : 0;
  case ':': return at[1] == '_' || at[1] == ':' ? 2 : 1;
  case '=': return at[1] == '=' || at[1] == '>' ? 2 : 1;
  case '!': return at[1] == '=' ? 2 : 0;
  case '<':
  case '>': return at[1] == at[0] || at[1] == '=' ? 2 : 1;
  default: return at[0] && strchr("()[]{},+*^~?", at[0]) ? 1 : 0;
  }
}

static Token read_token(const char *at, const char *end) {
  if (at == end)
    return (Token){TOKEN_END, {at, 0}};
  if (*at == '\n')
    return (Token){TOKEN_NEWLINE, {at, 1}};
  if (IN_WORD[(unsigned char)*at])
    return char_is_digit(*at) ? read_number(at)
                              : (Token){TOKEN_WORD, str_between(at, skip_word(at + 1))};
  if (*at == '%' && char_is_word(at[1]))
    return (Token){TOKEN_VALUE, str_between(at, skip_word(at + 1))};
  size_t size = symbol_size(at);
  return (Token){size ? TOKEN_SYMBOL : TOKEN_INVALID, {at, MAX(size, 1)}};
}

// Whether a line that ends in this token goes on.
static bool awaits_more(Token token) {
  if (token.kind == TOKEN_WORD)
    return str_is(token.text, "and") || str_is(token.text, "or");
  if (token.kind != TOKEN_SYMBOL)
    return token.kind == TOKEN_NEWLINE;
  char last = token.text.data[token.text.size - 1];
  return last != ')' && last != ']' && last != '}' && last != '.' && last != '>';
}

void lexer_advance(Lexer *lexer) {
  Token token = lexer->token;
  if (token.kind == TOKEN_SYMBOL) {
    char symbol = token.text.data[0];
    if (symbol == '(' || symbol == '[' || symbol == '{')
      lexer->open_brackets++;
    else if (lexer->open_brackets && (symbol == ')' || symbol == ']' || symbol == '}'))
      lexer->open_brackets--;
  }
  const char *at = token.text.data + token.text.size;
  if (token.kind != TOKEN_NEWLINE)
    lexer->previous_end = at;
  at += *at == ' ';
  if (*at <= '#' || *at == ';') // most tokens follow one space at most
    at = skip_blanks(at, lexer->end, lexer->open_brackets || awaits_more(token));
  lexer->token = read_token(at, lexer->end);
}

Lexer lexer_start(Str text) {
  Lexer lexer = {{TOKEN_NEWLINE, {text.data, 0}}, text.data, text.data + text.size, 0};
  lexer_advance(&lexer);
  return lexer;
}
