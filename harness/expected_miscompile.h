// Detects that a test fails because its CHECK lines expect one of LLVM's miscompiles. Generated
// CHECK lines spell out a whole function, so it can be rebuilt and given to equiv.
#pragma once

#include "harness/test.h"

// Lines to add to the failure, or "". It runs the test again.
Str expected_miscompiles(const TestSetup *setup, const Source *source, const TestResult *failure,
                         Arena *arena);
