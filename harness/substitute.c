#include "harness/substitute.h"

#include "base/limits.h"

#include <limits.h>
#include <stdlib.h>

enum { LONGEST_COMMAND = 1024 * 1024 };

// Copies up to the next %, passing over each %%. False at the end of the text.
static bool copy_to_percent(Str *rest, Buf *out) {
  while (rest->size) {
    const char *percent = memchr(rest->data, '%', rest->size);
    size_t size = percent ? (size_t)(percent - rest->data) : rest->size;
    bool doubled = str_starts_with(str_drop(*rest, size), "%%");
    size += doubled ? 2 : 0;
    buf_str(out, str_take(*rest, size));
    *rest = str_drop(*rest, size);
    if (percent && !doubled)
      return true;
  }
  return false;
}

static void copy_character(Str *rest, Buf *out) {
  buf_str(out, str_take(*rest, 1));
  *rest = str_drop(*rest, 1);
}

static bool consume_line_offset(Str *rest, int64_t *offset) {
  Str after = *rest;
  if (!str_consume(&after, "%(line") || !str_contains(after, ")"))
    return false;
  Str inside = str_trim(str_cut(&after, ')'));
  bool negative = str_consume(&inside, "-");
  uint64_t distance = 0;
  if ((negative || inside.size) &&
      !((negative || str_consume(&inside, "+")) && str_to_u64(str_trim(inside), &distance)))
    return false;
  distance = MIN(distance, UINT32_MAX);
  *offset = negative ? -(int64_t)distance : (int64_t)distance;
  *rest = after;
  return true;
}

void substitute_line_number(Str text, size_t line, Buf *out) {
  while (copy_to_percent(&text, out)) {
    int64_t offset;
    if (consume_line_offset(&text, &offset))
      buf_i64(out, (int64_t)line + offset);
    else
      copy_character(&text, out);
  }
}

typedef struct Choices {
  Str rest;
  const Features *features;
  Buf out;
  const char *fault;
} Choices;

static void choose(Choices *choices, unsigned depth);

static void choose_branch(Choices *choices, bool taken, unsigned depth) {
  size_t size_before = choices->out.size;
  choose(choices, depth + 1);
  if (!choices->fault && !str_consume(&choices->rest, "%}"))
    choices->fault = "a branch of %if has no closing %}";
  if (!taken)
    choices->out.size = size_before;
}

// if := "%if" condition "%{" text "%}" ("%else" "%{" text "%}")?
static void choose_if(Choices *choices, unsigned depth) {
  const char *open = str_find(choices->rest, STR("%{"));
  bool holds;
  if (depth > LIMIT_NESTING) {
    choices->fault = "%if is nested too deeply";
    return;
  }
  if (!open ||
      !condition_evaluate(str_between(choices->rest.data, open), choices->features, &holds)) {
    choices->fault = "%if needs a condition and then %{";
    return;
  }
  choices->rest = str_between(open + 2, str_end(choices->rest));
  choose_branch(choices, holds, depth);
  Str after = str_trim_left(choices->rest);
  if (choices->fault || !str_consume(&after, "%else"))
    return;
  choices->rest = str_trim_left(after);
  if (str_consume(&choices->rest, "%{"))
    choose_branch(choices, !holds, depth);
  else
    choices->fault = "%else needs %{";
}

static void choose(Choices *choices, unsigned depth) {
  while (!choices->fault && copy_to_percent(&choices->rest, &choices->out)) {
    if (depth && str_starts_with(choices->rest, "%}"))
      return;
    if (str_consume(&choices->rest, "%if "))
      choose_if(choices, depth);
    else
      copy_character(&choices->rest, &choices->out);
  }
}

static Str apply_definition(const Definition *definition, Arena *arena, Str text) {
  if (!str_find(text, definition->name))
    return text;
  Buf out = {0};
  while (out.size <= LONGEST_COMMAND && copy_to_percent(&text, &out)) {
    if (str_equal(str_take(text, definition->name.size), definition->name)) {
      buf_str(&out, definition->value);
      text = str_drop(text, definition->name.size);
    } else {
      copy_character(&text, &out);
    }
  }
  return buf_finish(&out, arena);
}

// Each of these is shell text.
static const struct {
  const char *name, *value;
} CONSTANTS[] = {
    {"%%", "%"},
    {"%{pathsep}", ":"},
    {"%{fs-src-root}", "/"},
    {"%{fs-tmp-root}", "/"},
    {"%{fs-sep}", "/"},
    {"%ProtectFileCheckOutput", "env -u FILECHECK_OPTS"},
    {"%python", "python3"},
    {"%llc_dwarf", "llc"},
};

static Str path_for_letter(const Substitutions *substitutions, char letter) {
  if (!letter || !strchr("sSptT", letter))
    return (Str){0};
  if (letter == 's' && substitutions->stand_in)
    return str_from(substitutions->stand_in);
  const char *path =
      letter == 't' || letter == 'T' ? substitutions->temporary_path : substitutions->test_path;
  if (letter == 's' || letter == 't')
    return str_from(path);
  return str_between(path, MAX(strrchr(path, '/'), path + 1));
}

static Str stem_of(Str path) {
  Str name = str_from(basename(path.data));
  return str_ends_with(name, ".tmp") ? str_take(name, name.size - strlen(".tmp")) : name;
}

