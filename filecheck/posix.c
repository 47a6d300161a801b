#include "filecheck/posix.h"

#include "base/limits.h"
#include "filecheck/bracket.h"

#define UNBALANCED "parentheses not balanced"
#define BAD_OPERAND "repetition-operator operand invalid"
#define BAD_COUNT "invalid repetition count(s)"

typedef struct Parser {
  Arena *arena;
  Str rest;
  bool ignore_case;
  const char *error;
  uint32_t depth, group_count;
  const PosixNode *closed_groups[POSIX_LAST_BACKREFERENCE + 1];
} Parser;

// Keeps the first error, and ends the parse by leaving nothing to read.
static void fail(Parser *parser, const char *error) {
  if (!parser->error)
    parser->error = error;
  parser->rest.size = 0;
}

static bool sees_digit(const Parser *parser, size_t ahead) {
  return ahead < parser->rest.size && char_is_digit(parser->rest.data[ahead]);
}

static char take(Parser *parser) {
  char c = parser->rest.data[0];
  parser->rest = str_drop(parser->rest, 1);
  return c;
}

static PosixNode *new_node(Parser *parser, PosixKind kind) {
  PosixNode *node = arena_new(parser->arena, PosixNode);
  node->kind = kind;
  return node;
}

static PosixNode *new_anchor(Parser *parser, Anchor anchor) {
  PosixNode *node = new_node(parser, POSIX_ANCHOR);
  node->anchor = anchor;
  return node;
}

static PosixNode *new_literal(Parser *parser, char literal) {
  PosixNode *node = new_node(parser, POSIX_BYTES);
  node->is_literal = true;
  node->literal = literal;
  byte_set_add(&node->bytes, literal);
  if (parser->ignore_case)
    byte_set_add_other_cases(&node->bytes);
  return node;
}

static PosixNode *parse_choice(Parser *parser);

// group = "(" [choice] ")"
static PosixNode *parse_group(Parser *parser) {
  PosixNode *group = new_node(parser, POSIX_GROUP);
  group->group_number = ++parser->group_count;
  if (!parser->rest.size)
    fail(parser, UNBALANCED);
  if (++parser->depth > LIMIT_NESTING)
    fail(parser, POSIX_TOO_DEEP);
  group->child =
      str_starts_with(parser->rest, ")") ? new_node(parser, POSIX_SEQUENCE) : parse_choice(parser);
  parser->depth--;
  if (!str_consume(&parser->rest, ")"))
    fail(parser, UNBALANCED);
  if (group->group_number <= POSIX_LAST_BACKREFERENCE)
    parser->closed_groups[group->group_number] = group;
  return group;
}

static PosixNode *parse_escape(Parser *parser) {
  if (!parser->rest.size) {
    fail(parser, "trailing backslash (\\)");
    return new_literal(parser, '\\');
  }
  char c = take(parser);
  if (c < '1' || c > '9')
    return new_literal(parser, c);
  PosixNode *node = new_node(parser, POSIX_BACKREFERENCE);
  node->referenced_group = parser->closed_groups[c - '0'];
  if (!node->referenced_group)
    fail(parser, "invalid backreference number");
  return node;
}

static PosixNode *parse_bracket(Parser *parser) {
  if (str_consume(&parser->rest, "[:<:]]"))
    return new_anchor(parser, ANCHOR_WORD_START);
  if (str_consume(&parser->rest, "[:>:]]"))
    return new_anchor(parser, ANCHOR_WORD_END);
  PosixNode *node = new_node(parser, POSIX_BYTES);
  const char *error = bracket_parse(&parser->rest, parser->ignore_case, &node->bytes);
  if (error)
    fail(parser, error);
  return node;
}

static PosixNode *parse_atom(Parser *parser) {
  char c = take(parser);
  switch (c) {
  case '(': return parse_group(parser);
  case '[': return parse_bracket(parser);
  case '\\': return parse_escape(parser);
  case '^': return new_anchor(parser, ANCHOR_LINE_START);
  case '$': return new_anchor(parser, ANCHOR_LINE_END);
  case '.': {
    PosixNode *node = new_node(parser, POSIX_BYTES);
    byte_set_invert(&node->bytes);
    return node;
  }
  default:
    if (c == ')')
      fail(parser, UNBALANCED);
    if (c == '*' || c == '+' || c == '?' || (c == '{' && sees_digit(parser, 0)))
      fail(parser, BAD_OPERAND);
    return new_literal(parser, c);
  }
}

