#include "harness/serve.h"

#include "base/file.h"
#include "base/status.h"
#include "harness/external.h"

#include <sys/stat.h>

Words words_option_values(Arena *arena, Words words, const char *name) {
  Words values = {0};
  for (uint32_t i = 1; i < words.count; i++) {
    Str word = str_from(words.items[i]);
    if (!(str_consume(&word, "--") || str_consume(&word, "-")) || !str_consume(&word, name))
      continue;
    if (word.size && word.data[0] == '=')
      vec_push(arena, &values, word.data + 1);
    else if (!word.size && i + 1 < words.count)
      vec_push(arena, &values, words.items[++i]);
  }
  return values;
}

static int serve_as_process(Shell *shell, Words words, const Streams *streams) {
  if (shell->tools->rule_files.count && strcmp(words.items[0], "FileCheck") != 0)
    return shell_stop(shell, STOP_UNSUPPORTED, "--rules does not reach a command that names /dev/");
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
                   : shell_stop(shell, STOP_FAULT, "out of memory");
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

static int run_llc(Shell *shell, Words words, const Streams *streams) {
  if (shell->tools->llc) {
    words.items = words_to_argv(shell->arena, words);
    words.items[0] = shell->tools->llc;
    return external_run_words(shell, words, streams);
  }
  size_t size_before = streams->err->size;
  int status = serve_in_process(shell, words, streams);
  if (status != STATUS_UNDECIDED)
    return status;
  Str message = str_drop(buf_view(streams->err), size_before);
  Str reason = str_cut(&message, '\n');
  return shell_stop(shell, STOP_UNSUPPORTED, "%.*s", STR_ARG(reason));
}

static const char *last_value(Shell *shell, Words words, const char *option) {
  Words values = words_option_values(shell->arena, words, option);
  return values.count ? vec_last(&values) : NULL;
}

// The file that llc reads, or NULL for standard input.
static const char *llc_input(Words words, const char *output) {
  for (uint32_t i = 1; i < words.count; i++) {
    struct stat status;
    if (words.items[i] != output && stat(words.items[i], &status) == 0 && S_ISREG(status.st_mode))
      return words.items[i];
  }
  return NULL;
}

static const char *save(Shell *shell, const char *name, Str text) {
  const char *path = shell_private_file(shell, name);
  int error = file_replace(path, text);
  if (error)
    shell_stop(shell, STOP_FAULT, "cannot write %s: %s", path, strerror(error));
  return path;
}

static void compare(Shell *shell, Words llc_words, const char *before, const char *after) {
  const char *triple = last_value(shell, llc_words, "mtriple");
  triple = triple ? triple : last_value(shell, llc_words, "march");
  const char *words[] = {"mirlab", "equiv", before, after, "--triple", triple};
  Buf answer = {0};
  int status = serve_in_process(shell, (Words){words, COUNT_OF(words) - (triple ? 0 : 2), 0},
                                &(Streams){.out = &answer, .err = &answer});
  if (status == STATUS_FINDING)
    shell_stop(shell, STOP_FAULT, "llc's output does not refine its input:\n%s",
               buf_view(&answer).data);
  else if (status != STATUS_OK)
    buf_str(&shell->remarks, buf_view(&answer));
  buf_free(&answer);
}

// llc runs a second time, to a file: what the test asks for may be mixed with messages, or nothing.
static void check_llc(Shell *shell, Words words, const char *input, Str text) {
  const char *after = shell_private_file(shell, "after.mir");
  Words again = {0};
  for (uint32_t i = 0; i < words.count; i++) {
    Str word = str_from(words.items[i]);
    if (str_is(word, "-o") || str_is(word, "--o"))
      i++;
    else if (!str_starts_with(word, "-o=") && !str_starts_with(word, "--o="))
      vec_push(shell->arena, &again, word.data);
  }
  vec_push(shell->arena, &again, "-o");
  vec_push(shell->arena, &again, after);
  Buf ignored = {0};
  if (run_llc(shell, again, &(Streams){text, &ignored, &ignored, NULL}) == STATUS_OK)
    compare(shell, words, input ? input : save(shell, "before.mir", text), after);
  buf_free(&ignored);
}

int serve_llc(Shell *shell, Words words, const Streams *streams) {
  if (!shell->tools->check ||
      !(last_value(shell, words, "run-pass") || last_value(shell, words, "passes")))
    return run_llc(shell, words, streams);
  const char *input = llc_input(words, last_value(shell, words, "o"));
  Streams own = *streams;
  if (!input && own.real_in) {
    Buf text = {0};
    file_read_stream(own.real_in, &text);
    own = (Streams){buf_finish(&text, shell->arena), own.out, own.err, NULL};
  }
  int status = run_llc(shell, words, &own);
  if (status == STATUS_OK)
    check_llc(shell, words, input, own.in);
  return status;
}
