// Loads the built-in rule files, .pass files, and the files that those name.
#include "base/embedded.h"
#include "combiner/pass.h"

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

static const Source *find_file(Arena *arena, Str name) {
  for (const EmbeddedFile *file = built_in_passes; file->name; file++)
    if (str_is(name, file->name))
      return source_of(arena, file);
  return NULL;
}

static void add_words(Arena *arena, Names *names, Str words) {
  for (Str word; (word = str_next_word(&words)).size;)
    vec_push(arena, names, word);
}

static bool read_order(Pass *pass, Str words) {
  Str name = str_next_word(&words);
  Opcode opcode;
  if (!opcode_find(name.data, name.size, &opcode) &&
      !target_find_opcode(pass->target, name, &opcode))
    return false;
  if (opcode <= pass->last_root && !pass->orders[opcode].size)
    pass->orders[opcode] = words;
  return true;
}

static bool read_sweep(WorklistOptions *options, Str words) {
  for (Str word; (word = str_next_word(&words)).size;) {
    bool *option = str_is(word, "keeps_dead_input") ? &options->keeps_dead_input
                   : str_is(word, "without_cse")    ? &options->without_cse
                   : str_is(word, "unoptimized")    ? &options->unoptimized
                   : str_is(word, "basic")          ? &options->is_basic
                   : str_is(word, "repeats")        ? &options->repeats
                                                    : NULL;
    if (!option)
      return false;
    *option = true;
  }
  return true;
}

static bool read_entries(Pass *pass, const Source *source, PassNames *names, Diags *diags);

static bool read_entry(Pass *pass, Str keyword, Str words, PassNames *names, Diags *diags) {
  if (!pass->target) {
    if (str_is(keyword, "target") && (pass->target = target_named(str_trim(words))))
      pass->answers = answers_of_target(pass->target);
    return pass->target;
  }
  if (str_is(keyword, "order"))
    return read_order(pass, words);
  if (str_is(keyword, "sweep"))
    return read_sweep(&pass->worklist, words);
  if (str_is(keyword, "rules") || str_is(keyword, "always")) {
    add_words(&pass->arena, str_is(keyword, "rules") ? &names->numbered : &names->always, words);
  } else if (str_is(keyword, "afterwards")) {
    names->afterwards = str_next_word(&words);
  } else {
    const Source *source = find_file(&pass->arena, str_next_word(&words));
    if (source && str_is(keyword, "users_answers") &&
        !vec_any(rule, &pass->set->rules, !(*rule)->is_built_in))
      return true;
    if (source && str_is_among(keyword, "answers users_answers"))
      return answers_read(&pass->arena, source, source->text, &pass->answers, diags);
    return source && str_is(keyword, "include") && read_entries(pass, source, names, diags);
  }
  return true;
}

static bool read_entries(Pass *pass, const Source *source, PassNames *names, Diags *diags) {
  for (Str rest = source->text; rest.size;) {
    Str words = take_statement(&rest), keyword = str_next_word(&words);
    if (keyword.size && !read_entry(pass, keyword, words, names, diags))
      return diag_error(diags, location_of(source, keyword.data), "cannot use this line");
  }
  return true;
}

bool pass_read_file(Pass *pass, PassNames *names, Diags *diags) {
  const Source *source =
      find_file(&pass->arena, str_format(&pass->arena, "%s.pass", pass->name.data));
  if (source)
    return read_entries(pass, source, names, diags);
  Buf list = {0};
  for (size_t i = 0; pass_name_at(i).size; i++)
    buf_format(&list, "%s%.*s", i ? ", " : "", STR_ARG(pass_name_at(i)));
  return diag_error(diags, NOWHERE, "there is no pass '%s'; the passes are %s", pass->name.data,
                    buf_finish(&list, &pass->arena).data);
}
