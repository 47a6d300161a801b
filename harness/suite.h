// Finds tests and runs them on all cores.
//
// A Suite can be run any number of times. Each run forks its workers anew, so they serve
// `tools.context` as the caller has left it, and can write results to memory mapped as shared.
#pragma once

#include "base/diag.h"
#include "harness/test.h"

typedef struct Test {
  const char *name; // the path as the user would give it
  bool finished;
  TestResult result;
} Test;

typedef VEC(Test) Tests;
typedef struct Suite Suite;

// Called as each test finishes, in no fixed order. False ends the run.
typedef bool TestListener(void *context, const Suite *suite, const Test *test);

struct Suite {
  Tests tests;
  Tests ir_tests; // the .ll files of folders, which are not run
  Tools tools;
  Features features;
  unsigned jobs;
  double seconds;          // for one test, or 0
  bool update;             // rewrite the CHECK lines
  bool explains_failures;  // see harness/expected_miscompile.h
  const char *keep_folder; // where each test's temporary files stay, or NULL
  TestListener *listen;    // may be NULL
  void *listener;
  size_t running; // in a worker: the index of its test
};

// Adds a file, or the .mir and .test files under a folder, in order of name. False after a
// diagnostic.
bool suite_add(Suite *suite, Arena *arena, const char *path, Diags *diags);
// Keeps the tests whose names match a regex. False after a diagnostic.
bool suite_filter(Suite *suite, const char *pattern, Diags *diags);
// Adds the features of this machine and of the llc in `tools`. False after a diagnostic.
bool suite_add_features(Suite *suite, Arena *arena, Diags *diags);

// The results' text is put in the arena. False after a diagnostic. An interrupt ends the program,
// once the workers and their files are gone.
bool suite_run(Suite *suite, Arena *arena, Diags *diags);
