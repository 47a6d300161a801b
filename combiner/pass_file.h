// The built-in files that describe passes: combiner/passes/NAME.pass, and what those name.
//
// Each line of a .pass file is a keyword and words; an indented line continues the one above.
//
//   target NAME             the back end that the pass belongs to
//   answers FILE            the target's answers
//   sweep WORD...           without_reuse, keeps_dead_input: see SweepOptions
//   rules NAME...           rules and groups; the rules are numbered in this order, as in LLVM
//   always NAME...          rules that the switches do not reach
//   order OPCODE NAME...    the order in which rules are tried; any others follow
//   include FILE            more such lines; an `order` that came earlier takes precedence
#pragma once

#include "combiner/pass.h"

typedef struct PassFile {
  Str target_name;
  TargetAnswers answers;
  SweepOptions sweep;
  Names rules, always;
  Str orders[OPCODE_TARGET_FIRST]; // words
} PassFile;

bool pass_file_read(Arena *arena, Str pass_name, PassFile *file, Diags *diags);
// Takes the next word off the text; empty at its end.
Str take_word(Str *text);
