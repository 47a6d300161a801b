// FileCheck's directives in the lines of a test, and the commands that read them.
#pragma once

#include "base/map.h"
#include "harness/shell_syntax.h"

typedef struct Directive {
  void *prefix; // its value in the map of prefixes; NULL if the line has no directive
  Str suffix;   // "-NEXT"
  Str code;     // what precedes the comment
  Str pattern;
} Directive;

Directive directive_find(const Map *prefixes, Str line);
// The function that a pattern such as `name: f` stands for, or "".
Str directive_function(const Directive *directive);

Words filecheck_prefixes(Arena *arena, Words command);
// What the command reads: `piped`, or its --input-file.
Str filecheck_input(Arena *arena, Words command, Str piped);
bool filecheck_reads(Words command, const char *check_file);
