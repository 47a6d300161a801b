// `llc` in a RUN line, and with --check the comparison of its output with its input.
#include "harness/serve.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/status.h"
#include "harness/checked.h"
#include "harness/external.h"

#include <sys/stat.h>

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
  return shell_stop(shell, SHELL_UNSUPPORTED, "%.*s", STR_ARG(reason));
}

static const char *last_value(Words words, const char *flag) {
  Str value = flag_value(words_as_command_line(words), flag);
  return value.size ? value.data : NULL;
}

// The file that llc reads, or NULL for standard input.
static const char *llc_input(Words words) {
  CommandLine line = words_as_command_line(words);
  struct stat status;
  for (Argument argument; llc_next_argument(&line, &argument);)
    if (!argument.name.size && stat(argument.word.data, &status) == 0 && S_ISREG(status.st_mode))
      return argument.word.data;
  return NULL;
}

static const char *save(Shell *shell, const char *name, Str text) {
  const char *path = shell_private_file(shell, name);
  int error = file_replace(path, text);
  if (error)
    shell_stop(shell, SHELL_FAULT, "cannot write %s: %s", path, strerror(error));
  return path;
}

static void add_option(Shell *shell, Words *words, const char *option, const char *value) {
  vec_push(shell->arena, words, option);
  vec_push(shell->arena, words, value);
}

// Each RUN line gets an equal part of the time that is left, and one part stays in reserve.
static void add_time_limit(Shell *shell, Words *words) {
  if (shell->deadline == 0)
    return;
  double seconds = (shell->deadline - clock_seconds()) / (MAX(shell->lines_left, 1U) + 1);
  if (seconds >= 1)
    add_option(shell, words, "--total-time", str_format(shell->arena, "%d", (int)seconds).data);
  else
    add_option(shell, words, "--timeout", "0");
}

// The file of llc's output goes with the test, so a counterexample is replayed from llc itself.
static const char *llc_command_text(Shell *shell, Words words) {
  Buf text = {0};
  if (shell->tools->llc)
    buf_shell_word(&text, str_from(shell->tools->llc));
  else
    buf_text(&text, "mirlab llc");
  for (uint32_t i = 1; i < words.count; i++)
    buf_shell_argument(&text, str_from(words.items[i]));
  return buf_finish(&text, shell->arena).data;
}

static void compare(Shell *shell, Words llc_words, const char *before, const char *after) {
  const char *triple = last_value(llc_words, "mtriple");
  triple = triple ? triple : last_value(llc_words, "march");
  Words words = {0};
  add_option(shell, &words, "mirlab", "equiv");
  add_option(shell, &words, before, after);
  if (triple)
    add_option(shell, &words, "--triple", triple);
  if (str_is(flag_value(words_as_command_line(llc_words), "fp-contract"), "fast"))
    vec_push(shell->arena, &words, "--fp-contract-fast");
  add_time_limit(shell, &words);
  Buf answer = {0};
  size_t earlier = shell->checked.size;
  Taps *taps = shell->tools->taps;
  *taps = (Taps){&shell->checked, .writer_of_after = llc_command_text(shell, llc_words)};
  int status = serve_in_process(shell, words, &(Streams){.out = &answer, .err = &answer});
  *taps = (Taps){0};
  Str checked = str_drop(buf_view(&shell->checked), earlier);
  bool is_wrong = status == STATUS_FINDING || checked_count(checked, "refuted invalid");
  if (status != STATUS_OK && !is_wrong && !checked_count(checked, "undecided"))
    checked_add(&shell->checked, "undecided", STR(""));
  if (is_wrong)
    shell_stop(shell, SHELL_FAULT, "llc's output does not refine its input:\n%s",
               buf_view(&answer).data);
  else if (status != STATUS_OK)
    buf_str(&shell->remarks, buf_view(&answer));
  buf_free(&answer);
}

static Words without_output(Arena *arena, Words words) {
  Words kept = {0};
  vec_push(arena, &kept, words.items[0]);
  CommandLine line = words_as_command_line(words);
  const char *const *word = line.words;
  for (Argument argument; llc_next_argument(&line, &argument); word = line.words)
    for (; word < line.words && !str_is(argument.name, "o"); word++)
      vec_push(arena, &kept, *word);
  return kept;
}

// llc runs a second time, to a file: what the test asks for may be mixed with messages, or nothing.
static void check_llc(Shell *shell, Words words, const char *input, Str text) {
  const char *after = shell_private_file(shell, "after.mir");
  Words plain = without_output(shell->arena, words), again = without_output(shell->arena, words);
  add_option(shell, &again, "-o", after);
  Buf ignored = {0};
  if (run_llc(shell, again, &(Streams){text, &ignored, &ignored, NULL}) == STATUS_OK) {
    compare(shell, plain, input ? input : save(shell, "before.mir", text), after);
  } else {
    buf_text(&shell->remarks, "not checked: llc fails when it writes to a file\n");
    checked_add(&shell->checked, "undecided", STR(""));
  }
  buf_free(&ignored);
}

int serve_llc(Shell *shell, Words words, const Streams *streams) {
  if (!shell->tools->check ||
      !(last_value(words, "run-pass") || last_value(words, "passes") || last_value(words, "p")))
    return run_llc(shell, words, streams);
  const char *input = llc_input(words);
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
