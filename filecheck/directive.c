#include "filecheck/directive.h"

#include "filecheck/pattern.h"

#define FAIL(reader, at, ...)                                                                      \
  message_error(&(reader)->session->printer, &(reader)->session->checks, at, __VA_ARGS__)

typedef struct Prefix {
  const Str *text;
  bool is_comment, used;
  const char *next; // its next occurrence, or NULL
} Prefix;

typedef struct Reader {
  Session *session;
  VEC(Prefix) prefixes;
  Str rest;
  const char *counted; // lines have been counted up to here
  uint32_t line;
  Pattern **link;
  bool has_ordered;  // there has been a directive other than CHECK-DAG and CHECK-NOT
  bool ends_ordered; // and the last one is such
} Reader;

typedef enum Suffix { SUFFIX_NONE, SUFFIX_VALID, SUFFIX_BAD_NOT, SUFFIX_BAD_COUNT } Suffix;

// modifiers = ["{" "LITERAL" ("," "LITERAL")* "}"] ":"
static Suffix parse_modifiers(Str *rest, Pattern *pattern) {
  if (str_consume(rest, "{")) {
    do {
      *rest = str_trim_left(*rest);
      if (!str_consume(rest, "LITERAL"))
        return SUFFIX_NONE;
      *rest = str_trim_left(*rest);
    } while (str_consume(rest, ","));
    pattern->literal_modifier = true;
    if (!str_consume(rest, "}"))
      return SUFFIX_NONE;
  }
  return str_consume(rest, ":") ? SUFFIX_VALID : SUFFIX_NONE;
}

static Suffix parse_count(Str *rest, Pattern *pattern) {
  Str after = *rest;
  bool negative = str_consume(&after, "-");
  uint64_t count = 0;
  if (!str_to_u64(number_take_digits(&after, 10), &count) || count > (uint64_t)INT64_MAX + negative)
    return SUFFIX_BAD_COUNT;
  *rest = after;
  if (negative || count == 0 || count > INT32_MAX ||
      !(str_starts_with(after, ":") || str_starts_with(after, "{")))
    return SUFFIX_BAD_COUNT;
  pattern->count = count;
  return parse_modifiers(rest, pattern);
}

static bool consume_kind(Str *rest, DirectiveKind *kind) {
  for (*kind = DIRECTIVE_NEXT; *kind < DIRECTIVE_END; ++*kind)
    if (str_consume(rest, directive_suffix(*kind) + 1))
      return true;
  return false;
}

// As in CHECK-DAG-NOT: and CHECK-NOT-NEXT:.
static bool combines_with_not(DirectiveKind first, Str rest) {
  DirectiveKind second;
  return str_consume(&rest, "-") && consume_kind(&rest, &second) && str_starts_with(rest, ":") &&
         (first == DIRECTIVE_NOT) != (second == DIRECTIVE_NOT) && first != DIRECTIVE_LABEL &&
         second != DIRECTIVE_LABEL;
}

// suffix = ["-" (kind | "COUNT-" digits)] modifiers
static Suffix parse_suffix(Str *rest, Pattern *pattern) {
  if (!str_consume(rest, "-") && !str_consume(rest, "_"))
    return parse_modifiers(rest, pattern);
  if (str_consume(rest, "COUNT-"))
    return parse_count(rest, pattern);
  Str after = *rest;
  DirectiveKind kind;
  if (!consume_kind(&after, &kind))
    return SUFFIX_NONE;
  if (combines_with_not(kind, after))
    return SUFFIX_BAD_NOT;
  *rest = after;
  pattern->kind = kind;
  return parse_modifiers(rest, pattern);
}

// The prefix that occurs first; of those that start at the same place, the longest.
static Prefix *next_prefix(Reader *reader) {
  Prefix *first = NULL;
  vec_each (prefix, &reader->prefixes) {
    if (prefix->next && prefix->next < reader->rest.data)
      prefix->next = find_nearby(reader->rest, *prefix->text);
    if (prefix->next && (!first || prefix->next < first->next ||
                         (prefix->next == first->next && prefix->text->size > first->text->size)))
      first = prefix;
  }
  return first;
}

static void count_lines(Reader *reader, const char *end) {
  for (const char *at = reader->counted; (at = memchr(at, '\n', end - at)); at++)
    reader->line++;
  reader->counted = end;
}

static Str take_rest_of_line(Reader *reader) {
  const FileCheckOptions *options = &reader->session->options;
  if (!options->strict_whitespace || !options->match_full_lines)
    reader->rest = skip_blanks(reader->rest);
  // strcspn, because the text ends in a NUL; it may also hold some.
  size_t size = strcspn(reader->rest.data, "\n\r");
  while (size < reader->rest.size && reader->rest.data[size] == '\0')
    size += 1 + strcspn(reader->rest.data + size + 1, "\n\r");
  Str line = str_take(reader->rest, size);
  reader->rest = str_drop(reader->rest, size);
  reader->counted = reader->rest.data;
  return line;
}

static void append(Reader *reader, const Pattern *pattern) {
  *reader->link = arena_copy(&reader->session->arena, pattern, sizeof *pattern);
  reader->link = &(*reader->link)->next;
  reader->ends_ordered = pattern->kind != DIRECTIVE_DAG && pattern->kind != DIRECTIVE_NOT;
  reader->has_ordered |= reader->ends_ordered;
}

