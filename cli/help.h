// The text of --help and --version.
#pragma once

#include "cli/command.h"

void help_overview(FILE *stream);
void help_for_command(const Command *command, FILE *stream);
void help_version(FILE *stream);
void help_man_page(FILE *stream);
void help_bash_completion(FILE *stream);
