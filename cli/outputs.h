// Stops any command from overwriting its own inputs, or source files that people write.
#pragma once

#include "cli/command.h"

// Checks the output options before the command runs. False after a diagnostic.
bool outputs_check(Invocation *call);
// For MIR that goes to a path that no option of ours names.
bool outputs_may_write_mir(Invocation *call, const char *path);
// For a file of an output folder, which may replace only an earlier one that starts as it does.
bool outputs_may_renew(Invocation *call, const char *path, const char *start);
