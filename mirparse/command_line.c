#include "mirparse/command_line.h"

#include "mirparse/documents.h"

Str first_run_line(Str text) {
  const char *start = find_by_rare_char(text, STR("RUN:"), 'U');
  if (!start)
    return (Str){0};
  Str rest = str_between(start, str_end(text)), line;
  do
    line = str_trim_right(str_cut(&rest, '\n'));
  while (rest.size && str_ends_with(line, "\\"));
  return str_between(start, str_end(line));
}

Str command_option(Str command, const char *name) {
  for (Str word; (word = str_next_word(&command)).size;) {
    word = str_drop(word, str_starts_with(word, "--"));
    if (!str_consume(&word, name) || (word.size && !str_consume(&word, "=")))
      continue;
    Str value = word.size ? word : str_next_word(&command);
    bool is_quoted = value.size >= 2 && (value.data[0] == '"' || value.data[0] == '\'');
    return is_quoted ? str_take(str_drop(value, 1), value.size - 2) : value;
  }
  return STR("");
}
