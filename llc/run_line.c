#include "llc/run_line.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

static void add_escaped(Buf *line, Str text) {
  for (size_t i = 0; i < text.size; i++)
    buf_repeat(line, text.data[i] == '\n' ? ' ' : text.data[i], text.data[i] == '%' ? 2 : 1);
}

static void add_quoted(Buf *line, Str text) {
  Buf word = {0};
  buf_shell_word(&word, text);
  add_escaped(line, buf_view(&word));
  buf_free(&word);
}

// False if the word is not the relative path of a file.
static bool add_path(Buf *line, const char *word, const char *folder) {
  char here[PATH_MAX], from[PATH_MAX];
  struct stat status;
  if (word[0] == '/' || stat(word, &status) || !S_ISREG(status.st_mode) || !realpath(".", here) ||
      !realpath(folder, from))
    return false;
  Str down = str_from(here), up = str_from(from);
  for (Str a = down, b = up; a.size && b.size && str_equal(str_cut(&a, '/'), str_cut(&b, '/'));) {
    down = a;
    up = b;
  }
  Buf path = {0};
  for (; up.size; str_cut(&up, '/'))
    buf_text(&path, "../");
  buf_format(&path, "%.*s%s%s", STR_ARG(down), down.size ? "/" : "",
             word + (str_starts_with(str_from(word), "./") ? 2 : 0));
  buf_text(line, "%S/");
  add_quoted(line, buf_view(&path));
  buf_free(&path);
  return true;
}

void run_line_add_word(Buf *line, const char *word, const char *folder) {
  if (!add_path(line, word, folder))
    add_quoted(line, str_from(word));
}

void run_line_add_command(Buf *line, const char *command, const char *folder) {
  Arena arena = {0};
  bool is_quoted = false;
  for (Str rest = str_trim(str_from(command)), first = rest; rest.size;) {
    Str word = str_cut(&rest, ' ');
    bool is_on_path = word.data == first.data && !str_contains(word, "/");
    is_quoted |= str_contains(word, "'") || str_contains(word, "\"");
    if (is_on_path || is_quoted || !add_path(line, str_copy(&arena, word).data, folder))
      add_escaped(line, word);
    buf_text(line, rest.size ? " " : "");
  }
  arena_free(&arena);
}
