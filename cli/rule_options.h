// How every command chooses a pass and its rules: --pass, --rules, --answers, --only and --disable.
// A command that does not declare one of these options gets its default.
#pragma once

#include "cli/command.h"
#include "combiner/combine.h"
#include "prove/prove.h"
#include "tablegen/tablegen.h"

#define OPTION_PASS                                                                                \
  { "--pass", "NAME", "the combiner pass (default: " DEFAULT_PASS ")" }
#define OPTION_RULES                                                                               \
  { "--rules", "FILE", "add the rules of a .rules or .td file; may be repeated" }
#define OPTION_ANSWERS                                                                             \
  { "--answers", "FILE", "take what is legal and cheap from FILE, not from the pass's target" }
#define OPTION_ONLY                                                                                \
  { "--only", "R,...", "use only these rules, parts or groups" }
#define OPTION_DISABLE                                                                             \
  { "--disable", "R,...", "do not use these rules, parts or groups" }

// It must not be moved once loaded.
typedef struct ChosenRules {
  RuleSet set;
  VEC(Source *) sources; // of the user's files
  SkippedRules left_out; // rules of .td files that cannot be run, and are switched off
  Pass *pass;
  const Observer *observer; // to give to combine_function; may be NULL
  bool is_borrowed;         // `set` is the host's
  VEC(Pass *) own_passes;
} ChosenRules;

// Reads the built-in rules, then those of the files. `pass` stays NULL.
// Call chosen_rules_free whatever the result.
bool chosen_rules_read(Invocation *call, Arguments files, ChosenRules *rules);
// A pass that lasts as long as the rules do. NULL after a diagnostic.
Pass *chosen_rules_make_pass(Invocation *call, ChosenRules *rules, Str name,
                             const RuleSwitches *switches);
// Sets `pass` from the options; `usual` is its name unless --pass gives one.
bool chosen_rules_choose_pass(Invocation *call, ChosenRules *rules, Str usual);
// Reads the built-in rules and those of --rules, and makes the pass.
bool chosen_rules_load(Invocation *call, ChosenRules *rules);
// For a command that watches the pass with an observer of its own: lets `observer`, if there is
// one, see a run on a copy of the function.
void chosen_rules_rehearse(const ChosenRules *rules, const Function *function, Arena *scratch);
// Warns of the user's unrefuted rules that loop, or build what cannot be legalized.
void chosen_rules_warn_of_hazards(Invocation *call, ChosenRules *chosen, const Proof *proofs,
                                  uint32_t count);
// First prints the invocation's diagnostics, which may point into the rules.
void chosen_rules_free(Invocation *call, ChosenRules *rules);

// The entries of every comma-separated list given for the option.
Names option_names(Invocation *call, const char *name);
// The rules of the operands, or with none the built-in ones; or those that --only names.
bool rules_from_options(Invocation *call, const RuleSet *set, Rules *rules);
