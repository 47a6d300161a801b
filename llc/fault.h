// The ways in which a compiler fails, and reading them from its standard error.
#pragma once

#include "base/process.h"
#include "base/vec.h"

typedef enum FaultKind {
  FAULT_CRASH,
  FAULT_HANG,
  FAULT_INVALID_OUTPUT, // by the command's own verifier, or by our reader or verifier
  FAULT_WRONG_CODE,     // equiv has a counterexample
  FAULT_REFUSED,        // an ordinary error, or the command's verifier refuses the input
  FAULT_KIND_COUNT
} FaultKind;

const char *fault_kind_name(FaultKind kind); // "crash", "hang", "invalid-output"...

typedef struct Fault {
  FaultKind kind;
  Str function; // empty if the command died without naming one
  // One line without addresses, register numbers or the names of files and functions under test,
  // so that it stays the same while an input is reduced.
  Str signature;
  Str detail; // the command's messages, or the counterexample
} Fault;

typedef VEC(Fault) Faults;

Fault fault_copy(const Fault *fault, Arena *arena);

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
// One line for a user who gave a wrong flag or file: the error as printed, or else the signature.
Str fault_message(const Fault *fault);
// The message with "N" for each number that is no part of a word.
Str without_numbers(Arena *arena, Str message);
