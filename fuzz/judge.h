// Runs an external compiler, `COMMAND FILE -o -`, on MIR text, and classifies any failure. Any
// thread may call it, each with a file of its own.
#pragma once

#include "equiv/refine.h"
#include "mirparse/reader.h"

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

// How hard to look for miscompiles; with no tests, not at all. The solver is asked only where a
// test could not decide, unless `always_solves`.
typedef struct Scrutiny {
  Effort effort;
  bool always_solves;
} Scrutiny;

#define SCRUTINY_THOROUGH                                                                          \
  ((Scrutiny){{.tests = 400, .milliseconds = 1000, 2, .steps = 2000}, false})

typedef struct Judge {
  const char *command; // shell text
  const char *file;    // where the text is put for the command
  // Of processor time, so that a busy machine causes no false hang. A command that waits instead
  // gets several times as long.
  uint32_t seconds;
  double impatience; // if not 0, the seconds on the clock after which it counts as hung anyway
  ReadOptions read;
  Scrutiny scrutiny;
  bool wants_one_fault; // the functions after it are not judged
} Judge;

typedef enum JudgeEnding {
  JUDGE_COMPLETE,    // every function was judged: those without a fault are fine
  JUDGE_DIED,        // there is one fault and no output, so nothing is known of other functions
  JUDGE_INTERRUPTED, // see interrupts_hold
  JUDGE_CANNOT_RUN,  // `output` says why
} JudgeEnding;

typedef struct Judgement {
  JudgeEnding ending;
  Faults faults;
  Str output;
} Judgement;

// `functions` are those of the text; with none, only the command's own verdict counts. The result
// is in the arena.
Judgement judge_run(const Judge *judge, Str text, Function *const *functions, size_t count,
                    Arena *arena);

// Verifies one transformed function and compares it with the original. False if it finds no fault.
// Output is not blamed where the input is invalid.
bool judge_function(const Function *before, const Function *after, Scrutiny scrutiny, Arena *arena,
                    Fault *fault);

// The first fault with the kind of `wanted`, and its signature if it has one; or NULL.
const Fault *judgement_find(const Judgement *judgement, const Fault *wanted);
