// How every command loads a .mir file: `-` for standard input, --triple, --target-file and --jobs.
// A command that does not declare one of these options gets its default.
#pragma once

#include "cli/command.h"
#include "mirparse/rewrite.h"
#include "targets/defaults.h"

#define OPTION_TRIPLE                                                                              \
  {                                                                                                \
    "--triple", "T",                                                                               \
        "the target (default: the embedded IR's, the first RUN line's, or " DEFAULT_TRIPLE ")"     \
  }
#define OPTION_TARGET_FILE                                                                         \
  { "--target-file", "FILE", "load the description of a target of your own" }
#define OPTION_MEANINGS                                                                            \
  { "--meanings", "FILE", "load meanings of a target's instructions; may be repeated" }
#define TARGET_OPTIONS "--target-file --meanings"

// It must not be moved once loaded.
typedef struct Input {
  Source source;
  ReadOptions options;
  Module module;
} Input;

// Reads the options alone. False after a diagnostic.
bool input_options(Invocation *call, ReadOptions *options);
bool input_description(Invocation *call, const Target **description); // NULL if none is named
bool input_meanings(Invocation *call);                                // into call->meanings
// --target-file and --meanings as they were given, for a RUN line of a test in `folder`.
Str input_target_options(Invocation *call, const char *folder);
// Loads and reads the file. Call input_free whatever the result.
Status input_load(Invocation *call, const char *path, Input *input);
// The same for the two operands. The second is read for the target of the first.
Status input_load_two(Invocation *call, Input *first, Input *second);
// The function that --function names, or all without that option. False after a diagnostic.
bool input_pick_functions(Invocation *call, const Module *module, Functions *picked);
// First prints the invocation's diagnostics, which may point into the source.
void input_free(Invocation *call, Input *input);

// Runs mir_rewrite on each operand, prints what the steps report, and writes the outputs one after
// another as -o says; to a file, only if all succeed. The caller fills in all of `rewrite` but
// `read`.
Status input_rewrite(Invocation *call, Rewrite rewrite);
