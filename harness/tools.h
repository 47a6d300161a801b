// What `llc`, `FileCheck` and `mirlab` mean in a RUN line.
#pragma once

#include "base/console.h"
#include "base/vec.h"

#include <stdbool.h>

// Serves one command line inside the process, and returns its exit status. argv[0] is "llc",
// "FileCheck" or "mirlab".
typedef int ToolServer(void *context, const Console *console, int argc, char **argv);

typedef struct Tools {
  ToolServer *serve;
  void *context;
  const char *program; // the absolute path of mirlab, for commands that a real shell starts
  const char *llc;     // a program to run instead of our llc, or NULL
  bool check;          // run `mirlab equiv` on the input and output of each llc
  VEC(const char *) rule_files; // absolute paths of the rules that `serve` adds to every pass
} Tools;
