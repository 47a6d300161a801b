#include "harness/external.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/scratch.h"
#include "base/status.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const STUB_NAMES[] = {"llc", "FileCheck",  "mirlab",
                                         "not", "split-file", "count"};
// Stubs leave these in the private folder. The first holds a digit, the Stop, and then the reason.
static const char STOP_FILE[] = "stop", REMARKS_FILE[] = "remarks", CHECKED_FILE[] = "checked";

// Tells a stub how long equiv may take.
#define DEADLINE_VARIABLE "MIRLAB_TEST_DEADLINE"

static void write_stub(const Shell *shell, const char *name, Buf *text) {
  buf_text(text, "#!/bin/sh\nexec ");
  buf_shell_word(text, str_from(shell->tools->program));
  if ((!strcmp(name, "mirlab") && !shell->tools->rule_files.count) || !strcmp(name, "FileCheck")) {
    buf_text(text, strcmp(name, "mirlab") ? " filecheck \"$@\"\n" : " \"$@\"\n");
    return;
  }
  buf_text(text, shell->tools->llc ? " test --llc" : " test");
  if (shell->tools->llc)
    buf_shell_argument(text, str_from(shell->tools->llc));
  vec_each (path, &shell->tools->rule_files) {
    buf_text(text, " --rules ");
    buf_shell_word(text, str_from(*path));
  }
  buf_text(text, shell->tools->check ? " --check --stub " : " --stub ");
  buf_shell_word(text, str_from(shell->private_folder));
  buf_format(text, " -- %s \"$@\"\n", name);
}

static int make_stubs(const Shell *shell, const char *folder) {
  if (mkdir(folder, S_IRWXU) != 0)
    return errno == EEXIST ? 0 : errno;
  int error = 0;
  for (size_t i = 0; i < COUNT_OF(STUB_NAMES) && !error; i++) {
    const char *path = str_format(shell->arena, "%s/%s", folder, STUB_NAMES[i]).data;
    Buf text = {0};
    write_stub(shell, STUB_NAMES[i], &text);
    error = file_replace(path, buf_finish(&text, shell->arena));
    if (!error && chmod(path, S_IRWXU) != 0)
      error = errno;
  }
  return error;
}

static void put_stubs_on_path(Shell *shell) {
  const char *folder = shell_private_file(shell, "bin");
  int error = make_stubs(shell, folder);
  if (error)
    shell_stop(shell, SHELL_FAULT, "cannot write in %s: %s", folder, strerror(error));
  if (shell->tools->check)
    shell_set_variable(shell,
                       str_format(shell->arena, DEADLINE_VARIABLE "=%f", shell->deadline).data);
  const char *path = getenv("PATH");
  path = path ? path : "/usr/bin:/bin";
  if (!str_starts_with(str_from(path), folder))
    shell_set_variable(shell, str_format(shell->arena, "PATH=%s:%s", folder, path).data);
}

static Str take_private_file(Shell *shell, const char *name) {
  const char *path = str_format(shell->arena, "%s/%s", shell->private_folder, name).data;
  Buf content = {0};
  if (file_read(path, &content) == 0)
    unlink(path);
  return buf_finish(&content, shell->arena);
}

static int status_of(Shell *shell, const char *name, const ProcessResult *result) {
  switch (result->ending) {
  case PROCESS_EXITED: return result->code;
  case PROCESS_SIGNALED: return STATUS_CRASH;
  case PROCESS_TIMED_OUT: return shell_stop(shell, SHELL_TIMED_OUT, "%s was still running", name);
  case PROCESS_INTERRUPTED: return shell_stop(shell, SHELL_FAULT, "interrupted");
  default: return shell_stop(shell, SHELL_FAULT, "cannot run %s: %s", name, strerror(result->code));
  }
}

// For a stub. The program stays in the process group that the runner will kill.
static int run_on_real_streams(Shell *shell, Words words) {
  pid_t child;
  int status = 0;
  const char *const *argv = words_to_argv(shell->arena, words);
  int error = process_spawn(&(Spawn){argv[0], .argv = argv}, &child);
  if (error || waitpid(child, &status, 0) < 0)
    return shell_stop(shell, SHELL_FAULT, "cannot run %s: %s", argv[0],
                      strerror(error ? error : errno));
  return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_CRASH;
}

