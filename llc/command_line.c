#include "llc/command_line.h"

#include "llc/names.h"

static bool next_word(CommandLine *line, Str *word) {
  if (line->count) {
    line->count--;
    *word = str_from(*line->words++);
    return true;
  }
  *word = str_next_word(&line->text);
  if (str_is(*word, "\\")) { // a RUN line continues
    const char *run = str_find(line->text, STR("RUN:"));
    line->text = run ? str_between(run + strlen("RUN:"), str_end(line->text)) : line->text;
    *word = str_next_word(&line->text);
  }
  return word->size;
}

static Str unquoted(const CommandLine *line, Str text) {
  bool is_quoted = !line->words && text.size >= 2 && strchr("'\"", text.data[0]);
  return is_quoted ? str_take(str_drop(text, 1), text.size - 2) : text;
}

static bool next_argument(CommandLine *line, Argument *argument) {
  *argument = (Argument){0};
  if (!next_word(line, &argument->word))
    return false;
  Str rest = unquoted(line, argument->word);
  if (rest.size < 2 || !(str_consume(&rest, "--") || str_consume(&rest, "-")))
    return true;
  bool has_value = str_contains(rest, "=");
  argument->name = str_cut(&rest, '=');
  if (has_value)
    argument->value = unquoted(line, rest);
  return true;
}

static void take_value(CommandLine *line, Argument *flag) {
  Str word;
  if (!flag->value.data && next_word(line, &word))
    flag->value = unquoted(line, word);
}

bool llc_next_argument(CommandLine *line, Argument *argument) {
  if (!next_argument(line, argument))
    return false;
  Str kind, name = argument->name;
  if (!name.size)
    return true;
  if (llvm_name_find("flag", name, &kind)) {
    if (!str_is_among(kind, "boolean optional"))
      take_value(line, argument);
  } else if (strchr("OI", name.data[0]) && !argument->value.data) { // -O2, -Ifolder
    *argument = (Argument){argument->word, str_take(name, 1), str_drop(name, 1)};
  }
  return true;
}

static void end_with_this_command(CommandLine *line) {
  for (Str rest = line->text, word; (word = str_next_word(&rest)).size;) {
    if (str_is_among(word, "| || && ;")) {
      line->text = str_between(line->text.data, word.data);
      return;
    }
  }
}

bool flag_next_value(CommandLine *line, const char *name, Str *value) {
  for (Argument argument; next_argument(line, &argument);) {
    if (!str_is(argument.name, name))
      continue;
    take_value(line, &argument);
    end_with_this_command(line);
    *value = argument.value.data ? argument.value : STR("");
    return true;
  }
  return false;
}

Str flag_value(CommandLine line, const char *name) {
  Str last = STR("");
  while (flag_next_value(&line, name, &last)) {
  }
  return last;
}

Str flag_list(Arena *arena, CommandLine line, const char *name) {
  Str list = STR("");
  for (Str more; flag_next_value(&line, name, &more);)
    list = list.size ? str_format(arena, "%.*s,%.*s", STR_ARG(list), STR_ARG(more)) : more;
  return list;
}
