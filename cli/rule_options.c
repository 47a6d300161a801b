#include "cli/rule_options.h"

#include "cli/host.h"
#include "cli/input.h"
#include "fuzz/hazards.h"

#include <inttypes.h>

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

static bool is_switched_off(Invocation *call, const RuleSet *set, Str name) {
  Names only = option_names(call, "--only"), disabled = option_names(call, "--disable");
  return vec_any(other, &disabled, str_equal(*other, name)) ||
         (only.count &&
          !vec_any(other, &only, str_equal(*other, name) || !rules_find(set, *other)));
}

// To run the others alone would not be what LLVM does, so that has to be asked for.
static bool check_left_out(Invocation *call, const ChosenRules *rules) {
  bool is_whole = true;
  vec_each (rule, &rules->left_out)
    if (!is_switched_off(call, &rules->set, rule->name))
      is_whole = diag_error(&call->diags, NOWHERE, "%s:%" PRIu64 ": cannot run %.*s: %s",
                            rule->file, rule->line, STR_ARG(rule->name), rule->reason);
  if (!is_whole)
    diag_note(&call->diags, NOWHERE,
              "to run the other rules, leave these out with --disable or --only");
  return is_whole;
}

// A file that both a test and its runner name is read once.
static bool read_file(Invocation *call, const char *path, ChosenRules *rules) {
  const Source *source = load_source(call, path, rules);
  if (!source)
    return false;
  for (uint32_t i = 0; i + 1 < rules->sources.count; i++)
    if (str_equal(rules->sources.items[i]->text, source->text))
      return true;
  if (tablegen_is_path(path))
    return tablegen_read_rules(&(TableGenRequest){.path = path}, &rules->set, &rules->left_out,
                               &call->diags);
  return rules_read(&rules->set, source, false, &call->diags);
}

static bool read_files(Invocation *call, Arguments files, ChosenRules *rules) {
  bool is_measured = (call->host && call->host->coverage) || option_given(call, "--coverage") ||
                     option_given(call, "--mutate");
  if (!is_measured)
    rules_add_built_in(&rules->set);
  else if (!rules_read_built_in(&rules->set, &call->diags)) // --mutate edits them
    return false;
  if (!input_description(call, &rules->set.description))
    return false;
  for (uint32_t i = 0; call->host && i < call->host->tools->rule_files.count; i++)
    if (!read_file(call, call->host->tools->rule_files.items[i], rules))
      return false;
  vec_each (path, &files)
    if (!read_file(call, *path, rules))
      return false;
  return check_left_out(call, rules);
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
  vec_keep(name, &switches.disable,
           rules_find(&rules->set, *name) ||
               !vec_any(absent, &rules->left_out, str_equal(absent->name, *name)));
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

// The parts that an option names, by Rule.number. NULL after an error.
static PartSet *named_parts(Invocation *call, const RuleSet *set, const char *option) {
  Names names = option_names(call, option);
  Rules named = {0};
  vec_each (name, &names)
    if (!rules_expand(set, *name, &call->arena, &named, &call->diags))
      return NULL;
  PartSet *parts = arena_array(&call->arena, PartSet, set->rules.count);
  vec_each (rule, &named)
    parts[(*rule)->number] |= (*rule)->parts;
  return parts;
}

bool rules_from_options(Invocation *call, const RuleSet *set, Rules *rules) {
  const PartSet *only = named_parts(call, set, "--only");
  const PartSet *disabled = named_parts(call, set, "--disable");
  if (!only || !disabled)
    return false;
  bool has_only = option_names(call, "--only").count;
  vec_each (rule, &set->rules) {
    PartSet usual = (*rule)->is_built_in == !call->operands.count ? ALL_PARTS : 0;
    PartSet chosen = (has_only ? only[(*rule)->number] : usual) & ~disabled[(*rule)->number];
    bool is_whole = chosen == ALL_PARTS;
    Rules parts = is_whole ? (Rules){(const Rule **)rule, 1, 0} : rule_parts(*rule, &call->arena);
    vec_each (part, &parts)
      if (chosen & (*part)->parts)
        vec_push(&call->arena, rules, *part);
  }
  return true;
}

// The pass of --pass; or else the default one, or for a target's own rule all the target's.
static bool is_meant_for(Invocation *call, const Rule *rule, const Pass *pass) {
  return (rule->target && !option_given(call, "--pass")) ||
         str_is(pass->name, option_text(call, "--pass", DEFAULT_PASS));
}

void chosen_rules_warn_of_hazards(Invocation *call, ChosenRules *chosen, const Proof *proofs,
                                  uint32_t count) {
  for (size_t i = 0; call->operands.count && pass_name_at(i).size; i++) {
    const Pass *pass = chosen_rules_make_pass(call, chosen, pass_name_at(i), &(RuleSwitches){0});
    for (const Proof *proof = proofs; pass && proof < proofs + count; proof++)
      if (!proof->rule->is_built_in && proof->standing < STANDING_NEVER_MATCHES &&
          is_meant_for(call, proof->rule, pass))
        warn_of_hazards(pass, proof->rule, &call->diags);
  }
}
