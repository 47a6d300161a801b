// The lit directives of a test: RUN, DEFINE, REDEFINE, REQUIRES, UNSUPPORTED, XFAIL,
// ALLOW_RETRIES and END.
#pragma once

#include "base/diag.h"
#include "harness/substitute.h"

typedef struct RunLine {
  Str command; // joined and substituted
  uint32_t line;
} RunLine;

typedef struct Script {
  VEC(RunLine) runs;
  Str skip_reason; // the REQUIRES or UNSUPPORTED line that rules the test out, if any
  bool expects_failure;
  uint32_t retries;
} Script;

// False after a diagnostic.
bool script_read(const Source *source, Substitutions substitutions, Arena *arena, Script *script,
                 Diags *diags);
