// Commands of a test that need a process of their own. Their PATH starts with a folder of stubs,
// so that `llc`, `FileCheck`, `not` and the like mean to them what they mean in a RUN line.
#pragma once

#include "harness/shell.h"

int external_run_words(Shell *shell, Words words, const Streams *streams);
// Runs the line in bash, and takes over the variables and the directory that it leaves.
int external_run_line(Shell *shell, Str line, Buf *output);

// What a stub does: runs one command on the real streams, and tells the waiting runner of a Stop.
int external_serve_stub(const Tools *tools, const char *private_folder, Words words,
                        const Console *console);