static bool read_pattern(Reader *reader, const char *start, Pattern *pattern) {
  Str text = take_rest_of_line(reader), prefix = *pattern->prefix;
  DirectiveKind kind = pattern->kind;
  pattern->location = text.data;
  if (!check_pattern_parse(reader->session, pattern, text))
    return false;
  if (kind == DIRECTIVE_LABEL && (pattern->has_substitutions || pattern->defines_string))
    return FAIL(reader, start, "found '%.*s-LABEL:' with variable definition or use",
                STR_ARG(prefix));
  if (!reader->has_ordered &&
      (kind == DIRECTIVE_NEXT || kind == DIRECTIVE_SAME || kind == DIRECTIVE_EMPTY))
    return FAIL(reader, start, "found '%.*s%s' without previous '%.*s: line", STR_ARG(prefix),
                directive_suffix(kind), STR_ARG(prefix));
  append(reader, pattern);
  return true;
}

// Reads the directive that the prefix starts, or steps over the word that it is only part of.
static bool read_occurrence(Reader *reader, Prefix *prefix) {
  const char *start = prefix->next;
  Str name = *prefix->text;
  bool starts_word = start == reader->rest.data || !char_is_in_prefix(start[-1]);
  reader->rest = str_between(start + name.size, str_end(reader->rest));
  count_lines(reader, start);

  Pattern pattern = {
      .source = &reader->session->checks, .prefix = prefix->text, .line = reader->line, .count = 1};
  Str after = reader->rest;
  Suffix suffix = SUFFIX_NONE;
  if (starts_word && (!prefix->is_comment || str_starts_with(after, ":")))
    suffix = parse_suffix(&after, &pattern);
  if (suffix == SUFFIX_NONE) {
    str_cut_while(&reader->rest, char_is_in_prefix);
    return true;
  }
  if (str_starts_with(reader->rest, "_"))
    return FAIL(reader, start, "misspelled directive '%.*s'",
                STR_ARG(str_between(start, after.data)));
  // If the file ends with the suffix, LLVM takes the suffix for the pattern.
  if (after.size)
    reader->rest = after;
  if (suffix == SUFFIX_BAD_NOT)
    return FAIL(reader, reader->rest.data, "unsupported -NOT combo on prefix '%.*s'",
                STR_ARG(name));
  if (suffix == SUFFIX_BAD_COUNT)
    return FAIL(reader, reader->rest.data, "invalid count in -COUNT specification on prefix '%.*s'",
                STR_ARG(name));
  prefix->used = true;
  if (!prefix->is_comment)
    return read_pattern(reader, start, &pattern);
  take_rest_of_line(reader);
  return true;
}

// LLVM reports a malformed one, and goes on with as much of it as was read.
static void read_implicit_pattern(Session *session, Str text) {
  static const Str PREFIX = {"IMPLICIT-CHECK", sizeof "IMPLICIT-CHECK" - 1};
  const Str flag = STR("-implicit-check-not='");
  Text *source = arena_new(&session->arena, Text);
  *source =
      (Text){"command line", str_format(&session->arena, "%.*s%.*s'", STR_ARG(flag), STR_ARG(text)),
             .implicit_number = session->implicit_patterns.count + 1};
  text = (Str){source->content.data + flag.size, source->content.size - flag.size - 1};
  Pattern *pattern = arena_new(&session->arena, Pattern);
  *pattern = (Pattern){.source = source,
                       .location = text.data,
                       .prefix = &PREFIX,
                       .count = 1,
                       .kind = DIRECTIVE_NOT};
  check_pattern_parse(session, pattern, text);
  vec_push(&session->arena, &session->implicit_patterns, pattern);
}

static int compare_texts(const void *a, const void *b) {
  return str_compare(*(const Str *)a, *(const Str *)b);
}

static bool check_prefixes_are_used(const Reader *reader) {
  Session *session = reader->session;
  FileCheckList unused = {0};
  vec_each (prefix, &reader->prefixes) {
    if (!prefix->is_comment && !prefix->used)
      vec_push(&session->arena, &unused, *prefix->text);
  }
  bool some_used = unused.count < session->options.check_prefixes.count;
  if (!unused.count || (some_used && session->options.allow_unused_prefixes) ||
      (session->default_prefix && session->implicit_patterns.count))
    return true;
  vec_sort(&unused, compare_texts);
  Buf *out = &session->printer.out;
  buf_format(out, "error: no check strings found with prefix%s", unused.count > 1 ? "es" : "");
  for (uint32_t i = 0; i < unused.count; i++)
    buf_format(out, "%s '%.*s:'", i ? "," : "", STR_ARG(unused.items[i]));
  buf_char(out, '\n');
  return false;
}

static void add_prefixes(Reader *reader, const FileCheckList *list, bool is_comment) {
  vec_each (text, list) {
    vec_push(&reader->session->arena, &reader->prefixes,
             (Prefix){text, is_comment, .next = find_nearby(reader->rest, *text)});
  }
}

bool directives_read(Session *session) {
  vec_each (text, &session->options.implicit_check_not) {
    read_implicit_pattern(session, *text);
    if (session->stopped)
      return false;
  }
  Str text = session->checks.content;
  Reader reader = {session, .rest = text, .counted = text.data, .line = 1,
                   .link = &session->first_pattern};
  add_prefixes(&reader, &session->options.check_prefixes, false);
  add_prefixes(&reader, &session->options.comment_prefixes, true);
  for (Prefix *prefix; (prefix = next_prefix(&reader));)
    if (!read_occurrence(&reader, prefix))
      return false;
  if (!reader.ends_ordered || session->implicit_patterns.count)
    append(&reader, &(Pattern){.source = &session->checks,
                               .location = reader.rest.data,
                               .count = 1,
                               .kind = DIRECTIVE_END});
  return check_prefixes_are_used(&reader);
}
