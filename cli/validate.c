// mirlab validate: judges each GlobalISel pass of a real llc on the user's code.
#include "base/clock.h"
#include "base/scratch.h"
#include "cli/input.h"
#include "equiv/check_pair.h"
#include "llc/command_line.h"
#include "validate/report.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum {
  DEFAULT_SOLVER_SECONDS = 1,
  DEFAULT_TESTS = 100,
  DEFAULT_IR_SECONDS = 15,
  DEFAULT_MIR_SECONDS = 60
};
enum { MOST_SECONDS = 24 * 60 * 60, MOST_TESTS = 100000000, USUAL_COLUMNS = 80 };
#define DEFAULT_FOLDER "findings"

typedef struct Display {
  Invocation *call;
  const Validation *validation;
  size_t columns; // of the terminal that progress goes to, or 0
} Display;

static void clear_progress(const Display *display) {
  if (display->columns)
    fputs(ERASE_LINE, display->call->console->err);
}

static void show_progress(void *context, Str text) {
  const Display *display = context;
  FILE *err = display->call->console->err;
  clear_progress(display);
  for (size_t i = 0; i < MIN(text.size, display->columns - 1); i++)
    fputc((unsigned char)text.data[i] < ' ' ? '?' : text.data[i], err);
  fflush(err);
}

static void show_cause(void *context, const Cause *cause) {
  const Display *display = context;
  Buf text = {0};
  clear_progress(display);
  validation_describe_cause(display->validation, cause, &text);
  buf_flush(&text, display->call->console->out);
  fflush(display->call->console->out);
}

