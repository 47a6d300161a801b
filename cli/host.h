// What `mirlab test` provides to the commands that it runs in-process.
#pragma once

#include "harness/coverage.h"

typedef struct Host {
  RuleSet *rules;           // read once: the built-in ones and those of --rules
  const Tools *tools;       // which list those files
  VEC(Pass *) passes;       // those made so far from `rules` without switches
  Arena *arena;             // for that list
  const Coverage *coverage; // or NULL
} Host;
