#include "filecheck/filecheck.h"

#include "base/file.h"
#include "base/source.h"
#include "base/version.h"
#include "filecheck/arguments.h"
#include "filecheck/dump.h"

#include <stdlib.h>
#include <unistd.h>

static bool shows_color(FILE *stream) {
  const char *variable = getenv("TERM");
  Str terminal = str_from(variable ? variable : "");
  bool capable = str_is(terminal, "ansi") || str_is(terminal, "cygwin") ||
                 str_is(terminal, "linux") || str_starts_with(terminal, "screen") ||
                 str_starts_with(terminal, "xterm") || str_starts_with(terminal, "vt100") ||
                 str_starts_with(terminal, "rxvt") || str_ends_with(terminal, "color");
  return capable && isatty(fileno(stream));
}

static bool read_text(Session *session, FILE *in, const char *role, const char *path, Buf *text) {
  int error = strcmp(path, "-") == 0 ? file_read_stream(in, text) : file_read(path, text);
  if (!error && !strcmp(role, "check"))
    error = source_encoding_error(buf_view(text));
  if (error)
    buf_format(&session->printer.out, "Could not open %s file '%s': %s\n", role,
               session_display_name(path), source_error_text(error));
  return !error;
}

typedef struct Tool {
  const Console *console;
  int argc;
  char **argv;
  ToolArguments arguments;
  Buf checks, input;
} Tool;

// The checks are parsed before the input is read, so a malformed one never waits for a pipe.
static FileCheckResult check_files(Tool *tool, Session *session) {
  const char *check_file = tool->arguments.check_file, *input_file = tool->arguments.input_file;
  if (!session_begin(session, &tool->arguments.options, tool->console->err) ||
      !read_text(session, tool->console->in, "check", check_file, &tool->checks))
    return FILECHECK_ERROR;
  FileCheckResult result = session_read_checks(session, check_file, &tool->checks);
  if (result != FILECHECK_PASSED)
    return result;
  if (!read_text(session, tool->console->in, "input", input_file, &tool->input))
    return FILECHECK_ERROR;
  if (session_accepts_size(session, session_display_name(input_file), tool->input.size))
    return session_check_input(session, input_file, &tool->input);
  Buf *out = &session->printer.out;
  buf_text(out, "FileCheck command line: ");
  for (int i = 0; i < tool->argc; i++)
    buf_format(out, " %s", tool->argv[i]);
  buf_char(out, '\n');
  return FILECHECK_ERROR;
}

static FileCheckResult run(Tool *tool) {
  const Console *console = tool->console;
  ToolArguments *arguments = &tool->arguments;
  bool explain = arguments->options.dump == FILECHECK_DUMP_HELP;
  if (!arguments->color_given)
    arguments->options.color = shows_color(explain ? console->out : console->err);
  if (arguments->action == TOOL_HELP) {
    tool_arguments_print_help(tool->argv[0], console->out);
  } else if (arguments->action == TOOL_VERSION) {
    fputs("mirlab " MIRLAB_VERSION ", as FileCheck of LLVM version " MIRLAB_LLVM_VERSION "\n",
          console->out);
  } else if (explain) {
    Printer printer = {.color = arguments->options.color};
    dump_explain(&printer);
    buf_flush(&printer.out, console->out);
  } else if (!arguments->check_file[0]) {
    fputs("<check-file> not specified\n", console->err);
    return FILECHECK_ERROR;
  } else {
    Session session;
    FileCheckResult result = check_files(tool, &session);
    session_end(&session);
    return result;
  }
  return FILECHECK_PASSED;
}

int filecheck_main(const Console *console, int argc, char **argv) {
  const char *opts = getenv("FILECHECK_OPTS");
  Arena arena = {0};
  Tool tool = {console, argc, .argv = argv};
  FileCheckResult result =
      tool_arguments_parse(&arena, argc, argv, opts, console->err, &tool.arguments);
  if (result == FILECHECK_PASSED)
    result = run(&tool);
  buf_free(&tool.checks);
  buf_free(&tool.input);
  arena_free(&arena);
  return result;
}
