// What a command declares, and how it reads its arguments. Help, the man page and shell completion
// all come from these declarations.
#pragma once

#include "base/console.h"
#include "base/diag.h"
#include "base/status.h"

typedef struct Option {
  const char *name;  // "--triple"; given as `--triple T` or `--triple=T`
  const char *value; // "T"; NULL for a switch; "[=T]" for a switch that may have a value
  const char *help;  // NULL for one that only mirlab itself gives, which must come last
} Option;

static inline bool option_needs_value(const Option *option) {
  return option->value && option->value[0] != '[';
}

#define OPTION_OUTPUT                                                                              \
  { "-o", "FILE", "write to FILE instead of standard output" }
#define OPTION_JOBS                                                                                \
  { "--jobs", "N", "use N threads (default: all cores)" }
#define OPTION_JSON                                                                                \
  { "--json", NULL, "print the result as JSON" }

typedef struct Host Host;
typedef struct Invocation Invocation;

// What -o gets. MIR in place may replace the one file that it was made from, and rules may
// replace those that were discovered earlier.
typedef enum CommandOutput {
  OUTPUT_REPORT,
  OUTPUT_MIR,
  OUTPUT_MIR_IN_PLACE,
  OUTPUT_RULES
} CommandOutput;

typedef struct Command {
  const char *name;
  const char *operands; // "FILE..."
  const char *summary;
  const char *example;
  const Option *options; // ends with a zeroed entry
  uint32_t min_operands, max_operands;
  Status (*run)(Invocation *call);
  // Instead of `run`, for a stand-in for one of LLVM's tools, which reads its own arguments:
  // its `options` are only for help.
  int (*run_tool)(Invocation *call, int argc, char **argv);
  CommandOutput output;
  bool keeps_unreadable; // see ReadOptions
  bool passes_on_flags;  // what follows `--` is for another program, and no operand
  bool only_runs_rules;  // so it can borrow those of the test runner
  const char *tool_name; // a link of this name calls the command
} Command;

#define ANY_NUMBER UINT32_MAX

typedef VEC(const char *) Arguments;

typedef struct GivenOption {
  const Option *option;
  const char *value;
} GivenOption;

// The arena and the diagnostics are released, and the latter printed, when the command returns.
// Diagnostics that point into a Source must be printed before it is freed: call_flush_diags.
struct Invocation {
  const Command *command;
  const Console *console;
  Host *host; // NULL unless it is served within a test
  Arguments operands;
  Arguments passed_on;
  VEC(GivenOption) given;
  Arena arena;
  Diags diags;
  const struct Target *description;  // --target-file, once it has been read
  const struct MeaningSet *meanings; // likewise for --meanings
};

#define COMMAND(name) extern const Command name##_command;
#include "cli/commands.def"
#undef COMMAND

// Those that the program offers, beside its `main`. Ends with NULL.
extern const Command *const COMMANDS[];

// Runs the program's command line; argv[0] is "mirlab" or the name of a tool that it stands in for.
int command_main(const Console *console, Host *host, int argc, char **argv);

bool option_given(const Invocation *call, const char *name);
// The last value given, or the fallback.
const char *option_text(const Invocation *call, const char *name, const char *fallback);
// Every value given, in order.
Arguments option_all(Invocation *call, const char *name);
// Leaves *value alone if the option is absent. False, with a diagnostic, if it is out of range.
bool option_number(Invocation *call, const char *name, uint64_t least, uint64_t most,
                   uint64_t *value);
bool option_jobs(Invocation *call, unsigned *jobs);

// Reports wrong usage or unreadable input, and returns STATUS_BAD_INPUT.
Status call_fail(Invocation *call, const char *format, ...) PRINTF_LIKE(2);
// A new temporary folder, for scratch_remove; or NULL after an error.
const char *call_scratch(Invocation *call);
void call_flush_diags(Invocation *call);
// For --check, which goes on without Z3.
void call_warn_without_solver(Invocation *call);
// source_load with a diagnostic on failure.
bool call_load_source(Invocation *call, const char *path, Source *source);
// Writes the result to the file that -o names, atomically, or else to standard output.
Status call_write_output(Invocation *call, const Str *parts, size_t count);
Status call_flush_output(Invocation *call, Buf *text); // and frees it
// The same for a path, which is "-" for standard output.
Status call_write_to(Invocation *call, const char *path, const Str *parts, size_t count);
