#include "llc/driver.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/version.h"

enum { WAITING_FACTOR = 5, SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127 };

// The shell can then make way for it, so that its processor time can be watched.
static bool is_one_program(const char *command) {
  Str text = str_from(command);
  return !strpbrk(command, ";&|(){}\n") && !str_contains(str_next_word(&text), "=");
}

// At its limit of processor time LLVM prints a stack dump, which names the function. Symbolizing a
// dump would take seconds.
static ProcessResult run_command(const Llc *llc, const char *const *argv, double limit_by_pace,
                                 Arena *arena) {
  Str limit = llc->seconds ? str_format(arena, "ulimit -S -t %u; ", llc->seconds) : STR("");
  Str command =
      str_format(arena, "ulimit -c 0; %sexport LLVM_DISABLE_SYMBOLIZATION=1; %s%s", limit.data,
                 limit_by_pace && is_one_program(llc->command) ? "exec " : "", llc->command);
  double seconds = llc->impatience ? llc->impatience : (double)llc->seconds * WAITING_FACTOR;
  return process_run_shell(command.data, &(Process){argv, .seconds = seconds, limit_by_pace});
}

static LlcRun run_on_file(const Llc *llc, double limit_by_pace, Arena *arena) {
  ProcessResult result =
      run_command(llc, (const char *[]){llc->file, "-o", "-", NULL}, limit_by_pace, arena);
  bool has_exited = result.ending == PROCESS_EXITED;
  LlcRun run = {.ending = LLC_COMPLETE};
  if (result.ending == PROCESS_INTERRUPTED) {
    run.ending = LLC_INTERRUPTED;
  } else if (result.ending == PROCESS_NOT_STARTED ||
             (has_exited &&
              (result.code == SHELL_CANNOT_EXECUTE || result.code == SHELL_NOT_FOUND))) {
    Str why = has_exited ? str_trim(buf_view(&result.err)) : str_from(strerror(result.code));
    run.ending = LLC_CANNOT_RUN;
    run.output = str_format(arena, "cannot run '%s': %.*s", llc->command, STR_ARG(why));
  } else if (!has_exited || result.code) {
    run.ending = LLC_DIED;
    run.fault = fault_of_process(&result, llc->file, arena);
  } else {
    run.output = str_copy(arena, buf_view(&result.out));
    run.errors = str_copy(arena, buf_view(&result.err));
  }
  process_result_free(&result);
  return run;
}

LlcRun llc_run(const Llc *llc, Arena *arena) { return run_on_file(llc, 0, arena); }

// Until a large input has shown better, each kilobyte is taken to cost as much as starting.
static LlcRun run_at_pace(const Llc *llc, size_t size, Arena *arena) {
  const double margin = 3, memory = 0.8, shortest = 0.02, kilobyte = 1000, large = 10 * kilobyte;
  Pace *pace = llc->pace;
  double least = MAX(pace->least_seconds, shortest), bytes = (double)size;
  double expected =
      least + bytes * (pace->seconds_a_byte ? pace->seconds_a_byte : least / kilobyte);
  double start = clock_children_seconds();
  LlcRun run = run_on_file(llc, pace->least_seconds ? margin * expected : 0, arena);
  double seconds = clock_children_seconds() - start;
  if (run.ending == LLC_COMPLETE && (!pace->least_seconds || seconds < pace->least_seconds))
    pace->least_seconds = seconds;
  if (run.ending == LLC_COMPLETE && bytes > large)
    pace->seconds_a_byte = MAX(memory * pace->seconds_a_byte, seconds / bytes);
  return run;
}

// The function in which an error's line lies, or "".
static Str function_at_error(Str text, Str errors, Arena *arena) {
  Str rest = str_after(errors, INPUT_NAME ":"), name = STR("");
  uint64_t line_number = 0;
  str_to_u64(str_cut(&rest, ':'), &line_number);
  for (; text.size && line_number; line_number--) {
    Str line = str_cut(&text, '\n');
    if (str_consume(&line, "name:"))
      name = str_trim(line);
  }
  return str_copy(arena, name);
}

LlcRun llc_run_text(const Llc *llc, Str text, Arena *arena) {
  int error = file_replace(llc->file, text);
  if (error)
    return (LlcRun){LLC_CANNOT_RUN,
                    .output = str_format(arena, "cannot write %s: %s", llc->file, strerror(error))};
  LlcRun run = llc->pace ? run_at_pace(llc, text.size, arena) : llc_run(llc, arena);
  if (run.ending == LLC_DIED && run.fault.kind == FAULT_REFUSED && !run.fault.function.size)
    run.fault.function = function_at_error(text, run.fault.detail, arena);
  return run;
}

Llc llc_with_flags(const Llc *llc, Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Str flags = str_vformat(arena, format, arguments);
  va_end(arguments);
  Llc longer = *llc;
  longer.command = str_format(arena, "%s %s", llc->command, flags.data).data;
  return longer;
}

bool llc_is_our_release(const Llc *llc, Arena *arena) {
  ProcessResult result = run_command(llc, (const char *[]){"--version", NULL}, 0, arena);
  bool is_ours = str_contains(buf_view(&result.out), "mirlab") ||
                 str_contains(buf_view(&result.out), "LLVM version " MIRLAB_LLVM_VERSION ".");
  process_result_free(&result);
  return is_ours;
}
