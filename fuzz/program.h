// The IR module that generated functions belong to, and the text of a file that holds them.
#pragma once

#include "reduce/text.h"

// The variables, each of this many bytes, that a function may take the address of.
enum { PROGRAM_VARIABLE_BYTES = 256 };
Str program_variable(uint32_t number); // any number

// Reads built-in text for a target, whatever its processor.
bool read_for_target(ReadText *read, Str text, const Target *target);
// Reads a module that declares them and @callee.
void program_read(ReadText *read, const Target *target);

// Prints the functions briefly, after as much IR as they need: their modules' lines for the globals
// that they name, and a stub for each function.
void program_print(Buf *out, Function *const *functions, size_t count);
