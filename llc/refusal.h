// What LLVM's llc would refuse, as against what only mirlab lacks. Each function gives llc's
// message, without the program's name, or "" if llc would go on.
#pragma once

#include "llc/command_line.h"

// `can_run` tells the passes that the caller has.
Str llc_refusal(Arena *arena, CommandLine line, bool (*can_run)(Str pass));
Str llc_refusal_of_triple(Arena *arena, Str triple);
