// Tells a test that fails because it expects one of LLVM's miscompiles from one that just fails.
// Generated CHECK lines spell out a whole function, so it can be rebuilt and given to equiv.
#pragma once

#include "harness/test.h"

// Lines to add to the failure, or "". It runs the test again.
Str expected_miscompiles(const TestSetup *setup, const Source *source, const TestResult *failure,
                         Arena *arena);
