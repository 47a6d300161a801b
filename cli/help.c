#include "cli/help.h"

#include "base/version.h"

enum { OPTION_COLUMN = 26 };

void help_overview(FILE *stream) {
  fputs("mirlab: a workbench for LLVM's Machine IR\n\n"
        "usage: mirlab COMMAND [ARGUMENTS]\n\n",
        stream);
  for (const Command *const *command = COMMANDS; *command; command++)
    fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
  fputs("\n'mirlab COMMAND --help' lists a command's options.\n"
        "Exit status: 0 fine, 1 a finding, 2 wrong usage or unreadable input, 3 undecided.\n",
        stream);
}

void help_for_command(const Command *command, FILE *stream) {
  fprintf(stream, "mirlab %s: %s\n\nusage: mirlab %s [OPTIONS] %s\n\n", command->name,
          command->summary, command->name, command->operands);
  for (const Option *option = command->options; option && option->help; option++) {
    int width = fprintf(stream, "  %s%s%s", option->name, option_needs_value(option) ? " " : "",
                        option->value ? option->value : "");
    fprintf(stream, "%*s%s\n", MAX(OPTION_COLUMN - width, 1), "", option->help);
  }
  fprintf(stream, "\nexample: %s\n", command->example);
}

void help_version(FILE *stream) {
  fputs("mirlab " MIRLAB_VERSION " (follows LLVM " MIRLAB_LLVM_VERSION ")\n", stream);
}
