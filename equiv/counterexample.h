// Inputs on which new code does what the old code cannot, and the only ways to write them out.
#pragma once

#include "base/json.h"
#include "semantics/interpreter/environment.h"

typedef struct Counterexample {
  Failure failure;
  Settings inputs;
  Settings choices;           // that the new code made
  const char *place;          // "$x0", "memory at 0x10", "call 1"; "result" if it is undefined
  const char *before, *after; // what each has there
  const char *replay_before, *replay_after; // shell commands that show it, or NULL
} Counterexample;

// Appends its kind, the inputs, both results and any commands, as indented lines.
void counterexample_print(Buf *out, const Counterexample *example);
// Adds the same to an open object. It must have the commands.
void counterexample_to_json(Json *json, const Counterexample *example);
