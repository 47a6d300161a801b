// Runs one test file. Like a Shell, it belongs in a process of its own.
#pragma once

#include "base/source.h"
#include "harness/condition.h"
#include "harness/shell.h"

typedef enum TestVerdict {
  VERDICT_PASS,
  VERDICT_XFAIL,
  VERDICT_UNSUPPORTED,
  VERDICT_FAIL,
  VERDICT_XPASS,
  VERDICT_TIMEOUT,
  VERDICT_CRASH,
  VERDICT_INVALID, // unreadable, or its directives are malformed
} TestVerdict;

static inline bool verdict_is_failure(TestVerdict verdict) { return verdict >= VERDICT_FAIL; }

typedef struct TestResult {
  TestVerdict verdict;
  bool updated;  // the file was rewritten
  uint32_t line; // of the RUN line at fault, or 0
  double seconds;
  Str detail;  // why it failed or is unsupported; of a pass, remarks, the chief one first
  Str checked; // with --check; see harness/checked.h
} TestResult;

typedef struct TestSetup {
  const Tools *tools;
  const Features *features;
  const char *path;           // absolute
  const char *stand_in;       // a file for %s to name instead, or NULL
  const char *work_folder;    // empty; the working directory, which holds %t
  const char *private_folder; // see Shell
  double deadline;            // by clock_seconds, or 0
  volatile uint32_t *line;    // kept at the RUN line in progress
  CheckObserver *observe_check;
  void *observer;
} TestSetup;

TestResult test_run(const TestSetup *setup, const Source *source, Arena *arena);
