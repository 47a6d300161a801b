// Decides which target a file is for.
#pragma once

#include "llc/command_line.h"
#include "mirparse/reader.h"

// With the RUN lines that continue it; empty if there is none.
Str first_run_line(Str text);
// The note that print_target_note wrote, or else that line.
Str target_line(Str text);
// The triple, which may be empty, as -march changes it.
Str triple_with_arch(Arena *arena, Str triple, Str arch);
// Takes from -mtriple, -march, -mcpu, -mattr and -fp-contract whatever the options leave open.
void read_target_flags(Arena *arena, CommandLine line, ReadOptions *options);

// Sets the module's target, triple, data layout, CPU and features from the options, the embedded
// IR, which has been scanned, and the target note or the first RUN line. False after a diagnostic.
bool choose_target(Module *module, const ReadOptions *options, Diags *diags);
// A comment for the first line of the output, if its reader would otherwise choose differently.
void print_target_note(Buf *out, const Module *module);
