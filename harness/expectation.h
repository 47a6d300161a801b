// Turns llc's output into the text of CHECK lines, in the style of LLVM's
// update_mir_test_checks.py: each numbered vreg becomes a variable named after its opcode.
#pragma once

#include "base/buf.h"
#include "base/map.h"

typedef struct Expectation {
  Str name_line;         // as llc printed it
  Str fixed_stack, body; // patterns, each indented as llc printed it and ended by a newline
} Expectation;

// Maps the name of each function in the output to its Expectation.
Map expectations_read(Str output, Arena *arena);

// The function's name, without quotes, if the line is a `name:` key.
Str expectation_function_name(Str line);

// Appends text so that FileCheck matches it literally.
void expectation_write_literal(Str text, Buf *out);
