// The options of llc's command line, apart from the target (mirparse/choose_target.h).
#pragma once

#include "base/vec.h"
#include "llc/command_line.h"

#include <stdio.h>

// -STEM-only-enable-rule=LIST or -STEM-disable-rule=LIST.
typedef struct LlcRuleSwitch {
  Str stem, list;
  bool is_only;
} LlcRuleSwitch;

typedef struct LlcOptions {
  const char *input, *output; // "-" for a standard stream
  Str language, file_type, code_model;
  VEC(Str) passes;
  VEC(LlcRuleSwitch) rule_switches;
  bool verify;      // after each pass
  bool unoptimized; // -O0
  bool simplify, call_site_info, wants_help, wants_version;
} LlcOptions;

enum { LLC_FAILURE = 1 };

// STATUS_OK, or after a message LLC_FAILURE, or STATUS_UNDECIDED for what only LLVM's llc can do.
int llc_read_options(Arena *arena, CommandLine line, bool (*can_run)(Str pass), FILE *errors,
                     LlcOptions *options);
// The STEM of a pass's rule switches: its name without dashes.
Str llc_rule_switch_stem(Arena *arena, Str pass);
bool llc_pass_is_idle(Str name);
// Prints "llc: " and the message, and returns the status.
int llc_fail(FILE *errors, int status, const char *format, ...) PRINTF_LIKE(3);
