// Hints for syntax errors where the text would be valid in MIR, C or TableGen, but not in a rule.
#include "language/parser.h"

static const struct {
  const char *start, *advice;
} ADVICE[] = {
    {"&&", "write 'and'"},
    {"||", "write 'or'"},
    {"!", "write 'not'"},
    {"% ", "write 'mod'"},
    {"---", "a rule file holds rules, not functions"},
    {"->", "the arrow is '=>'"},
    {"=>", "the arrow has a line of its own, below the lines to match"},
    {"//", "a comment starts with '#'"},
    {"/*", "a comment starts with '#'"},
    {"$", "a rule has no physical registers: write %name, and leave out the COPY that sets it"},
    {"(G_", "give that instruction a line of its own above, and use its result"},
    {"debug-location", "a rule has no debug locations"},
    {"target ", "a file names one target, above its first rule"},
    {"if ", "a guard goes between the lines to match and the arrow"},
};

static bool is_pointer_type(Str word) {
  uint64_t address_space;
  return str_consume(&word, "p") && str_to_u64(word, &address_space);
}

const char *parser_advice(const Parser *parser) {
  Str word = parser->lexer.token.text, rest = str_between(word.data, parser->lexer.end);
  for (size_t i = 0; i < COUNT_OF(ADVICE); i++)
    if (str_starts_with(rest, ADVICE[i].start))
      return ADVICE[i].advice;
  if (is_pointer_type(word))
    return "a pointer's size depends on the target: leave the type out, or guard with is_pointer";
  if (flag_find(word.data, word.size))
    return "flags go before the opcode";
  return NULL;
}
