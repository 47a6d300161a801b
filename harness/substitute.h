// lit's substitutions in a RUN line. Paths are quoted for the place where they stand, so the shell
// reads them as text whatever they contain.
#pragma once

#include "base/buf.h"
#include "harness/condition.h"

typedef struct Definition {
  Str name; // "%{name}"
  Str value;
} Definition;

typedef struct Substitutions {
  const char *test_path;      // %s
  const char *stand_in;       // for %s alone, or NULL
  const char *temporary_path; // %t
  const Features *features;
  VEC(Definition) definitions; // the last is applied first, so it can use the earlier ones
} Substitutions;

// Appends the text with %(line), %(line+N) and %(line-N) replaced.
void substitute_line_number(Str text, size_t line, Buf *out);

// Makes all the other replacements. Returns NULL, or what is wrong with the text.
const char *substitute(const Substitutions *substitutions, Arena *arena, Str *text);
