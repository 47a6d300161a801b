// The GlobalISel passes of a real llc, which depend on its version, the target and the flags, and
// the flags that run some of them.
#pragma once

#include "llc/command_line.h"
#include "llc/driver.h"

typedef struct PipelinePass {
  Str name;        // "legalizer"
  Str title;       // "Legalizer", as in a stack dump or the verifier's report
  uint32_t repeat; // how often it has run before
} PipelinePass;

// From the IR translator, which is first, to the end of selection; without analyses.
typedef VEC(PipelinePass) Pipeline;

// -run-pass, -start-*, -stop-*, -global-isel and -global-isel-abort, by their names without dashes.
bool llc_flag_chooses_passes(Str name);
const char *llc_command_without_passes(Arena *arena, const char *command);

// Runs the command, without those flags, on an empty function in the file `llc->file` + ".ll".
// Gives what went wrong, or "".
Str llc_ask_pipeline(const Llc *llc, Arena *arena, Pipeline *pipeline);
// The place of the first pass with that name or title, or else the count.
uint32_t pipeline_find(const Pipeline *pipeline, Str name);

// The places of the first and the last pass that the flags ask for. Gives what is wrong, or "".
Str pipeline_range(const Pipeline *pipeline, CommandLine line, Arena *arena, uint32_t *first,
                   uint32_t *last);

// For IR: llc then prints MIR that has only the module, as it was read.
#define LLC_NO_PASS_FLAG "-stop-before=pre-isel-intrinsic-lowering"
// With this flag, a function that a pass declines is marked `failedISel` and left as it then is.
#define LLC_FALLBACK_FLAG "-global-isel-abort=2"
// For IR: the real pipeline, up to and including the pass at `last`.
Llc llc_compiling_to(const Llc *llc, const Pipeline *pipeline, uint32_t last, Arena *arena);
// For MIR: the passes from `first`, which is at least 1, up to and including `last`.
Llc llc_running(const Llc *llc, const Pipeline *pipeline, uint32_t first, uint32_t last,
                Arena *arena);
