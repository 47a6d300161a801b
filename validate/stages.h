// The code of some functions after each pass. Every stage comes from a run of llc that starts at
// the input, since llc cannot always resume from the MIR that it prints.
#pragma once

#include "reduce/text.h"
#include "validate/program.h"

typedef struct Stage {
  Arena arena;
  LlcRun run;
  MirText text;
  ReadText read;
  Buf error;   // if the module cannot be read
  Map by_name; // to a place in `text`
} Stage;

typedef struct Stages {
  Arena arena;
  const bool *is_kept; // by Program.functions
  Llc llc;             // its file has those functions
  // Stage N is the output of pass N. Those from `start` up to `end` are complete. If `end` is not
  // past the program's last pass, llc died in that one.
  Stage *items;
  uint32_t start, end;
} Stages;

// Which of the functions llc gets through all passes; it takes the others out of `is_kept`. They
// all start at the pass `first`. False if the program has ended.
bool stages_sift(Program *program, bool *is_kept, uint32_t first);
// Call stages_free whatever the result.
bool stages_run(Stages *stages, Program *program, const bool *is_kept, uint32_t first);
void stages_free(Stages *stages, const Program *program);

// A function's text in the stage, and the same as read. They may be NULL.
const FunctionText *stage_text(const Stage *stage, Str name);
const Function *stage_function(const Stage *stage, Str name);
