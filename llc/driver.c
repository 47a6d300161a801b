#include "llc/driver.h"

#include "base/file.h"

enum { WAITING_FACTOR = 5, SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127 };

// At its limit of processor time LLVM prints a stack dump, which names the function. Symbolizing a
// dump would take seconds.
static ProcessResult run_command(const Llc *llc, const char *const *argv, Arena *arena) {
  Str limit = llc->seconds ? str_format(arena, "ulimit -S -t %u; ", llc->seconds) : STR("");
  Str command = str_format(arena, "ulimit -c 0; %sexport LLVM_DISABLE_SYMBOLIZATION=1; %s",
                           limit.data, llc->command);
  double seconds = llc->impatience ? llc->impatience : (double)llc->seconds * WAITING_FACTOR;
  return process_run_shell(command.data, &(Process){argv, .seconds = seconds});
}

LlcRun llc_run(const Llc *llc, Arena *arena) {
  ProcessResult result = run_command(llc, (const char *[]){llc->file, "-o", "-", NULL}, arena);
  bool has_exited = result.ending == PROCESS_EXITED;
  LlcRun run = {LLC_COMPLETE};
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
  LlcRun run = llc_run(llc, arena);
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

Str llc_version_text(const Llc *llc, Arena *arena) {
  ProcessResult result = run_command(llc, (const char *[]){"--version", NULL}, arena);
  Str text = str_copy(arena, buf_view(&result.out));
  process_result_free(&result);
  return text;
}