int external_run_words(Shell *shell, Words words, const Streams *streams) {
  const double moment = 0.001;
  if (streams->real_in)
    return run_on_real_streams(shell, words);
  put_stubs_on_path(shell);
  ProcessResult result = process_run(&(Process){
      .argv = words_to_argv(shell->arena, words),
      .input = streams->in,
      .seconds = shell->deadline > 0 ? MAX(shell->deadline - clock_seconds(), moment) : 0,
      .merge_errors = streams->out == streams->err,
  });
  buf_str(streams->out, buf_view(&result.out));
  buf_str(streams->err, buf_view(&result.err));
  Str stop = take_private_file(shell, STOP_FILE);
  if (stop.size)
    shell_stop(shell, (ShellStop)(stop.data[0] - '0'), "%s", stop.data + 1);
  buf_str(&shell->remarks, take_private_file(shell, REMARKS_FILE));
  buf_str(&shell->checked, take_private_file(shell, CHECKED_FILE));
  int status = status_of(shell, words.items[0], &result);
  process_result_free(&result);
  return status;
}

static void adopt_environment(Shell *shell, Str entries) {
  Words environment = {0};
  while (entries.size)
    vec_push(shell->arena, &environment, str_cut(&entries, '\0').data);
  environ = (char **)words_to_argv(shell->arena, environment);
  const char *directory = getenv("PWD");
  if (directory && chdir(directory) != 0)
    shell_stop(shell, SHELL_FAULT, "cannot enter %s: %s", directory, strerror(errno));
}

int external_run_line(Shell *shell, Str line, Buf *output) {
  const char *script = "set -a -o pipefail; eval \"$1\"; set -- $? \"$2\"; "
                       "/usr/bin/env -0 >\"$2\"; exit \"$1\"";
  const char *words[] = {"bash", "-c",      script,
                         "RUN",  line.data, shell_private_file(shell, "environment")};
  int status = external_run_words(shell, (Words){words, COUNT_OF(words), 0},
                                  &(Streams){.out = output, .err = output});
  Str environment = take_private_file(shell, "environment");
  if (environment.size)
    adopt_environment(shell, environment);
  return status;
}

static bool share_a_file(FILE *a, FILE *b) {
  struct stat first, second;
  return fstat(fileno(a), &first) == 0 && fstat(fileno(b), &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// It is appended, as one line may start several stubs.
static void leave_message(Shell *shell, const char *folder, const char *name, Str text) {
  FILE *stream =
      text.size ? fopen(str_format(shell->arena, "%s/%s", folder, name).data, "ae") : NULL;
  if (!stream)
    return;
  setvbuf(stream, NULL, _IONBF, 0);
  fwrite(text.data, 1, text.size, stream);
  fclose(stream);
}

int external_serve_stub(const Tools *tools, const char *private_folder, Words words,
                        const Console *console) {
  Arena arena = {0};
  // Stubs may run side by side, so each has a folder of its own.
  const char *own_folder = str_format(&arena, "%s/%d", private_folder, (int)getpid()).data;
  const char *deadline = getenv(DEADLINE_VARIABLE);
  Shell shell = {.tools = tools,
                 .arena = &arena,
                 .private_folder = own_folder,
                 .deadline = deadline ? strtod(deadline, NULL) : 0};
  Buf out = {0}, err = {0};
  Streams streams = {.real_in = console->in, .out = &out, .err = &err};
  if (share_a_file(console->out, console->err))
    streams.err = &out;
  shell_begin(&shell);
  int status = shell_run_words(&shell, words, &streams);
  if (shell.stop)
    leave_message(
        &shell, private_folder, STOP_FILE,
        str_format(&arena, "%d%s%c", shell.stop, buf_view(&shell.stop_reason).data, '\0'));
  leave_message(&shell, private_folder, REMARKS_FILE, buf_view(&shell.remarks));
  leave_message(&shell, private_folder, CHECKED_FILE, buf_view(&shell.checked));
  buf_flush(&err, console->err);
  buf_flush(&out, console->out);
  shell_end(&shell);
  scratch_remove(own_folder);
  arena_free(&arena);
  return status;
}
