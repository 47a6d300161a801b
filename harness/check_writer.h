// Regenerates a test's text, with CHECK lines for what its RUN lines printed. Lines that are not
// checks of those RUN lines' prefixes keep their bytes.
#pragma once

#include "harness/expectation.h"
#include "harness/shell_syntax.h"

// One FileCheck command, and the functions that it was given.
typedef struct CheckedOutput {
  Words prefixes;
  Map expectations;
} CheckedOutput;

typedef VEC(CheckedOutput) CheckedOutputs;

typedef struct CheckStyle {
  bool keep_current; // leave alone each function whose checks are already in this style
  bool anchored;     // for output in which a plain label or first line would match too early
} CheckStyle;

// Whether the text says that another of LLVM's scripts writes its checks.
bool checks_belong_to_other_script(Str text);

typedef struct WrittenChecks {
  Str text;
  Str conflicts; // the functions on which outputs differ that share every prefix, each after a
                 // space
  Str loss;      // if not empty, why the text checks less than it did, and must not be used
} WrittenChecks;

WrittenChecks checks_write(Str text, const CheckedOutputs *outputs, CheckStyle style, Arena *arena);
