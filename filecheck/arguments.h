// FileCheck's command line, read as LLVM's option library reads it: one dash or two, the value
// after '=' or in the next argument, grouped single letters, and @FILE for more arguments.
#pragma once

#include "filecheck/filecheck.h"

typedef enum ToolAction { TOOL_CHECK, TOOL_HELP, TOOL_VERSION } ToolAction;

typedef struct ToolArguments {
  FileCheckOptions options;
  bool color_given;
  ToolAction action;
  const char *check_file; // "" if it is missing
  const char *input_file;
} ToolArguments;

// `opts`, unless NULL, holds arguments that come before those of argv. If any is wrong, says so and
// returns the status to exit with.
FileCheckResult tool_arguments_parse(Arena *arena, int argc, char **argv, const char *opts,
                                     FILE *messages, ToolArguments *arguments);
void tool_arguments_print_help(const char *program, FILE *stream);
