#include "cli/rule_options.h"

#include "cli/host.h"
#include "cli/input.h"

Names option_names(Invocation *call, const char *name) {
  Names names = {0};
  Arguments lists = option_all(call, name);
  vec_each (list, &lists)
    names_add_list(&call->arena, &names, str_from(*list));
  return names;
}

static const Source *load_source(Invocation *call, const char *path, ChosenRules *rules) {
  Source *source = arena_new(&call->arena, Source);
  vec_push(&call->arena, &rules->sources, source);
  return call_load_source(call, path, source) ? source : NULL;
}

// A file that both a test and its runner name is read once.
static bool read_file(Invocation *call, const char *path, ChosenRules *rules) {
  const Source *source = load_source(call, path, rules);
  if (!source)
    return false;
  for (uint32_t i = 0; i + 1 < rules->sources.count; i++)
    if (str_equal(rules->sources.items[i]->text, source->text))
      return true;
  return rules_read(&rules->set, source, false, &call->diags);
}

static bool read_files(Invocation *call, Arguments files, ChosenRules *rules) {
  bool is_measured = (call->host && call->host->coverage) || option_given(call, "--coverage") ||
                     option_given(call, "--mutate");
  if (!is_measured)
    rules_add_built_in(&rules->set);
  if ((is_measured && !rules_read_built_in(&rules->set, &call->diags)) ||
      !input_description(call, &rules->set.description))
    return false;
  for (uint32_t i = 0; call->host && i < call->host->tools->rule_files.count; i++)
    if (!read_file(call, call->host->tools->rule_files.items[i], rules))
      return false;
  vec_each (path, &files)
    if (!read_file(call, *path, rules))
      return false;
  return true;
}

bool chosen_rules_read(Invocation *call, Arguments files, ChosenRules *rules) {
  const Host *host = call->host;
  *rules = (ChosenRules){.is_borrowed = host && !files.count && call->command->only_runs_rules};
  if (!rules->is_borrowed && !read_files(call, files, rules))
    return false;
  if (host && host->coverage) {
    coverage_prepare_rules(host->coverage, rules->is_borrowed ? host->rules : &rules->set);
    rules->observer = &host->coverage->observer;
  }
  if (host && host->tools->taps->observer)
    rules->observer = host->tools->taps->observer;
  if (rules->is_borrowed)
    rules->set = *host->rules;
  return true;
}

static Pass *borrow_pass(Host *host, Str name, Diags *diags) {
  vec_each (pass, &host->passes)
    if (str_equal((*pass)->name, name))
      return *pass;
  Pass *pass = pass_new(host->rules, name, NULL, diags);
  if (pass)
    vec_push(host->arena, &host->passes, pass);
  return pass;
}

Pass *chosen_rules_make_pass(Invocation *call, ChosenRules *rules, Str name,
                             const RuleSwitches *switches) {
  if (rules->is_borrowed && !switches->only.count && !switches->disable.count && !switches->answers)
    return borrow_pass(call->host, name, &call->diags);
  vec_push(&call->arena, &rules->own_passes, pass_new(&rules->set, name, switches, &call->diags));
  return vec_last(&rules->own_passes);
}

bool chosen_rules_choose_pass(Invocation *call, ChosenRules *rules, Str usual) {
  RuleSwitches switches = {.only = option_names(call, "--only"),
                           .disable = option_names(call, "--disable"),
                           .reach_all = true};
  const char *answers = option_text(call, "--answers", NULL);
  if (answers && !(switches.answers = load_source(call, answers, rules)))
    return false;
  Str name = option_given(call, "--pass") ? str_from(option_text(call, "--pass", "")) : usual;
  rules->pass = chosen_rules_make_pass(call, rules, name, &switches);
  return rules->pass != NULL;
}

bool chosen_rules_load(Invocation *call, ChosenRules *rules) {
  return chosen_rules_read(call, option_all(call, "--rules"), rules) &&
         chosen_rules_choose_pass(call, rules, STR(DEFAULT_PASS));
}

void chosen_rules_rehearse(const ChosenRules *rules, const Function *function, Arena *scratch) {
  if (!rules->observer)
    return;
  Function *copy = function_clone(function);
  Diags ignored = {0};
  combine_and_verify(rules->pass, copy, &(CombineOptions){.observer = rules->observer}, scratch,
                     &ignored);
  diags_free(&ignored);
  function_free(copy);
}

void chosen_rules_free(Invocation *call, ChosenRules *rules) {
  call_flush_diags(call);
  vec_each (pass, &rules->own_passes)
    pass_free(*pass);
  if (!rules->is_borrowed)
    rules_free(&rules->set);
  vec_each (source, &rules->sources)
    source_free(*source);
}
