// What `llc`, `FileCheck` and `mirlab` mean in a RUN line.
#pragma once

#include "base/buf.h"
#include "base/console.h"
#include "base/vec.h"

#include <stdbool.h>

// Runs one command line in-process, and returns its exit status. argv[0] is "llc", "FileCheck" or
// "mirlab".
typedef int ToolServer(void *context, const Console *console, int argc, char **argv);

// What passes between the runner and a command that it serves, besides streams. Each may be NULL.
typedef struct Taps {
  Buf *checked;                    // equiv adds its verdicts; see harness/checked.h
  Buf *counterexample;             // equiv --function prints one here too, without commands
  const char *writer_of_after;     // a command that equiv's replays pipe from, in place of AFTER
  const struct Observer *observer; // watches each combiner pass
} Taps;

typedef struct Tools {
  ToolServer *serve;
  void *context;
  Taps *taps;
  const char *program; // the absolute path of mirlab, for commands that a real shell starts
  const char *llc;     // a program to run instead of our llc, or NULL
  bool check;          // run `mirlab equiv` on the input and output of each llc
  bool strict;         // and fail on what it leaves undecided
  VEC(const char *) rule_files; // absolute paths of the rules that `serve` adds to every pass
} Tools;
