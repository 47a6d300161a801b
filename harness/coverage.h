// Which rules a suite never fires, and which guards can be removed without failing a test.
#pragma once

#include "combiner/combine.h"
#include "harness/suite.h"

// An `if` conjunct or a `one_use`, by where it is written.
typedef struct Guard {
  const Rule *rule;
  Str text;
  bool is_one_use; // `text` is then the whole line
} Guard;

typedef VEC(Guard) Guards;

typedef struct Coverage {
  Suite *suite;
  const RuleSet *set;
  Observer observer; // for every combiner pass that a test runs
  uint32_t *seen;    // shared with the workers: by test, then by Rule.number
  size_t seen_size;
  const Guard *removed; // during a run of coverage_find_idle_guards
} Coverage;

// Call it before the suite runs. The coverage must not be moved. False after a diagnostic.
bool coverage_begin(Coverage *coverage, Suite *suite, const RuleSet *set, Diags *diags);
void coverage_end(Coverage *coverage);
// For every set of rules that a test is about to use: removes the guard that is being mutated.
void coverage_prepare_rules(const Coverage *coverage, RuleSet *set);

// These two concern the user's rules if the set has any, and else the built-in ones. Only the
// tests that passed count.
Rules coverage_unfired_rules(const Coverage *coverage, Arena *arena);
// Removes each guard in turn, and reruns the tests that reached its rule's guards. Returns the
// guards whose removal fails no test. False after a diagnostic.
bool coverage_find_idle_guards(Coverage *coverage, Arena *arena, Guards *idle, Diags *diags);