static uint32_t parse_count(Parser *parser) {
  uint32_t count = 0;
  while (sees_digit(parser, 0) && count < POSIX_UNBOUNDED)
    count = count * 10 + (take(parser) - '0');
  if (count >= POSIX_UNBOUNDED)
    fail(parser, BAD_COUNT);
  return count;
}

// bounds = count ["," [count]] "}"
static void parse_bounds(Parser *parser, PosixNode *repeat) {
  repeat->least = repeat->most = parse_count(parser);
  if (str_consume(&parser->rest, ","))
    repeat->most = sees_digit(parser, 0) ? parse_count(parser) : POSIX_UNBOUNDED;
  if (repeat->least > repeat->most)
    fail(parser, BAD_COUNT);
  if (!str_consume(&parser->rest, "}"))
    fail(parser, str_contains(parser->rest, "}") ? BAD_COUNT : "braces not balanced");
}

static bool sees_repetition(const Parser *parser) {
  char c = parser->rest.size ? parser->rest.data[0] : '\0';
  return c == '*' || c == '+' || c == '?' || (c == '{' && sees_digit(parser, 1));
}

// item = atom ["*" | "+" | "?" | "{" bounds]
static PosixNode *parse_item(Parser *parser) {
  PosixNode *atom = parse_atom(parser);
  if (!sees_repetition(parser))
    return atom;
  char symbol = take(parser);
  if (atom->kind == POSIX_ANCHOR && atom->anchor == ANCHOR_LINE_START)
    fail(parser, BAD_OPERAND);
  PosixNode *repeat = new_node(parser, POSIX_REPEAT);
  repeat->child = atom;
  repeat->least = symbol == '+';
  repeat->most = symbol == '?' ? 1 : POSIX_UNBOUNDED;
  repeat->counted = symbol == '{';
  if (repeat->counted)
    parse_bounds(parser, repeat);
  if (sees_repetition(parser))
    fail(parser, BAD_OPERAND);
  return repeat;
}

// sequence = item+
static PosixNode *parse_sequence(Parser *parser) {
  PosixNode *sequence = new_node(parser, POSIX_SEQUENCE);
  PosixNode **link = &sequence->child;
  bool empty = true;
  while (parser->rest.size && !str_starts_with(parser->rest, "|") &&
         !(parser->depth && str_starts_with(parser->rest, ")"))) {
    PosixNode *item = *link = parse_item(parser);
    link = &item->next;
    empty &= item->kind == POSIX_REPEAT && item->most == 0;
  }
  if (empty)
    fail(parser, "empty (sub)expression");
  return sequence;
}

// choice = sequence ("|" sequence)*
static PosixNode *parse_choice(Parser *parser) {
  PosixNode *first = parse_sequence(parser);
  for (PosixNode *last = first; str_consume(&parser->rest, "|"); last = last->next)
    last->next = parse_sequence(parser);
  if (!first->next)
    return first;
  PosixNode *choice = new_node(parser, POSIX_CHOICE);
  choice->child = first;
  return choice;
}

PosixTree posix_parse(Arena *arena, Str text, bool ignore_case) {
  Parser parser = {.arena = arena, .rest = text, .ignore_case = ignore_case};
  const PosixNode *root = parse_choice(&parser);
  return (PosixTree){parser.error, root, parser.group_count};
}

bool posix_contains(const PosixNode *node, PosixKind kind) {
  for (const PosixNode *part = node->child; part; part = part->next)
    if (posix_contains(part, kind))
      return true;
  return node->kind == kind;
}

bool posix_may_match_newline(const PosixNode *node) {
  for (const PosixNode *part = node->child; part; part = part->next)
    if (posix_may_match_newline(part))
      return true;
  return byte_set_has(&node->bytes, '\n');
}

bool posix_first_bytes(const PosixNode *node, ByteSet *first) {
  switch (node->kind) {
  case POSIX_BYTES:
    for (size_t i = 0; i < COUNT_OF(first->words); i++)
      first->words[i] |= node->bytes.words[i];
    return false;
  case POSIX_ANCHOR: return true;
  case POSIX_BACKREFERENCE: memset(first, UINT8_MAX, sizeof *first); return true;
  case POSIX_REPEAT: return posix_first_bytes(node->child, first) || node->least == 0;
  case POSIX_CHOICE: {
    bool may_be_empty = false;
    for (const PosixNode *part = node->child; part; part = part->next)
      may_be_empty |= posix_first_bytes(part, first);
    return may_be_empty;
  }
  default:
    for (const PosixNode *part = node->child; part; part = part->next)
      if (!posix_first_bytes(part, first))
        return false;
    return true;
  }
}
