#include "harness/directive.h"

#include "base/file.h"
#include "harness/expectation.h"
#include "harness/shell.h"

static bool is_suffix(Str suffix) {
  uint64_t count;
  return !suffix.size || str_is_among(suffix, "-NEXT -SAME -NOT -DAG -LABEL -EMPTY") ||
         (str_consume(&suffix, "-COUNT-") && str_to_u64(suffix, &count));
}

static Directive directive_named(const Map *prefixes, Str word) {
  for (size_t size = word.size; size > 0; size--) {
    Str suffix = str_drop(word, size);
    const MapValue *prefix = is_suffix(suffix) ? map_find(prefixes, str_take(word, size)) : NULL;
    if (prefix)
      return (Directive){prefix->pointer, .suffix = suffix};
  }
  return (Directive){0};
}

Directive directive_find(const Map *prefixes, Str line) {
  size_t comment = 0;
  while (comment < line.size && line.data[comment] != ';' && line.data[comment] != '#')
    comment++;
  for (Str rest = str_drop(line, comment); str_contains(rest, ":");) {
    Str before = str_cut(&rest, ':');
    str_consume_end(&before, "{LITERAL}");
    size_t start = before.size;
    while (start > 0 && (char_is_word(before.data[start - 1]) || before.data[start - 1] == '-'))
      start--;
    Str word = str_drop(before, start);
    if (str_is(word, "RUN") || str_is(word, "COM"))
      break;
    Directive directive = directive_named(prefixes, word);
    directive.code = str_trim_right(str_take(line, comment));
    directive.pattern = str_trim(rest);
    if (directive.prefix)
      return directive;
  }
  return (Directive){0};
}

Str directive_function(const Directive *directive) {
  Str pattern = directive->pattern;
  str_consume(&pattern, "{{^}}");
  str_consume_end(&pattern, "{{$}}");
  return expectation_function_name(pattern);
}

Words filecheck_prefixes(Arena *arena, Words command) {
  Words prefixes = {0};
  const char *const options[] = {"check-prefix", "check-prefixes"};
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    CommandLine line = words_as_command_line(command);
    for (Str list; flag_next_value(&line, options[i], &list);)
      while (list.size)
        vec_push(arena, &prefixes, str_copy(arena, str_cut(&list, ',')).data);
  }
  if (!prefixes.count)
    vec_push(arena, &prefixes, "CHECK");
  return prefixes;
}

Str filecheck_input(Arena *arena, Words command, Str piped) {
  Str file = flag_value(words_as_command_line(command), "input-file");
  if (!file.size || str_is(file, "-"))
    return str_copy(arena, piped);
  Buf text = {0};
  file_read(file.data, &text);
  return buf_finish(&text, arena);
}

bool filecheck_reads(Words command, const char *check_file) {
  return vec_any(word, &command, !strcmp(*word, check_file));
}
