// Parses the standard error of a compiler that failed.
#pragma once

#include "base/process.h"
#include "fuzz/judge.h"

// In the signature of a crash, what precedes the functions in which it happened.
#define CRASH_PLACE_MARK ", at "

// What the input is called in a fault's detail.
#define INPUT_NAME "input.mir"

// `file` is the name under which the compiler got its input.
Fault fault_of_process(ProcessResult *result, const char *file, Arena *arena);
// Of the fault's detail, the part that is about the fault: the verifier's report, the functions of
// the stack dump, or the counterexample. It has no addresses, which would make equal findings
// differ.
Str fault_witness(const Fault *fault, Arena *arena);
// The message with "N" for each number that is no part of a word.
Str without_numbers(Arena *arena, Str message);
