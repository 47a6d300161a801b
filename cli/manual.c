// The man page and bash completion, from what the commands declare.
#include "base/version.h"
#include "cli/help.h"
#include "combiner/pass.h"

static void put_roff(const char *text, FILE *stream) {
  for (; *text; text++) {
    if (*text == '-' || *text == '\\' || *text == '\'')
      fputs(*text == '-' ? "\\-" : *text == '\\' ? "\\e" : "\\(aq", stream);
    else
      fputc(*text, stream);
  }
}

static void put_line(const char *start, const char *text, const char *end, FILE *stream) {
  fputs(start, stream);
  put_roff(text, stream);
  fputs(end, stream);
}

static void man_command(const Command *command, FILE *stream) {
  fprintf(stream, ".SS mirlab %s ", command->name);
  put_line("", command->operands, "\n", stream);
  put_line("\\&", command->summary, "\n", stream);
  for (const Option *option = command->options; option && option->help; option++) {
    put_line(".TP\n\\fB", option->name, "\\fR", stream);
    put_line(option_needs_value(option) ? " \\fI" : "\\fI", option->value ? option->value : "",
             "\\fR\n", stream);
    put_line("\\&", option->help, "\n", stream);
  }
  put_line(".PP\n.EX\n", command->example, "\n.EE\n", stream);
}

void help_man_page(FILE *stream) {
  fputs(".TH MIRLAB 1 \"\" \"mirlab " MIRLAB_VERSION "\"\n"
        ".SH NAME\nmirlab \\- a workbench for LLVM's Machine IR\n"
        ".SH SYNOPSIS\n.B mirlab\n.I COMMAND\n.RI [ OPTIONS ]\n.RI [ FILE ...]\n"
        ".SH DESCRIPTION\nmirlab reads, verifies, combines, executes and reduces .mir files, proves"
        " GlobalISel combine rules, and runs LLVM's tests. It follows LLVM " MIRLAB_LLVM_VERSION
        " and does not need it. A FILE of \\- is standard input.\n.SH COMMANDS\n",
        stream);
  for (const Command *const *command = COMMANDS; *command; command++)
    man_command(*command, stream);
  fputs(".SH EXIT STATUS\n0 fine; 1 a finding; 2 wrong usage or unreadable input; 3 undecided."
        " llc and filecheck exit as LLVM's tools do.\n"
        ".SH SEE ALSO\nThe manual in share/doc/mirlab, \\fBllc\\fR(1), \\fBFileCheck\\fR(1).\n",
        stream);
}

void help_bash_completion(FILE *stream) {
  fputs("# bash completion for mirlab\n_mirlab() {\n"
        "  local word=${COMP_WORDS[COMP_CWORD]} words=\n"
        "  case $COMP_CWORD:${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD - 1]}:$word in\n"
        "  1:*) words='--help --version",
        stream);
  for (const Command *const *command = COMMANDS; *command; command++)
    fprintf(stream, " %s", (*command)->name);
  fputs("' ;;\n  *:--pass:* | *:-run-pass:*) words='", stream);
  for (size_t i = 0; pass_name_at(i).size; i++)
    fprintf(stream, " %.*s", STR_ARG(pass_name_at(i)));
  fputs("' ;;\n  *:--only:* | *:--disable:* | *:--why-not:*)\n"
        "    words=$(\"$1\" explain rules | cut -d' ' -f1) ;;\n"
        "  *:explain:*:G_*) words=$(\"$1\" explain opcodes | cut -d' ' -f1) ;;\n",
        stream);
  for (const Command *const *command = COMMANDS; *command; command++) {
    fprintf(stream, "  *:%s:*:-*) words='--help", (*command)->name);
    for (const Option *option = (*command)->options; option && option->help; option++)
      fprintf(stream, " %s", option->name);
    fputs("' ;;\n", stream);
  }
  fputs("  esac\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
        "complete -o default -F _mirlab mirlab\n",
        stream);
}
