// FileCheck's own limits, beside those of base/limits.h. docs/filecheck.md lists them.
#pragma once

#include "base/limits.h"

enum {
  // A search may take this many steps for each byte that it has to search...
  LIMIT_REGEX_STEPS_PER_BYTE = 256,
  // ...and all the searches of a run share this many more.
  LIMIT_REGEX_SPARE_STEPS = 100 * 1000 * 1000,
  // Parts of one pattern, once counted repetitions of groups are written out.
  LIMIT_REGEX_ELEMENTS = 64 * 1024,
  // All the compiled regexes of a run.
  LIMIT_REGEX_COMPILED_BYTES = 256 * 1024 * 1024,
  LIMIT_REGEX_BACKTRACK_KIB = 256 * 1024,
  // CHECK-COUNT stops repeating after this many empty matches, as the rest would be the same.
  LIMIT_EMPTY_REPEATS = 1000,
  LIMIT_RESPONSE_FILES = 256,
};
