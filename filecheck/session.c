#include "filecheck/session.h"

#include "base/limits.h"
#include "filecheck/check.h"
#include "filecheck/defines.h"
#include "filecheck/directive.h"
#include "filecheck/dump.h"

enum { DEFAULT_DUMP_CONTEXT = 5 };

static bool check_defines(Session *session) {
  bool valid = true;
  vec_each (definition, &session->options.defines) {
    const char *equals = str_find(*definition, STR("="));
    if (equals && equals != definition->data)
      continue;
    buf_format(&session->printer.out, "Missing %s in command-line definition '-D%.*s'\n",
               equals ? "variable name" : "equal sign", STR_ARG(*definition));
    valid = false;
  }
  return valid;
}

static const char *prefix_fault(Session *session, Map *seen, Str prefix) {
  if (!prefix.size)
    return "must not be the empty string";
  for (size_t i = 0; i < prefix.size; i++)
    if (!char_is_in_prefix(prefix.data[i]))
      return "must start with a letter and contain only alphanumeric characters, hyphens, and "
             "underscores";
  if (map_slot(&session->arena, seen, prefix)->number++)
    return "must be unique among check and comment prefixes";
  return NULL;
}

static bool check_prefixes(Session *session, Map *seen, const char *kind, FileCheckList prefixes) {
  vec_each (prefix, &prefixes) {
    const char *fault = prefix_fault(session, seen, *prefix);
    if (!fault)
      continue;
    Buf *out = &session->printer.out;
    buf_format(out, "error: supplied %s prefix %s", kind, fault);
    if (prefix->size)
      buf_format(out, ": '%.*s'", STR_ARG(*prefix));
    buf_char(out, '\n');
    return false;
  }
  return true;
}

// The defaults count as seen, so that a supplied prefix is blamed for any clash with them.
static void default_prefixes(Session *session, Map *seen, FileCheckList *list, Str defaults) {
  if (list->count)
    return;
  *list = (FileCheckList){0};
  while (defaults.size) {
    vec_push(&session->arena, list, str_cut(&defaults, ','));
    map_slot(&session->arena, seen, vec_last(list))->number++;
  }
}

bool session_begin(Session *session, const FileCheckOptions *options, FILE *messages) {
  Arena *arena = &session->arena;
  *session = (Session){*options,
                       .default_prefix = !options->check_prefixes.count,
                       .printer = {arena, messages, .color = options->color},
                       .variables.arena = arena,
                       .calculator.arena = arena,
                       .regexes = {arena, .ignore_case = options->ignore_case}};
  FileCheckOptions *own = &session->options;
  own->verbose |= own->very_verbose;
  if (!own->dump)
    own->dump = FILECHECK_DUMP_FAIL;
  if (!own->dump_filter)
    own->dump_filter =
        own->dump == FILECHECK_DUMP_ALWAYS ? FILECHECK_FILTER_ALL : FILECHECK_FILTER_ERROR;
  if (!own->has_dump_context)
    own->dump_context = DEFAULT_DUMP_CONTEXT;
  Map seen = {0};
  default_prefixes(session, &seen, &own->check_prefixes, STR("CHECK"));
  default_prefixes(session, &seen, &own->comment_prefixes, STR("COM,RUN"));
  return check_defines(session) &&
         check_prefixes(session, &seen, "check", options->check_prefixes) &&
         check_prefixes(session, &seen, "comment", options->comment_prefixes);
}

static void drop_carriage_returns(Buf *text) {
  char *data = text->data;
  if (!memchr(data, '\r', text->size))
    return;
  size_t size = 0;
  for (size_t i = 0; i < text->size; i++)
    if (data[i] != '\r' || data[i + 1] != '\n')
      data[size++] = data[i];
  text->size = size;
}

// Whether a space is followed by another among the next eight bytes, or just after them.
static bool has_double_space(const char *text) {
  const uint64_t ones = UINT64_MAX / UINT8_MAX, spaces = ones * ' ', top_bits = ones << 7;
  uint64_t here = 0, next = 0;
  memcpy(&here, text, sizeof here);
  memcpy(&next, text + 1, sizeof next);
  uint64_t differences = (here ^ spaces) | (next ^ spaces);
  return (differences - ones) & ~differences & top_bits;
}

// Each run of spaces and tabs becomes one space.
static void collapse_blanks(Buf *text) {
  enum { STRIDE = sizeof(uint64_t) };
  char *out = text->data;
  const char *in = out, *end = out + text->size;
  for (char *tab = out; (tab = memchr(tab, '\t', end - tab));)
    *tab = ' ';
  while (in < end) {
    for (; end - in >= STRIDE && !has_double_space(in); in += STRIDE, out += STRIDE)
      memmove(out, in, STRIDE);
    for (const char *stop = in + MIN(STRIDE, end - in); in < stop; in++) {
      *out = *in;
      out += (in[0] != ' ') | (in[1] != ' ');
    }
  }
  text->size = out - text->data;
}

static Text canonical_text(const Session *session, const char *name, Buf *text) {
  buf_view(text);
  drop_carriage_returns(text);
  if (!session->options.strict_whitespace)
    collapse_blanks(text);
  return (Text){session_display_name(name), .content = buf_view(text)};
}

FileCheckResult session_read_checks(Session *session, const char *name, Buf *text) {
  session->check_name = name;
  session->checks = canonical_text(session, name, text);
  if (defines_apply(session) && directives_read(session))
    return FILECHECK_PASSED;
  return session->stopped ? session->stopped : FILECHECK_ERROR;
}

bool session_accepts_size(Session *session, const char *name, size_t size) {
  if (size || session->options.allow_empty)
    return true;
  buf_format(&session->printer.out, "FileCheck error: '%s' is empty.\n", name);
  return false;
}

FileCheckResult session_check_input(Session *session, const char *name, Buf *text) {
  const FileCheckOptions *options = &session->options;
  session->input = canonical_text(session, name, text);
  search_init(&session->search, &session->arena, session->input.content, options->ignore_case);
  bool hold = check_all_directives(session);
  if (session->stopped)
    return session->stopped;
  if (options->dump == FILECHECK_DUMP_ALWAYS || (options->dump == FILECHECK_DUMP_FAIL && !hold))
    dump_annotated_input(session);
  return hold ? FILECHECK_PASSED : FILECHECK_FAILED;
}

void session_end(Session *session) {
  buf_flush(&session->printer.out, session->printer.stream);
  search_free(&session->search);
  regex_cache_free(&session->regexes);
  calculator_free(&session->calculator);
  whole_regex_free(&session->whole);
  buf_free(&session->scratch);
  arena_free(&session->arena);
}

FileCheckResult filecheck_texts(const FileCheckOptions *options, FileCheckText checks,
                                FileCheckText input, FILE *messages) {
  if (MAX(checks.content.size, input.content.size) > LIMIT_FILE_BYTES) {
    fputs("FileCheck error: the text is too large.\n", messages);
    return FILECHECK_ERROR;
  }
  Session session;
  Buf check_text = {0}, input_text = {0};
  buf_str(&check_text, checks.content);
  buf_str(&input_text, input.content);
  FileCheckResult result = session_begin(&session, options, messages)
                               ? session_read_checks(&session, checks.name, &check_text)
                               : FILECHECK_ERROR;
  if (result == FILECHECK_PASSED)
    result = session_accepts_size(&session, input.name, input_text.size)
                 ? session_check_input(&session, input.name, &input_text)
                 : FILECHECK_ERROR;
  session_end(&session);
  buf_free(&check_text);
  buf_free(&input_text);
  return result;
}
