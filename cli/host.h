// What `mirlab test` lends to the commands that it serves in its own process.
#pragma once

#include "harness/checked.h"
#include "harness/coverage.h"

typedef struct Host {
  RuleSet *rules;           // read once: the built-in ones and those of --rules
  const Tools *tools;       // which list those files
  VEC(Pass *) passes;       // those made so far from `rules` without switches
  Arena *arena;             // for that list
  const Coverage *coverage; // or NULL
} Host;

// Tells the runner of one function's verdict, if it has asked. The host may be NULL.
static inline void host_note_verdict(const Host *host, const char *verdict, Str function) {
  if (host && host->tools->taps->checked)
    checked_add(host->tools->taps->checked, verdict, function);
}
