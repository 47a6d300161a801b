// What a test's RUN line, or any command that runs llc, says about how to read a file.
#pragma once

#include "base/str.h"

// With the RUN lines that continue it; empty if there is none.
Str first_run_line(Str text);
// The first value of an option such as "-mtriple", which may have two dashes, and `=` or a space
// before its value. Empty if the command lacks it.
Str command_option(Str command, const char *name);
