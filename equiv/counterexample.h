// Inputs on which new code does what the old code cannot, and the only ways to write them out.
#pragma once

#include "base/json.h"
#include "semantics/interpreter/environment.h"

// A place where two versions differ.
typedef struct Site {
  const char *block;          // "bb.3", of BEFORE; NULL if the place is not known
  const char *before, *after; // the instructions; either may be NULL
  const char *cause;          // the same for places that seem to have one cause
  const char *what;           // what the proof could not show
  const char *values;         // of operands, on which it could not; or NULL
} Site;

Site site_copy(Arena *arena, const Site *site);
// Appends the block and the instructions, as indented lines.
void site_print(Buf *out, const Site *site);
// Adds all of it to an open object.
void site_to_json(Json *json, const Site *site);

typedef struct Counterexample {
  Failure failure;
  Settings inputs;
  Settings choices;           // that the new code made
  const char *place;          // "$x0", "memory at 0x10", "call 1"; "result" if it is undefined
  const char *before, *after; // what each has there
  const char *replay_before, *replay_after; // shell commands that show it, or NULL
  Site site;                                // where it arises
} Counterexample;

Counterexample counterexample_copy(Arena *arena, const Counterexample *example);

// Appends its kind, the inputs, both results and any commands, as indented lines.
void counterexample_print(Buf *out, const Counterexample *example);
// Adds the same to an open object. It must have the commands.
void counterexample_to_json(Json *json, const Counterexample *example);
