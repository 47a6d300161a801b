// Prints functions as compact text, and parses such text again.
#pragma once

#include "mirparse/reader.h"

// The place of the one with that name, or else their count.
uint32_t functions_find(const Functions *functions, Str name);
uint32_t function_instr_count(const Function *function);
// Numbers registers and blocks in the order of the text, and forgets registers that are not used.
void function_renumber(Function *function);
// Removes what ties it to its IR body: block names, IR values, metadata, debug information.
void function_detach_from_ir(Function *function);
// Leaves out all that a reader can infer.
void function_print_briefly(Buf *out, const Function *function);

// A module with its own copy of the text. It must not be moved.
typedef struct ReadText {
  Source source;
  Module module;
} ReadText;

// `error`, which may be NULL, gets the message of a failure. Call read_text_free whatever the
// result.
bool read_text(ReadText *read, Str text, const ReadOptions *options, Buf *error);
void read_text_free(ReadText *read);
