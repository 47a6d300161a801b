#include "harness/shell_syntax.h"

#include "base/buf.h"

#include <unistd.h>

// Keywords and built-in commands that no program can stand in for.
static const char SHELL_WORDS[] =
    "! . : [ [[ case command declare eval exec exit export for if popd pushd function read set "
    "time trap type ulimit umask unset source until while wait";

static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }

static bool starts_expansion(Str rest) {
  if (rest.data[0] == '$' && rest.size > 1)
    return char_is_word(rest.data[1]) || is_one_of(rest.data[1], "{([?$!#*@-");
  return rest.data[0] == '`';
}

static bool read_quoted(Str *rest, char quote, Buf *word) {
  for (; rest->size && rest->data[0] != quote; *rest = str_drop(*rest, 1)) {
    if (quote == '"' && starts_expansion(*rest))
      return false;
    if (quote == '"' && rest->data[0] == '\\' && rest->size > 1 &&
        is_one_of(rest->data[1], "$`\"\\"))
      *rest = str_drop(*rest, 1);
    buf_char(word, rest->data[0]);
  }
  bool closed = rest->size > 0;
  *rest = str_drop(*rest, 1);
  return closed;
}

static bool read_word_into(Str *rest, Buf *word) {
  const char *start = rest->data;
  while (rest->size && !char_is_space(rest->data[0]) && !is_one_of(rest->data[0], "|&;<>")) {
    char next = rest->data[0];
    // No file matches a pattern that starts as an option does.
    if (is_one_of(next, "$`(){") || (is_one_of(next, "*?[") && start[0] != '-') ||
        (is_one_of(next, "#~") && rest->data == start))
      return false;
    *rest = str_drop(*rest, 1);
    if (next == '\'' || next == '"') {
      if (!read_quoted(rest, next, word))
        return false;
    } else if (next == '\\' && rest->size) {
      buf_char(word, rest->data[0]);
      *rest = str_drop(*rest, 1);
    } else {
      buf_char(word, next);
    }
  }
  return rest->data != start;
}

static const char *read_word(Str *rest, Arena *arena) {
  Buf word = {0};
  *rest = str_trim_left(*rest);
  bool simple = read_word_into(rest, &word);
  const char *text = buf_finish(&word, arena).data;
  return simple ? text : NULL;
}

static const struct RedirectForm {
  const char *text;
  RedirectKind kind;
  int descriptor;
  bool errors_too;
} REDIRECT_FORMS[] = {
    {"2>&1", REDIRECT_DUPLICATE, STDERR_FILENO, false},
    {"1>&2", REDIRECT_DUPLICATE, STDOUT_FILENO, false},
    {">&2", REDIRECT_DUPLICATE, STDOUT_FILENO, false},
    {"&>>", REDIRECT_APPEND, STDOUT_FILENO, true},
    {"&>", REDIRECT_WRITE, STDOUT_FILENO, true},
    {">& ", REDIRECT_WRITE, STDOUT_FILENO, true},
    {"2>>", REDIRECT_APPEND, STDERR_FILENO, false},
    {"2>", REDIRECT_WRITE, STDERR_FILENO, false},
    {"1>>", REDIRECT_APPEND, STDOUT_FILENO, false},
    {"1>", REDIRECT_WRITE, STDOUT_FILENO, false},
    {">>", REDIRECT_APPEND, STDOUT_FILENO, false},
    {">", REDIRECT_WRITE, STDOUT_FILENO, false},
    {"<", REDIRECT_READ, STDIN_FILENO, false},
};

static const Redirect ERRORS_TO_OUTPUT = {REDIRECT_DUPLICATE, STDERR_FILENO, NULL};

static bool read_redirect(Str *rest, const struct RedirectForm *form, Arena *arena,
                          SimpleCommand *command) {
  Redirect redirect = {form->kind, form->descriptor, NULL};
  if (form->kind != REDIRECT_DUPLICATE) {
    redirect.path = read_word(rest, arena);
    if (!redirect.path || shell_names_own_stream(redirect.path))
      return false;
  }
  vec_push(arena, &command->redirects, redirect);
  if (form->errors_too)
    vec_push(arena, &command->redirects, ERRORS_TO_OUTPUT);
  return true;
}

// item := redirect | word
static bool read_item(Str *rest, Arena *arena, SimpleCommand *command) {
  for (size_t i = 0; i < COUNT_OF(REDIRECT_FORMS); i++)
    if (rest->data[0] == REDIRECT_FORMS[i].text[0] && str_consume(rest, REDIRECT_FORMS[i].text))
      return read_redirect(rest, &REDIRECT_FORMS[i], arena, command);
  if (rest->size > 1 && char_is_digit(rest->data[0]) && is_one_of(rest->data[1], "<>"))
    return false;
  const char *word = read_word(rest, arena);
  if (word)
    vec_push(arena, &command->words, word);
  return word != NULL;
}

// joint := "&&" | "||" | "|&" | "|" | ";" | end
static bool read_joint(Str *rest, Arena *arena, SimpleCommand *command) {
  *rest = str_trim_left(*rest);
  if (str_consume(rest, "&&")) {
    command->joint = JOINT_AND;
  } else if (str_consume(rest, "||")) {
    command->joint = JOINT_OR;
  } else if (str_consume(rest, "|")) {
    command->joint = JOINT_PIPE;
    if (str_consume(rest, "&"))
      vec_push(arena, &command->redirects, ERRORS_TO_OUTPUT);
  } else {
    return !rest->size || str_consume(rest, ";");
  }
  return true;
}

static bool needs_shell(const Words *words) {
  return !words->count ||
         (shell_is_assignment(words->items[0]) && shell_is_assignment(vec_last(words))) ||
         str_is_among(str_from(words->items[0]), SHELL_WORDS);
}

bool shell_parse(Str line, Arena *arena, SimpleCommands *commands) {
  while (str_trim_left(line).size) {
    SimpleCommand command = {0};
    while (!read_joint(&line, arena, &command))
      if (!read_item(&line, arena, &command))
        return false;
    if (needs_shell(&command.words))
      return false;
    vec_push(arena, commands, command);
  }
  return !commands->count || vec_last(commands).joint == JOINT_SEQUENCE;
}

bool shell_is_assignment(const char *word) {
  Str rest = str_from(word);
  return str_cut_while(&rest, char_is_word).size && str_starts_with(rest, "=");
}

bool shell_names_own_stream(const char *word) {
  return strstr(word, "/dev/std") || strstr(word, "/dev/fd/");
}
