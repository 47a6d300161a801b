// Rewrites a test's CHECK lines from what its RUN lines print. The file is replaced, atomically,
// only by a text with which the whole test has been seen to pass.
#pragma once

#include "harness/test.h"

TestResult update_run(const TestSetup *setup, const Source *source, Arena *arena);
