// The subject: the combiner under test, mirlab's or an external one, whose rules can be disabled.
#pragma once

#include "combiner/combine.h"
#include "fuzz/judge.h"

typedef struct Subject {
  const Pass *pass; // the subject itself, if the judge has no command; else it may be NULL
  Judge judge;
  double usual_seconds; // that the command takes on a small function

  uint32_t rule_count; // 0 if its rules cannot be switched
  Str *rule_names;     // "rule-N" where only the number is known
  bool has_names;
  bool has_own_names; // the switches are the pass's rules, in order
  Str disable_option; // takes a list of numbers, or of names if `takes_names`
  bool takes_names;
} Subject;

// By switch: whether the rule is off. NULL stands for all on.
typedef const bool *RulesOff;
typedef VEC(uint32_t) Switches;

// All of `count` switches are off.
bool *rules_off_but(uint32_t count, const Switches *on, Arena *arena);

// In this process.
void subject_init_own(Subject *subject, const Pass *pass, Arena *arena);
// Checks that the judge's command works, and then calls subject_find_switches. Gives what is wrong
// with the command, or "".
Str subject_init_outside(Subject *subject, const Target *target, Arena *arena);
// Finds out, by running the command, whether and how its rules can be switched, and their names.
void subject_find_switches(Subject *subject, const Target *target, Arena *arena);

// The functions need different names. `output` is complete only for a single function.
Judgement subject_judge(const Subject *subject, Function *const *functions, size_t count,
                        RulesOff off, Scrutiny scrutiny, Arena *arena);
// The same for an outside combiner, and text that holds those functions.
Judgement subject_judge_text(const Subject *subject, Str text, Function *const *functions,
                             size_t count, RulesOff off, Scrutiny scrutiny, Arena *arena);
// The same for mirlab's own combiner and one function, without the output. `observer` may be NULL.
bool own_combiner_fails(const Pass *pass, const Function *function, const Observer *observer,
                        Scrutiny scrutiny, Arena *arena, Fault *fault);
// By Rule.number, whether it fires on the function.
bool *own_combiner_firings(const Pass *pass, const Function *function, Arena *arena);
