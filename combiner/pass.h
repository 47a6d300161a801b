// A combiner pass: which rules run, in what order for each opcode, and for what target. Passes are
// described in targets/. Once made, a pass is constant and may be shared by threads.
#pragma once

#include "combiner/worklist.h"
#include "language/syntax.h"
#include "targets/defaults.h"

typedef VEC(Str) Names;

typedef struct CandidateTable CandidateTable;

typedef enum RuleState { RULE_ABSENT, RULE_DISABLED, RULE_ENABLED } RuleState;

// The rules that a pass's file names.
typedef struct PassNames {
  Names numbered, always;
  Str afterwards;
} PassNames;

typedef struct Pass {
  Arena arena;
  const RuleSet *set;
  Str name;
  const Target *target;
  TargetAnswers answers;
  WorklistOptions worklist;
  Rules rules; // all that it has; the first `numbered_count` have LLVM's rule IDs
  uint32_t numbered_count;
  uint32_t users_end;     // users' rules follow the numbered ones, up to here
  const Rule *afterwards; // in C, and called on each block at the end of the pass; or NULL
  RuleState *states;      // by Rule.number
  PartSet *parts;         // by Rule.number: those of an enabled rule that are tried
  Str *orders;            // by opcode: the names of the rules that are tried first
  uint32_t last_root;     // no rule is tried on a greater opcode
  CandidateTable *candidates;
} Pass;

// Each entry names a rule, part or group, or is one of LLVM's numbers, a range `A-B` or `*`. With
// any `only`, the rest are off. Then `disable` applies; there, `!NAME` turns a rule on again.
typedef struct RuleSwitches {
  Names only, disable;
  bool reach_all;        // also the rules that llc's flags cannot disable
  const Source *answers; // in place of the pass's own; or NULL. It must outlive the pass.
} RuleSwitches;

// Appends the entries of a comma-separated list.
void names_add_list(Arena *arena, Names *names, Str list);

// Puts the rules that mirlab comes with into an empty set. The first takes them as the build
// compiled them, in read-only memory. The second parses them again, for a caller that edits them.
void rules_add_built_in(RuleSet *set);
bool rules_read_built_in(RuleSet *set, Diags *diags);
// Appends the rule or part of that name, or the rules of that group; or reports that there is none.
bool rules_expand(const RuleSet *set, Str name, Arena *arena, Rules *rules, Diags *diags);

// The name of pass number `index`; empty past the last.
Str pass_name_at(size_t index);
bool pass_exists(Str name);
// Fills in what targets/TARGET/NAME.pass says (docs/passes.md has the format), for pass_new.
bool pass_read_file(Pass *pass, PassNames *names, Diags *diags);
// Rules of users' files that the pass does not name are tried before all others. `switches` may be
// NULL. The set must outlive the pass. NULL after a diagnostic.
Pass *pass_new(const RuleSet *set, Str name, const RuleSwitches *switches, Diags *diags);
// A pass that borrows from `pass`, and tries no rule whose place in `rules` is true in `is_off`.
Pass *pass_without(const Pass *pass, const bool *is_off);
void pass_free(Pass *pass);
