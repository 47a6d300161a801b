// The results of a suite, for people and for programs.
#pragma once

#include "harness/suite.h"

typedef struct TestTally {
  uint32_t passed, failed, skipped; // an expected failure counts as passed
} TestTally;

TestTally report_tally(const Suite *suite);

// Prints results as they come, but in the suite's order.
typedef struct Reporter {
  FILE *out;      // or NULL
  FILE *terminal; // for a line of progress, or NULL
  bool verbose;   // list the tests that pass or are skipped too
  Str repeat;     // the command that, with a test's name after it, runs that test again
  uint32_t printed, finished, failed;
  double last_drawn;
} Reporter;

// A TestListener.
bool report_test(void *reporter, const Suite *suite, const Test *test);
// Ends with the line `N passed, M failed`.
void report_summary(const Reporter *reporter, const Suite *suite, Buf *out);
void report_json(const Suite *suite, Buf *out);
void report_junit(const Suite *suite, Buf *out);
