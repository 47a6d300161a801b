// Runs `llc`, `FileCheck` and `mirlab` in-process, as commands of a RUN line.
#pragma once

#include "harness/shell.h"

int serve_llc(Shell *shell, Words words, const Streams *streams);
int serve_filecheck(Shell *shell, Words words, const Streams *streams);
int serve_in_process(Shell *shell, Words words, const Streams *streams);
