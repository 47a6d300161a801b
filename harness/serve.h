// Runs `llc`, `FileCheck` and `mirlab` in-process, as commands of a RUN line.
#pragma once

#include "harness/shell.h"

int serve_llc(Shell *shell, Words words, const Streams *streams);
int serve_filecheck(Shell *shell, Words words, const Streams *streams);
int serve_in_process(Shell *shell, Words words, const Streams *streams);

// Every value of an option of LLVM's: `-name value` or `-name=value`, with one dash or two.
Words words_option_values(Arena *arena, Words words, const char *name);
