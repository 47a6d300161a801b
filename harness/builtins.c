// Resolves a command's name, and implements the small built-in commands that need no process.
#include "base/file.h"
#include "base/limits.h"
#include "base/status.h"
#include "harness/external.h"
#include "harness/serve.h"
#include "harness/split_file.h"

#include <errno.h>
#include <unistd.h>

static int run_not(Shell *shell, Words words, const Streams *streams) {
  bool wants_crash = words.count > 1 && !strcmp(words.items[1], "--crash");
  words = words_drop(words, wants_crash ? 2 : 1);
  if (!words.count)
    return shell_stop(shell, SHELL_FAULT, "usage: not [--crash] COMMAND");
  if (wants_crash) {
    // A real llc otherwise spends most of its time on a backtrace that nobody reads.
    shell_set_variable(shell, "LLVM_DISABLE_CRASH_REPORT=1");
    shell_set_variable(shell, "LLVM_DISABLE_SYMBOLIZATION=1");
  }
  int status = shell_run_words(shell, words, streams);
  if (status != STATUS_OK && (status == STATUS_CRASH) == wants_crash)
    return STATUS_OK;
  if (status == STATUS_CRASH)
    buf_format(streams->err, "error: %s crashed\n", words.items[0]);
  return STATUS_FINDING;
}

static int run_with_variables(Shell *shell, Words words, const Streams *streams) {
  char **before = environ;
  for (; words.count; words = words_drop(words, 1)) {
    if (words.count > 1 && !strcmp(words.items[0], "-u"))
      words = words_drop(words, 1);
    else if (!shell_is_assignment(words.items[0]))
      break;
    shell_set_variable(shell, words.items[0]);
  }
  int status = STATUS_OK;
  if (words.count && words.items[0][0] != '-') {
    status = shell_run_words(shell, words, streams);
  } else {
    Words env = {0};
    vec_push(shell->arena, &env, "env");
    vec_append(shell->arena, &env, &words);
    status = external_run_words(shell, env, streams);
  }
  environ = before;
  return status;
}

static int run_env(Shell *shell, Words words, const Streams *streams) {
  return run_with_variables(shell, words_drop(words, 1), streams);
}

static int run_cd(Shell *shell, Words words, const Streams *streams) {
  if (words.count != 2)
    return shell_stop(shell, SHELL_FAULT, "usage: cd FOLDER");
  if (chdir(words.items[1]) == 0)
    return STATUS_OK;
  buf_format(streams->err, "cd: %s: %s\n", words.items[1], strerror(errno));
  return STATUS_FINDING;
}

static int run_count(Shell *shell, Words words, const Streams *streams) {
  uint64_t wanted, lines = 0;
  if (words.count != 2 || !str_to_u64(str_from(words.items[1]), &wanted))
    return shell_stop(shell, SHELL_FAULT, "usage: count LINES");
  Buf storage = {0};
  if (streams->real_in)
    file_read_stream(streams->real_in, &storage);
  Str text = streams->real_in ? buf_view(&storage) : streams->in;
  for (size_t i = 0; i < text.size; i++)
    lines += text.data[i] == '\n';
  buf_free(&storage);
  if (lines == wanted)
    return STATUS_OK;
  buf_format(streams->err, "Expected %ju lines, got %ju.\n", (uintmax_t)wanted, (uintmax_t)lines);
  return STATUS_FINDING;
}

typedef int Builtin(Shell *shell, Words words, const Streams *streams);

static const struct {
  const char *name;
  Builtin *run;
} BUILTINS[] = {
    {"llc", serve_llc},
    {"FileCheck", serve_filecheck},
    {"mirlab", serve_in_process},
    {"not", run_not},
    {"split-file", split_file_run},
    {"env", run_env},
    {"count", run_count},
    {"cd", run_cd},
};

int shell_run_words(Shell *shell, Words words, const Streams *streams) {
  if (shell->depth == LIMIT_NESTING)
    return shell_stop(shell, SHELL_FAULT, "`not` and `env` are nested too deeply");
  Builtin *run = shell_is_assignment(words.items[0]) ? run_with_variables : external_run_words;
  for (size_t i = 0; i < COUNT_OF(BUILTINS); i++)
    if (!strcmp(words.items[0], BUILTINS[i].name))
      run = BUILTINS[i].run;
  shell->depth++;
  int status = run(shell, words, streams);
  shell->depth--;
  return status;
}
