#include "filecheck/pattern.h"

#include "filecheck/numeric_parse.h"

#define FAIL(parser, at, ...)                                                                      \
  message_error(&(parser)->session->printer, (parser)->pattern->source, at, __VA_ARGS__)

typedef struct Parser {
  Session *session;
  Pattern *pattern;
  Str rest;
  const char *last_bar;
  uint32_t group_count;
} Parser;

const char *directive_suffix(DirectiveKind kind) {
  static const char SUFFIXES[][8] = {
      [DIRECTIVE_NEXT] = "-NEXT", [DIRECTIVE_SAME] = "-SAME",   [DIRECTIVE_NOT] = "-NOT",
      [DIRECTIVE_DAG] = "-DAG",   [DIRECTIVE_LABEL] = "-LABEL", [DIRECTIVE_EMPTY] = "-EMPTY",
      [DIRECTIVE_END] = ""};
  return SUFFIXES[kind];
}

static bool add_piece(Parser *parser, Piece piece) {
  Session *session = parser->session;
  if (piece.defined) {
    piece.defined->defined_by = session->pattern_count;
    piece.defined->defining_piece = session->pieces.count;
  }
  parser->pattern->has_substitutions |= piece_is_substitution(&piece);
  vec_push(&session->arena, &session->pieces, piece);
  return true;
}

// Compiles the piece's text. `at` is the place to blame.
static bool add_regex(Parser *parser, Piece piece, const char *at) {
  const Regex *regex = piece.regex = regex_get(&parser->session->regexes, piece.text);
  if (regex->error) {
    if (regex_is_past_limit(regex))
      parser->session->stopped = FILECHECK_ERROR;
    parser->pattern->never_matches = piece.group != 0;
    return FAIL(parser, at, "invalid regex: %s", regex->error);
  }
  parser->group_count += regex->group_count;
  parser->pattern->has_quirk |= regex->has_quirk;
  parser->pattern->has_numbered_backreference |= regex->has_backreference;
  return add_piece(parser, piece);
}

static bool add_plain_regex(Parser *parser, Str text) {
  return add_regex(parser, (Piece){PIECE_REGEX, .text = text}, parser->pattern->location);
}

// "{{" regex "}}"
static bool parse_regex_block(Parser *parser) {
  const char *start = parser->rest.data, *end = str_find(parser->rest, STR("}}"));
  if (!end)
    return FAIL(parser, start, "found start of regex string with no end '}}'");
  parser->rest = str_between(end + 2, str_end(parser->rest));
  Piece piece = {PIECE_REGEX, .text = str_between(start + 2, end)};
  // LLVM adds parentheses if a bar comes anywhere later, which shifts the numbers of groups.
  if (parser->last_bar && parser->last_bar > start)
    piece.group = ++parser->group_count;
  return add_regex(parser, piece, piece.text.data);
}

static bool parse_numeric_block(Parser *parser, Str text, bool legacy) {
  Session *session = parser->session;
  NumericBlock block;
  if (!numeric_parse_block(session, parser->pattern->source, text, parser->pattern->line, legacy,
                           &block))
    return false;
  Piece piece = {PIECE_EXPRESSION, .text = text, .defined = block.defined};
  if (block.defined) {
    block.defined->declared_as_number = piece.defines_number = true;
    piece.group = ++parser->group_count;
  }
  if (block.expression.terms.count) {
    piece.expression = arena_copy(&session->arena, &block.expression, sizeof block.expression);
    return add_piece(parser, piece);
  }
  piece.kind = PIECE_REGEX;
  piece.text = number_format_regex(&session->arena, block.expression.format);
  return add_regex(parser, piece, text.data);
}

static bool define_string(Parser *parser, Str name, Str rest) {
  if (name.data[0] == '@' || !str_consume(&rest, ":"))
    return FAIL(parser, name.data, "invalid name in string variable definition");
  Variable *variable = variable_named(&parser->session->variables, name);
  if (variable->declared_as_number)
    return FAIL(parser, name.data, "numeric variable with name '%.*s' already exists",
                STR_ARG(name));
  variable->declared_as_string = parser->pattern->defines_string = true;
  Piece piece = {PIECE_REGEX, .group = ++parser->group_count, .text = rest, .defined = variable};
  return rest.size ? add_regex(parser, piece, rest.data) : add_piece(parser, piece);
}

static bool use_string(Parser *parser, Str name) {
  Session *session = parser->session;
  Variable *variable = variable_named(&session->variables, name);
  if (variable->defined_by != session->pattern_count || !variable->declared_as_string) {
    variable->used_by = session->pattern_count;
    return add_piece(parser, (Piece){PIECE_STRING, .text = name, .used = variable});
  }
  const Piece *definition = &session->pieces.items[variable->defining_piece];
  if (definition->group > POSIX_LAST_BACKREFERENCE)
    return FAIL(parser, name.data, "Can't back-reference more than 9 variables");
  parser->pattern->has_quirk |= definition->regex && definition->regex->has_anchor;
  return add_piece(parser,
                   (Piece){PIECE_BACKREFERENCE, .referenced_piece = variable->defining_piece});
}

