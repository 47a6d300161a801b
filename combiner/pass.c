// Chooses and orders the rules of a pass.
#include "combiner/pass.h"

#include "base/limits.h"
#include "base/suggest.h"
#include "combiner/candidates.h"

typedef struct Expander {
  const RuleSet *set;
  Arena *arena;
  Rules *rules;
  Diags *diags;
  Map entered; // groups, so that one that contains itself, or is shared widely, is expanded once
} Expander;

static bool report_unknown(const Expander *expander, Str name, Location location) {
  Suggestion suggestion = {.typed = name};
  vec_each (rule, &expander->set->rules)
    suggestion_offer(&suggestion, (*rule)->name);
  vec_each (group, &expander->set->groups)
    suggestion_offer(&suggestion, (*group)->name);
  return diag_error(expander->diags, location, "there is no rule or group '%.*s'%s", STR_ARG(name),
                    suggestion_hint(&suggestion, expander->arena));
}

static bool expand(Expander *expander, Str name, Location location, uint32_t depth) {
  const Rule *rule = rules_find_part(expander->set, name, expander->arena);
  if (rule && !(rule->target && rules_find_group(expander->set, name))) {
    vec_push(expander->arena, expander->rules, rule);
    return true;
  }
  const Group *group = rules_find_group(expander->set, name);
  if (!group)
    return report_unknown(expander, name, location);
  if (depth > LIMIT_NESTING)
    return diag_error(expander->diags, location, "groups may nest at most %d deep", LIMIT_NESTING);
  if (map_slot(expander->arena, &expander->entered, name)->number++)
    return true;
  vec_each (member, &group->members)
    if (!expand(expander, *member, location_of(group->source, member->data), depth + 1))
      return false;
  return true;
}

bool rules_expand(const RuleSet *set, Str name, Arena *arena, Rules *rules, Diags *diags) {
  return expand(&(Expander){set, arena, rules, diags, {0}}, name, NOWHERE, 0);
}

void names_add_list(Arena *arena, Names *names, Str list) {
  while (list.size) {
    Str name = str_trim(str_cut(&list, ','));
    if (name.size)
      vec_push(arena, names, name);
  }
}

static void add_rule(Pass *pass, const Rule *rule) {
  if (pass->states[rule->number] == RULE_ABSENT)
    vec_push(&pass->arena, &pass->rules, pass->set->rules.items[rule->number]);
  pass->states[rule->number] = RULE_ENABLED;
  pass->parts[rule->number] |= rule->parts;
}

static bool add_named(Pass *pass, const Names *names, Diags *diags) {
  Rules rules = {0};
  vec_each (name, names)
    if (!rules_expand(pass->set, *name, &pass->arena, &rules, diags))
      return false;
  vec_each (rule, &rules)
    add_rule(pass, *rule);
  return true;
}

static bool select_numbers(Pass *pass, Str entry, Rules *rules, Diags *diags) {
  Str last_text = entry, first_text = str_cut(&last_text, '-');
  uint64_t first, last;
  if (!str_to_u64(first_text, &first) ||
      !str_to_u64(first_text.size < entry.size ? last_text : first_text, &last) || first > last ||
      last >= pass->numbered_count)
    return diag_error(diags, NOWHERE, "'%.*s' is not a rule number or range: they run from 0 to %u",
                      STR_ARG(entry), pass->numbered_count - 1);
  for (uint64_t number = first; number <= last; number++)
    vec_push(&pass->arena, rules, pass->rules.items[number]);
  return true;
}

static bool set_switch(Pass *pass, Str entry, bool is_on, Diags *diags) {
  is_on ^= str_consume(&entry, "!");
  Rules rules = {0};
  if (str_is(entry, "*"))
    rules = pass->rules;
  else if (entry.size && char_is_digit(entry.data[0])
               ? !select_numbers(pass, entry, &rules, diags)
               : !rules_expand(pass->set, entry, &pass->arena, &rules, diags))
    return false;
  vec_each (rule, &rules) {
    if (is_on)
      add_rule(pass, *rule);
    else if (pass->states[(*rule)->number] == RULE_ENABLED &&
             !(pass->parts[(*rule)->number] &= ~(*rule)->parts))
      pass->states[(*rule)->number] = RULE_DISABLED;
  }
  return true;
}

static bool apply_switches(Pass *pass, const RuleSwitches *switches, Diags *diags) {
  if (switches->only.count)
    set_switch(pass, STR("*"), false, diags);
  vec_each (entry, &switches->only)
    if (!set_switch(pass, *entry, true, diags))
      return false;
  vec_each (entry, &switches->disable)
    if (!set_switch(pass, *entry, false, diags))
      return false;
  return true;
}

static bool populate(Pass *pass, const PassNames *file, const RuleSwitches *switches,
                     Diags *diags) {
  if (!add_named(pass, &file->numbered, diags))
    return false;
  pass->numbered_count = pass->rules.count;
  vec_each (rule, &pass->set->rules)
    if ((*rule)->joins_every_pass)
      add_rule(pass, *rule);
  pass->users_end = pass->rules.count;
  if (switches->reach_all && !add_named(pass, &file->always, diags))
    return false;
  if (!apply_switches(pass, switches, diags))
    return false;
  if (!switches->reach_all && !add_named(pass, &file->always, diags))
    return false;
  const Rule *afterwards = rules_find(pass->set, file->afterwards);
  if (afterwards && afterwards->native && pass->states[afterwards->number] == RULE_ENABLED)
    pass->afterwards = afterwards;
  return true;
}

static bool replace_answers(Pass *pass, const Source *source, Diags *diags) {
  pass->answers = answers_of_target(pass->target);
  return answers_read(&pass->arena, source, source->text, &pass->answers, diags);
}

static Pass *pass_from(const Pass *contents) {
  Arena arena = {0};
  Pass *pass = arena_copy(&arena, contents, sizeof *pass);
  pass->arena = arena;
  pass->candidates = candidate_table_new(&pass->arena, pass->set);
  return pass;
}

Pass *pass_new(const RuleSet *set, Str name, const RuleSwitches *switches, Diags *diags) {
  Pass *pass = pass_from(&(Pass){.set = set, .last_root = set->last_root});
  pass->name = str_copy(&pass->arena, name);
  pass->states = arena_array(&pass->arena, RuleState, set->rules.count);
  pass->parts = arena_array(&pass->arena, PartSet, set->rules.count);
  pass->orders = arena_array(&pass->arena, Str, set->last_root + 1);
  pass->worklist.answers = &pass->answers;
  PassNames file = {0};
  const RuleSwitches none = {0};
  switches = switches ? switches : &none;
  if (!pass_read_file(pass, &file, diags) ||
      (switches->answers && !replace_answers(pass, switches->answers, diags)) ||
      !populate(pass, &file, switches, diags)) {
    pass_free(pass);
    return NULL;
  }
  return pass;
}

Pass *pass_without(const Pass *pass, const bool *is_off) {
  Pass *copy = pass_from(pass);
  copy->states = arena_copy(&copy->arena, pass->states, pass->set->rules.count * sizeof(RuleState));
  for (uint32_t i = 0; i < pass->rules.count; i++)
    if (is_off[i])
      copy->states[pass->rules.items[i]->number] = RULE_DISABLED;
  return copy;
}

void pass_free(Pass *pass) {
  if (!pass)
    return;
  candidate_table_free(pass->candidates);
  Arena arena = pass->arena;
  arena_free(&arena);
}
