// Test results as JUnit XML, which is well-formed whatever bytes the texts hold.
#pragma once

#include "base/buf.h"
#include "base/vec.h"

typedef enum JunitResult { JUNIT_PASSED, JUNIT_SKIPPED, JUNIT_FAILED } JunitResult;

typedef struct JunitCase {
  Str group, name;
  JunitResult result;
  Str message;    // unless it passed
  Str detail;     // if it failed
  double seconds; // or 0
} JunitCase;

typedef VEC(JunitCase) JunitCases;

void junit_write(const JunitCases *cases, Buf *out);
