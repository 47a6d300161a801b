// llc's command line.
#pragma once

#include "cli/command.h"
#include "mirparse/rewrite.h"

// -PASS-only-enable-rule=LIST or -PASS-disable-rule=LIST, where PASS is spelt without its dashes.
typedef struct LlcRuleSwitch {
  Str pass, list;
  bool is_only;
} LlcRuleSwitch;

typedef struct LlcOptions {
  const char *input, *output; // "-" for a standard stream
  ReadOptions read;
  PrintOptions print;
  VEC(Str) passes;
  VEC(LlcRuleSwitch) rule_switches;
  bool verify;      // after each pass
  bool unoptimized; // -O0
  bool wants_help, wants_version;
} LlcOptions;

enum { LLC_FAILURE = 1 };

// STATUS_OK, or after a message LLC_FAILURE, or STATUS_UNDECIDED for what only LLVM's llc can do.
int llc_read_options(Invocation *call, int argc, char **argv, LlcOptions *options);
// The same, for what depends on the target that reading the module chose, if it chose one.
int llc_check_target(Invocation *call, const LlcOptions *options, const Module *module);
bool llc_pass_is_idle(Str name);
// Prints "llc: " and the message, and returns the status.
int llc_fail(const Invocation *call, int status, const char *format, ...) PRINTF_LIKE(3);
