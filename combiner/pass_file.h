// The built-in files that describe passes: targets/TARGET/NAME.pass, and what those name.
// docs/passes.md has their format.
#pragma once

#include "combiner/pass.h"

typedef struct PassFile {
  const Target *target;
  TargetAnswers answers;
  SweepOptions sweep;
  Names rules, always;
  Str afterwards;
  Str *orders; // words, by opcode up to `last_root`; the caller provides the array
  uint32_t last_root;
} PassFile;

bool pass_file_read(Arena *arena, Str pass_name, PassFile *file, Diags *diags);
