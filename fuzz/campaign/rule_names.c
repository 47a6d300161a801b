#include "fuzz/campaign/rule_names.h"

#include "base/embedded.h"

extern const EmbeddedFile FUZZ_RULE_NAMES[];

static void add_name(Arena *arena, Names *names, Str name) {
  if (!vec_any(known, names, str_equal(*known, name)))
    vec_push(arena, names, str_copy(arena, name));
}

static void add_listed(const RuleSet *set, Str list, Arena *arena, Names *names) {
  while (list.size) {
    Str words = str_before(str_cut(&list, '\n'), "#");
    for (Str word; (word = str_next_word(&words)).size;) {
      Rules members = {0};
      Diags ignored = {0};
      if (!rules_find_group(set, word) || !rules_expand(set, word, arena, &members, &ignored))
        add_name(arena, names, word);
      vec_each (rule, &members)
        add_name(arena, names, (*rule)->name);
      diags_free(&ignored);
    }
  }
}

Names rule_names_of_pass(Str name, Arena *arena) {
  Names names = {0};
  RuleSet set = {0};
  Diags diags = {0};
  rules_read_built_in(&set, &diags);
  Pass *pass = pass_exists(name) ? pass_new(&set, name, NULL, &diags) : NULL;
  for (uint32_t i = 0; pass && i < pass->numbered_count; i++)
    add_name(arena, &names, pass->rules.items[i]->name);
  for (const EmbeddedFile *file = FUZZ_RULE_NAMES; file->name && !pass; file++)
    if (str_equal(str_before(str_from(file->name), "."), name))
      add_listed(&set, str_between(file->start, file->end), arena, &names);
  pass_free(pass);
  rules_free(&set);
  diags_free(&diags);
  return names;
}
