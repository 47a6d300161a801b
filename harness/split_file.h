// LLVM's split-file: `split-file [--leading-lines] FILE FOLDER` writes each part that follows a
// line such as `#--- NAME` to FOLDER/NAME.
#pragma once

#include "harness/shell.h"

int split_file_run(Shell *shell, Words words, const Streams *streams);
