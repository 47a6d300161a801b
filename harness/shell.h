// Executes the RUN lines of one test. The commands of a pipeline run one after another on text in
// memory, and any of them failing fails it. A line beyond shell_syntax.h goes to bash.
//
// It changes the process's working directory, and its environment until shell_end, so it belongs in
// a process of its own.
#pragma once

#include "base/buf.h"
#include "harness/shell_syntax.h"
#include "harness/tools.h"
#include "llc/command_line.h"

// Why a test ended early. Neither `not` nor `||` can hide one.
typedef enum ShellStop { SHELL_RUNNING, SHELL_UNSUPPORTED, SHELL_FAULT, SHELL_TIMED_OUT } ShellStop;

typedef struct Streams {
  Str in;
  Buf *out, *err; // may be the same
  FILE *real_in;  // instead of `in`, under a real shell: it must stay unread unless it is wanted
} Streams;

// Sees each FileCheck command. If it returns true, the command succeeds without being run.
typedef bool CheckObserver(void *context, const Words *words, Str input);

typedef struct Shell {
  const Tools *tools;
  Arena *arena;
  const char *private_folder; // for the runner's own files; made when first needed
  double deadline;            // by clock_seconds, or 0
  uint32_t lines_left;        // RUN lines, with the one in progress
  CheckObserver *observe_check;
  void *observer;

  ShellStop stop;
  Buf stop_reason;
  Buf remarks; // what equiv could not decide
  Buf checked; // its verdicts; see harness/checked.h

  char **outer_environment;
  unsigned depth; // of `not` and `env`
} Shell;

void shell_begin(Shell *shell);
void shell_end(Shell *shell);

// These return an exit status: STATUS_CRASH after a death by signal.
int shell_run_line(Shell *shell, Str line, Buf *output);
int shell_run_words(Shell *shell, Words words, const Streams *streams);

// Returns a failing exit status.
int shell_stop(Shell *shell, ShellStop stop, const char *format, ...) PRINTF_LIKE(3);
// Sets a variable from "NAME=VALUE", or removes it given "NAME".
void shell_set_variable(Shell *shell, const char *assignment);
// The path of a file in the private folder.
const char *shell_private_file(Shell *shell, const char *name);

static inline Words words_drop(Words words, uint32_t count) {
  return (Words){words.items + count, words.count - count, 0};
}
static inline CommandLine words_as_command_line(Words words) {
  return command_line_of_words(words.items, words.count);
}
// A copy with NULL after the last word.
const char **words_to_argv(Arena *arena, Words words);
