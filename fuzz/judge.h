// Runs an outside compiler, `COMMAND FILE -o -`, on MIR text, and says what it got wrong.
// Any thread may call it, each with a file of its own.
#pragma once

#include "mirparse/reader.h"

typedef enum FaultKind {
  FAULT_CRASH,
  FAULT_HANG,
  FAULT_INVALID_OUTPUT, // by the command's own verifier, or by our reader or verifier
  FAULT_WRONG_CODE,     // equiv has a counterexample
  FAULT_REFUSED,        // an ordinary error, or the command's verifier refuses the input
} FaultKind;

const char *fault_kind_name(FaultKind kind); // "crash", "hang", "invalid output"...

typedef struct Fault {
  FaultKind kind;
  Str function; // empty if the command died without naming one
  // One line without addresses, register numbers or the names of files and functions under test,
  // so that it stays the same while an input is reduced.
  Str signature;
  Str detail; // the command's messages, or the counterexample
} Fault;

typedef VEC(Fault) Faults;

typedef struct Judge {
  const char *command; // shell text
  const char *file;    // where the text is put for the command
  double seconds;      // for the command, or 0
  bool skip_meaning;   // do not look for wrong code
} Judge;

typedef enum JudgeEnding {
  JUDGE_COMPLETE,    // every function was judged: those without a fault are fine
  JUDGE_DIED,        // there is no output, so nothing is known of functions without a fault
  JUDGE_INTERRUPTED, // see interrupts_hold
  JUDGE_CANNOT_RUN,  // `output` says why
} JudgeEnding;

typedef struct Judgement {
  JudgeEnding ending;
  Faults faults;
  Str output;
} Judgement;

// `input` is the text as read, or NULL to have only the command's own verdict. The result is in the
// arena.
Judgement judge_run(const Judge *judge, Str text, const Module *input, Arena *arena);

// Verifies one transformed function and compares it with the original. False if it finds no fault.
// Output is not blamed for being invalid where the input is.
bool judge_function(const Function *before, const Function *after, bool skip_meaning, Arena *arena,
                    Fault *fault);

// The first fault with the kind and signature of `wanted`, or NULL.
const Fault *judgement_find(const Judgement *judgement, const Fault *wanted);

// Fills in the triple, cpu and features that the command's -mtriple, -mcpu and -mattr give, where
// `options` has none. They point into the command.
void judge_read_options(const char *command, ReadOptions *options);