// name [":" regex] | "@LINE" [("+" | "-") digits]
static bool parse_string_block(Parser *parser, Str text) {
  size_t colon = 0;
  for (; colon < text.size && text.data[colon] != ':'; colon++)
    if (char_is_blank(text.data[colon]))
      return FAIL(parser, text.data + colon, "unexpected whitespace");
  Str rest = text;
  NameResult parsed = variable_parse_name(&rest);
  if (parsed.error)
    return message_spaced_error(&parser->session->printer, parser->pattern->source,
                                parsed.name.data, "%s", parsed.error);
  if (colon < text.size)
    return define_string(parser, parsed.name, rest);
  if (text.data[0] == '@')
    return parse_numeric_block(parser, text, true);
  if (rest.size)
    return FAIL(parser, text.data, "invalid name in string variable use");
  return use_string(parser, parsed.name);
}

// "[[" ... "]]", within which brackets nest and a backslash hides the next character.
static bool parse_variable_block(Parser *parser) {
  Str rest = parser->rest;
  for (size_t at = 2, depth = 0; at < rest.size; at++) {
    char c = rest.data[at];
    if (c == '\\') {
      at++;
    } else if (c == '[') {
      depth++;
    } else if (c == ']' && depth) {
      depth--;
    } else if (c == ']' && str_starts_with(str_drop(rest, at), "]]")) {
      Str text = {rest.data + 2, at - 2};
      parser->rest = str_drop(rest, at + 2);
      return str_consume(&text, "#") ? parse_numeric_block(parser, text, false)
                                     : parse_string_block(parser, text);
    } else if (c == ']') {
      parser->session->stopped = FILECHECK_FAILED; // LLVM's status for this one fault
      return FAIL(parser, rest.data + at, "missing closing \"]\" for regex variable");
    }
  }
  return FAIL(parser, rest.data, "Invalid substitution block, no ]] found");
}

// The offset of the next "{{" or "[[" from `at` on, or the size.
static size_t find_block(Str text, size_t at) {
  for (; at + 1 < text.size; at++)
    if ((text.data[at] == '[' || text.data[at] == '{') && text.data[at + 1] == text.data[at])
      return at;
  return text.size;
}

static bool parse_piece(Parser *parser) {
  if (str_starts_with(parser->rest, "{{"))
    return parse_regex_block(parser);
  if (str_starts_with(parser->rest, "[[") && !str_starts_with(parser->rest, "[[["))
    return parse_variable_block(parser);
  Str literal = str_take(parser->rest, find_block(parser->rest, 1));
  parser->rest = str_drop(parser->rest, literal.size);
  return add_piece(parser, (Piece){PIECE_LITERAL, .text = literal});
}

static bool parse_pieces(Parser *parser) {
  const FileCheckOptions *options = &parser->session->options;
  Pattern *pattern = parser->pattern;
  Str text = parser->rest;
  if (pattern->kind == DIRECTIVE_EMPTY && text.size)
    return FAIL(parser, text.data,
                "found non-empty check string for empty check with prefix '%.*s:'",
                STR_ARG(*pattern->prefix));
  if (pattern->kind == DIRECTIVE_EMPTY)
    return add_plain_regex(parser, STR("(\n$)"));
  if (!text.size)
    return FAIL(parser, text.data, "found empty check string with prefix '%.*s:'",
                STR_ARG(*pattern->prefix));
  bool full_line = options->match_full_lines && pattern->kind != DIRECTIVE_NOT;
  pattern->fixed = pattern->literal_modifier || (!full_line && find_block(text, 0) == text.size);
  if (pattern->fixed)
    return add_piece(parser, (Piece){PIECE_LITERAL, .text = text});

  parser->last_bar = memrchr(text.data, '|', text.size);
  if (full_line)
    add_plain_regex(parser, options->strict_whitespace ? STR("^") : STR("^ *"));
  while (parser->rest.size)
    if (!parse_piece(parser))
      return false;
  return !full_line || add_plain_regex(parser, options->strict_whitespace ? STR("$") : STR(" *$"));
}

bool check_pattern_parse(Session *session, Pattern *pattern, Str text) {
  bool keep_blanks = session->options.strict_whitespace && session->options.match_full_lines;
  Parser parser = {session, pattern, .rest = keep_blanks ? text : drop_trailing_blanks(text)};
  session->pattern_count++;
  session->pieces.count = 0;
  bool valid = parse_pieces(&parser);
  vec_each (piece, &session->pieces) {
    pattern->feeds_itself |= piece->defined && piece->defined->used_by == session->pattern_count;
  }
  pattern->piece_count = session->pieces.count;
  if (pattern->piece_count)
    pattern->pieces =
        arena_copy(&session->arena, session->pieces.items, pattern->piece_count * sizeof(Piece));
  return valid;
}