// The part after the colon in %{s:real}. Returns no text if it is unknown.
static Str modify_path(Arena *arena, Str path, Str modifier) {
  path = str_copy(arena, path);
  if (str_is(modifier, "basename"))
    return str_from(basename(path.data));
  if (str_is(modifier, "stem"))
    return stem_of(path);
  if (str_is(modifier, "real")) {
    char *real = arena_alloc(arena, PATH_MAX);
    return realpath(path.data, real) ? str_from(real) : path;
  }
  if (!str_is(modifier, "regex_replacement"))
    return (Str){0};
  Buf escaped = {0};
  for (size_t i = 0; i < path.size; i++) {
    if (strchr("@&\\", path.data[i]))
      buf_char(&escaped, '\\');
    buf_char(&escaped, path.data[i]);
  }
  return buf_finish(&escaped, arena);
}

// path := "%" ("/" | ":")? letter | "%{" "/"? letter ":" modifier "}" | "%basename_t"
static Str consume_path(const Substitutions *substitutions, Arena *arena, Str *text) {
  if (str_consume(text, "%basename_t"))
    return stem_of(str_from(substitutions->temporary_path));
  Str rest = str_drop(*text, 1);
  bool braced = str_consume(&rest, "{");
  bool rootless = !str_consume(&rest, "/") && !braced && str_consume(&rest, ":");
  Str path = path_for_letter(substitutions, rest.size ? rest.data[0] : '\0');
  rest = str_drop(rest, 1);
  if (path.size && braced)
    path = str_consume(&rest, ":") ? modify_path(arena, path, str_cut(&rest, '}')) : (Str){0};
  if (path.size)
    *text = rest;
  return str_drop(path, rootless);
}

// The quotes and $( that are open, innermost last.
typedef struct Quoting {
  Buf open;
  bool in_script; // the innermost quote holds the argument of `sh -c`, and is read twice
} Quoting;

static char innermost(const Quoting *quoting) {
  return quoting->open.size ? quoting->open.data[quoting->open.size - 1] : '(';
}

static void copy_shell_character(Quoting *quoting, Str *rest, Buf *out) {
  char next = rest->data[0], open = innermost(quoting);
  if (quoting->open.size && next == (open == '(' ? ')' : open)) {
    quoting->open.size--;
    quoting->in_script = false;
  } else if (open != '\'' && next == '\\' && !str_starts_with(*rest, "\\%")) {
    copy_character(rest, out);
  } else if (open != '\'' && str_starts_with(*rest, "$(")) {
    copy_character(rest, out);
    buf_char(&quoting->open, '(');
  } else if (open == '(' && (next == '\'' || next == '"' || next == '(')) {
    buf_char(&quoting->open, next);
    quoting->in_script = str_ends_with(str_trim_right(buf_view(out)), "sh -c");
  }
  copy_character(rest, out);
}

static void write_path(const Quoting *quoting, Str path, Buf *out) {
  char open = innermost(quoting);
  if (open == '(') {
    buf_shell_word(out, path);
    return;
  }
  Buf word = {0};
  if (quoting->in_script) {
    buf_shell_word(&word, path);
    path = buf_view(&word);
  }
  for (size_t i = 0; i < path.size; i++) {
    if (open == '\'' && path.data[i] == '\'')
      buf_text(out, "'\\'");
    else if (open == '"' && strchr("$`\"\\", path.data[i]))
      buf_char(out, '\\');
    buf_char(out, path.data[i]);
  }
  buf_free(&word);
}

static bool replace_constant(Str *rest, Buf *out) {
  for (size_t i = 0; i < COUNT_OF(CONSTANTS); i++) {
    if (str_consume(rest, CONSTANTS[i].name)) {
      buf_text(out, CONSTANTS[i].value);
      return true;
    }
  }
  return false;
}

static Str apply_built_in(const Substitutions *substitutions, Arena *arena, Str rest) {
  Quoting quoting = {0};
  Buf out = {0};
  while (rest.size) {
    bool percent = rest.data[0] == '%';
    if (percent && replace_constant(&rest, &out))
      continue;
    Str path = percent ? consume_path(substitutions, arena, &rest) : (Str){0};
    if (path.size)
      write_path(&quoting, path, &out);
    else if (rest.size)
      copy_shell_character(&quoting, &rest, &out);
  }
  buf_free(&quoting.open);
  return buf_finish(&out, arena);
}

static const char *apply_choices(const Substitutions *substitutions, Arena *arena, Str *text) {
  Choices choices = {.rest = *text, .features = substitutions->features};
  choose(&choices, 0);
  *text = buf_finish(&choices.out, arena);
  return choices.fault;
}

const char *substitute(const Substitutions *substitutions, Arena *arena, Str *text) {
  for (uint32_t i = substitutions->definitions.count; i-- > 0 && text->size <= LONGEST_COMMAND;)
    *text = apply_definition(&substitutions->definitions.items[i], arena, *text);
  if (text->size > LONGEST_COMMAND)
    return "the command is longer than the limit of 1 MiB";
  const char *fault = apply_choices(substitutions, arena, text);
  *text = str_trim(apply_built_in(substitutions, arena, *text));
  return fault;
}
