#include "harness/serve.h"

#include "base/status.h"
#include "base/system.h"
#include "harness/external.h"

static int serve_as_process(Shell *shell, Words words, const Streams *streams) {
  if (shell->tools->rule_files.count && strcmp(words.items[0], "FileCheck") != 0)
    return shell_stop(shell, SHELL_UNSUPPORTED,
                      "--rules does not reach a command that names /dev/");
  Words command = {0};
  vec_push(shell->arena, &command, shell->tools->program);
  if (strcmp(words.items[0], "mirlab") != 0)
    vec_push(shell->arena, &command, strcmp(words.items[0], "llc") ? "filecheck" : "llc");
  for (uint32_t i = 1; i < words.count; i++)
    vec_push(shell->arena, &command, words.items[i]);
  return external_run_words(shell, command, streams);
}

int serve_in_process(Shell *shell, Words words, const Streams *streams) {
  vec_each (word, &words) {
    if (shell_names_own_stream(*word))
      return serve_as_process(shell, words, streams);
  }
  FILE *in = fmemopen((void *)(streams->in.size ? streams->in.data : ""), streams->in.size, "r");
  FILE *opened[] = {in, buf_open_stream(streams->out), buf_open_stream(streams->err)};
  Console console = {streams->real_in ? streams->real_in : in, opened[1], opened[2]};
  int status = in && console.out && console.err
                   ? shell->tools->serve(shell->tools->context, &console, (int)words.count,
                                         (char **)words_to_argv(shell->arena, words))
                   : shell_stop(shell, SHELL_FAULT, "out of memory");
  for (size_t i = 0; i < COUNT_OF(opened); i++)
    if (opened[i])
      fclose(opened[i]);
  return status;
}

int serve_filecheck(Shell *shell, Words words, const Streams *streams) {
  if (shell->observe_check && shell->observe_check(shell->observer, &words, streams->in))
    return STATUS_OK;
  return serve_in_process(shell, words, streams);
}
