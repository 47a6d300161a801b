#include "cli/rule_options.h"

Names option_names(Invocation *call, const char *name) {
  Names names = {0};
  Arguments lists = option_all(call, name);
  vec_each (list, &lists)
    names_add_list(&call->arena, &names, str_from(*list));
  return names;
}

bool chosen_rules_read(Invocation *call, Arguments files, ChosenRules *rules) {
  *rules = (ChosenRules){0};
  if (!rules_read_built_in(&rules->set, &call->diags))
    return false;
  vec_each (path, &files) {
    Source *source = arena_new(&call->arena, Source);
    vec_push(&call->arena, &rules->sources, source);
    if (!call_load_source(call, *path, source) ||
        !rules_read(&rules->set, source, false, &call->diags))
      return false;
  }
  return true;
}

bool chosen_rules_load(Invocation *call, ChosenRules *rules) {
  if (!chosen_rules_read(call, option_all(call, "--rules"), rules))
    return false;
  RuleSwitches switches = {.only = option_names(call, "--only"),
                           .disable = option_names(call, "--disable"),
                           .reach_all = true};
  Str name = str_from(option_text(call, "--pass", DEFAULT_PASS));
  rules->pass = pass_new(&rules->set, name, &switches, &call->diags);
  return rules->pass != NULL;
}

void chosen_rules_free(Invocation *call, ChosenRules *rules) {
  call_flush_diags(call);
  pass_free(rules->pass);
  rules_free(&rules->set);
  vec_each (source, &rules->sources)
    source_free(*source);
}
