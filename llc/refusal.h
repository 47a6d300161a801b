// Tells what LLVM's llc would reject from what only mirlab lacks. Each function returns llc's error
// message, without the program's name, or "" if llc would accept the input.
#pragma once

#include "llc/command_line.h"

// `can_run` tells the passes that the caller has.
Str llc_refusal(Arena *arena, CommandLine line, bool (*can_run)(Str pass));
Str llc_refusal_of_triple(Arena *arena, Str triple);
