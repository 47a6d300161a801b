// One input, made ready for llc: its target, its pipeline and its functions.
#pragma once

#include "validate/mir_text.h"
#include "validate/validation.h"

typedef struct ProgramFunction {
  FunctionText text; // of IR, only the name
  uint32_t first;    // the first pass that it has yet to go through
} ProgramFunction;

typedef struct Program {
  Validation *validation;
  Diags *diags;
  ValidationEnding ending;
  Arena arena;
  const char *path;

  bool is_mir;
  Words command; // llc and its flags, without those that choose passes
  Llc llc;       // the same, on a copy of the input
  ReadOptions read;
  Pipeline pipeline;
  uint32_t first, last; // the passes that are asked for

  Str ir; // of MIR, the document; else the module as llc prints it
  VEC(ProgramFunction) functions;
} Program;

// Fills in all but the first members. False, with an ending and a diagnostic, if it cannot.
bool program_load(Program *program, FILE *in);
// Sets the ending, and returns false.
bool program_fail(Program *program, ValidationEnding ending, const char *format, ...)
    PRINTF_LIKE(3);
// False if it has ended, or now does because of an interrupt.
bool program_goes_on(Program *program);
// False, with an ending, if the run was interrupted or could not start.
bool program_has_run(Program *program, const LlcRun *run);
// Reports that the tool failed on the input as a whole, in the tool's own words.
bool program_refused(Program *program, const char *tool, const Fault *fault);

// The text with the code of only these functions. `is_kept` goes by Program.functions.
Str program_with_only(const Program *program, const bool *is_kept, Arena *arena);
// llc on a file of the scratch folder, with time enough for a text of that size.
Llc program_llc(const Program *program, const char *name, size_t size, Arena *arena);
// The flag that has llc verify after each pass, or "" if the user has decided that.
const char *program_verifier_flag(const Program *program);
// LLVM 14 reads `ptr` only with this flag, which later releases reject.
#define OPAQUE_POINTERS_FLAG "-opaque-pointers"
// The command without it.
Words program_command_without_ir(const Program *program, Arena *arena);

const char *shell_text_of(Arena *arena, const Words *words);