static size_t terminal_columns(FILE *stream) {
  struct winsize size = {0};
  if (!isatty(fileno(stream)))
    return 0;
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

static Words words_of(Arguments arguments) { return (Words){arguments.items, arguments.count, 0}; }

static bool read_limits(Invocation *call, Validation *validation) {
  uint64_t solver = DEFAULT_SOLVER_SECONDS, tests = DEFAULT_TESTS, llc = 0, ir = DEFAULT_IR_SECONDS,
           mir = DEFAULT_MIR_SECONDS;
  bool is_read = option_number(call, "--timeout", 0, MOST_SECONDS, &solver) &&
                 option_number(call, "--tests", 0, MOST_TESTS, &tests) &&
                 option_number(call, "--llc-timeout", 1, MOST_SECONDS, &llc) &&
                 option_number(call, "--mir-seconds", 0, MOST_SECONDS, &mir) &&
                 option_number(call, "--ir-seconds", 0, MOST_SECONDS, &ir);
  validation->effort = EFFORT_FULL;
  validation->effort.milliseconds = (uint32_t)solver * MILLISECONDS_PER_SECOND;
  validation->effort.tests = (uint32_t)tests;
  validation->seconds = (uint32_t)llc;
  validation->mir_seconds = (uint32_t)mir;
  validation->ir_seconds = (uint32_t)ir;
  return is_read;
}

static bool read_options(Invocation *call, Validation *validation) {
  validation->llc = option_text(call, "--llc", "llc");
  validation->clang = option_text(call, "--clang", NULL);
  validation->llc_flags = words_of(call->passed_on);
  validation->clang_flags = words_of(option_all(call, "--cflag"));
  validation->inputs = words_of(call->operands);
  if (!option_given(call, "--no-reduce"))
    validation->folder = option_text(call, "--out", DEFAULT_FOLDER);
  if (!read_limits(call, validation) || !input_options(call, &validation->read))
    return false;
  validation->jobs = validation->read.jobs;
  if (validation->folder)
    validation->target_options = input_target_options(call, validation->folder);
  if (validation->folder && !*validation->folder)
    return diag_error(&call->diags, NOWHERE, "--out needs the name of a folder");
  if (flag_value((CommandLine){call->passed_on.items, .count = call->passed_on.count}, "o").size)
    return diag_error(&call->diags, NOWHERE,
                      "llc cannot be given -o, since mirlab reads its output");
  return process_find_program(&call->arena, validation->llc) ||
         diag_error(&call->diags, NOWHERE,
                    "cannot find the program '%s'; name LLVM's llc with --llc", validation->llc);
}

static Status report(Invocation *call, const Validation *validation) {
  Buf text = {0};
  Status status = validation->errors.count ? STATUS_BAD_INPUT : validation_status(validation);
  if (option_given(call, "--json"))
    validation_to_json(validation, &text);
  else if (validation->steps.count || !validation->errors.count)
    validation_summarize(validation, option_given(call, "-v"), &text);
  buf_flush(&text, call->console->out);
  if (option_given(call, "--junit")) {
    validation_to_junit(validation, &text);
    status = status_worse(status, call_write_to(call, option_text(call, "--junit", NULL),
                                                (Str[]){buf_finish(&text, &call->arena)}, 1));
  }
  return status;
}

static Status validate_all(Invocation *call, Validation *validation) {
  Display display = {call, validation, .columns = terminal_columns(call->console->err)};
  validation->progress = display.columns ? show_progress : NULL;
  validation->found = option_given(call, "--json") ? NULL : show_cause;
  validation->context = &display;
  ValidationEnding ending = VALIDATION_DONE;
  for (uint32_t i = 0; i < call->operands.count && ending <= VALIDATION_BAD_INPUT; i++) {
    validation->sessions = solver_sessions_for(&call->arena, validation->jobs);
    validation->effort.sessions = validation->sessions;
    ending = validate_file(validation, call->operands.items[i], call->console->in, &call->diags);
    solver_sessions_end_all(validation->sessions, validation->jobs);
    clear_progress(&display);
    call_flush_diags(call);
  }
  validation->context = NULL;
  return ending == VALIDATION_INTERRUPTED ? STATUS_BAD_INPUT : report(call, validation);
}

static Status run(Invocation *call) {
  Validation validation = {.progress_lock = PTHREAD_MUTEX_INITIALIZER};
  if (!read_options(call, &validation))
    return STATUS_BAD_INPUT;
  interrupts_hold();
  validation.scratch = call_scratch(call);
  Status status = validation.scratch ? validate_all(call, &validation) : STATUS_BAD_INPUT;
  if (validation.scratch)
    scratch_remove(validation.scratch);
  arena_free(&validation.arena);
  call_flush_diags(call);
  fflush(call->console->out);
  interrupts_release();
  return status;
}

static const Option OPTIONS[] = {
    {"--llc", "PROGRAM", "the llc to test (default: llc)"},
    {"--clang", "PROGRAM", "what compiles C (default: the clang that goes with that llc)"},
    {"--cflag", "WORD", "give clang WORD, after -O2; may be repeated"},
    {"--out", "DIR", "write the reduced tests to DIR (default: " DEFAULT_FOLDER ")"},
    {"--no-reduce", NULL, "only judge the passes: name no rule, and write no test"},
    {"--tests", "N", "try N inputs on each change before the solver (default: 100)"},
    {"--timeout", "SECONDS", "the solver's time for one pass on one function (default: 1)"},
    {"--llc-timeout", "SECONDS", "the processor time after which llc hangs (default: by size)"},
    {"--mir-seconds", "N", "stop reducing a function after N seconds (default: 60; 0 for never)"},
    {"--ir-seconds", "N", "give llvm-reduce N seconds for each cause (default: 15; 0 to skip it)"},
    {"-v", NULL, "list each function that fails, is undecided or falls back"},
    {"--junit", "FILE", "also write the results to FILE as JUnit XML"},
    OPTION_TRIPLE,
    OPTION_TARGET_FILE,
    OPTION_MEANINGS,
    OPTION_JOBS,
    OPTION_JSON,
    {0},
};

const Command validate_command = {
    .name = "validate",
    .operands = "FILE... [-- LLC-FLAGS]",
    .summary = "judge each GlobalISel pass of an llc on C, IR or MIR, and reduce what goes wrong",
    .example = "mirlab validate program.c --llc build/bin/llc --triple riscv64-linux-gnu -- -O1",
    .options = OPTIONS,
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .passes_on_flags = true,
    .run = run,
};
