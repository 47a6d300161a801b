#include "combiner/pass_file.h"

#include "base/embedded.h"

extern const EmbeddedFile built_in_passes[];
extern const EmbeddedFile built_in_rules[];

static const Source *source_of(Arena *arena, const EmbeddedFile *file) {
  Source *source = arena_new(arena, Source);
  source->name = file->name;
  source->text = str_between(file->start, file->end);
  return source;
}

bool rules_read_built_in(RuleSet *set, Diags *diags) {
  for (const EmbeddedFile *file = built_in_rules; file->name; file++)
    if (!rules_read(set, source_of(&set->arena, file), true, diags))
      return false;
  return true;
}

Str pass_name_at(size_t index) {
  for (const EmbeddedFile *file = built_in_passes; file->name; file++) {
    Str name = str_from(file->name);
    if (str_ends_with(name, ".pass") && index-- == 0)
      return str_cut(&name, '.');
  }
  return (Str){0};
}

bool pass_exists(Str name) {
  size_t index = 0;
  while (pass_name_at(index).size && !str_equal(pass_name_at(index), name))
    index++;
  return pass_name_at(index).size != 0;
}

static Str take_entry(Str *text) {
  Str entry = str_cut(text, '\n');
  while (str_starts_with(*text, " "))
    entry = str_between(entry.data, str_end(str_cut(text, '\n')));
  return entry;
}

static const Source *find_file(Arena *arena, Str name, Diags *diags) {
  for (const EmbeddedFile *file = built_in_passes; file->name; file++)
    if (str_is(name, file->name))
      return source_of(arena, file);
  diag_error(diags, NOWHERE, "there is no built-in file '%.*s'", STR_ARG(name));
  return NULL;
}

static void add_words(Arena *arena, Names *names, Str words) {
  for (Str word; (word = str_next_word(&words)).size;)
    vec_push(arena, names, word);
}

static bool read_target(PassFile *file, Str name) {
  if ((file->target = target_named(name)))
    file->answers = answers_of_target(file->target);
  return file->target;
}

static bool read_order(PassFile *file, Str words) {
  uint32_t opcode;
  if (!target_find_opcode(file->target, str_next_word(&words), &opcode))
    return false;
  if (opcode <= file->last_root && !file->orders[opcode].size)
    file->orders[opcode] = words;
  return true;
}

static bool read_entries(Arena *arena, Str name, PassFile *file, Diags *diags);

static bool read_entry(Arena *arena, Str words, PassFile *file, Diags *diags) {
  Str keyword = str_next_word(&words);
  if (!keyword.size || keyword.data[0] == '#')
    return true;
  if (!file->target)
    return str_is(keyword, "target") && read_target(file, str_next_word(&words));
  if (str_is(keyword, "order"))
    return read_order(file, words);
  if (str_is(keyword, "include"))
    return read_entries(arena, str_next_word(&words), file, diags);
  if (str_is(keyword, "answers")) {
    const Source *source = find_file(arena, str_next_word(&words), diags);
    return source && answers_read(arena, source, source->text, &file->answers, diags);
  }
  if (str_is(keyword, "sweep")) {
    file->sweep.keeps_dead_input = str_contains(words, "keeps_dead_input");
  } else if (str_is(keyword, "rules")) {
    add_words(arena, &file->rules, words);
  } else if (str_is(keyword, "afterwards")) {
    file->afterwards = str_next_word(&words);
  } else if (str_is(keyword, "always")) {
    add_words(arena, &file->always, words);
  } else {
    return false;
  }
  return true;
}

static bool read_entries(Arena *arena, Str name, PassFile *file, Diags *diags) {
  const Source *source = find_file(arena, name, diags);
  if (!source)
    return false;
  for (Str rest = source->text; rest.size;) {
    Str entry = take_entry(&rest);
    if (!read_entry(arena, entry, file, diags))
      return diag_error(diags, location_of(source, entry.data), "cannot use this line");
  }
  return true;
}

bool pass_file_read(Arena *arena, Str pass_name, PassFile *file, Diags *diags) {
  if (pass_exists(pass_name))
    return read_entries(arena, str_format(arena, "%.*s.pass", STR_ARG(pass_name)), file, diags);
  Buf names = {0};
  for (size_t i = 0; pass_name_at(i).size; i++)
    buf_format(&names, "%s%.*s", i ? ", " : "", STR_ARG(pass_name_at(i)));
  return diag_error(diags, NOWHERE, "there is no pass '%.*s'; the passes are %s",
                    STR_ARG(pass_name), buf_finish(&names, arena).data);
}
