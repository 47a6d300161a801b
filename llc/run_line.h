// Writes commands into RUN lines. A test runs in another folder, so a relative path to a file is
// given from `%S`, the folder of the findings, which must exist.
#pragma once

#include "base/buf.h"

// Appends text as one word.
void run_line_add_word(Buf *line, const char *word, const char *folder);
// Appends shell text. Of its paths, those that stand as plain words are recognised.
void run_line_add_command(Buf *line, const char *command, const char *folder);
