// Runs an external compiler on MIR text (llc/driver.h), and verifies and compares what comes out.
#pragma once

#include "equiv/refine.h"
#include "llc/driver.h"
#include "mirparse/reader.h"

enum { LLC_FUNCTIONS_A_SECOND = 500 }; // for time limits: far fewer than it manages

// How hard to look for miscompiles; with no tests, not at all. The solver is asked only where a
// test could not decide, unless `always_solves`.
typedef struct Scrutiny {
  Effort effort;
  bool always_solves;
} Scrutiny;

#define SCRUTINY_THOROUGH                                                                          \
  ((Scrutiny){{.tests = 400, .milliseconds = 1000, 2, .steps = 2000}, false})

typedef struct Survey Survey; // fuzz/tracking/claims.h

typedef struct Judge {
  Llc llc;
  ReadOptions read;
  Scrutiny scrutiny;
  bool wants_one_fault; // the functions after it are not judged
  bool prints_claims;   // it changes nothing, and its value tracking is judged instead
  Survey *survey;       // of those claims; or NULL
} Judge;

typedef struct Judgement {
  // If complete, functions without a fault are fine. If it died, there is one fault and no output,
  // so nothing is known of other functions.
  LlcEnding ending;
  Faults faults;
  Str output;
  Functions declined; // those of the input that came out with `failedISel`
} Judgement;

// `functions` are those of the text; with none, only the command's own verdict counts. The result
// is in the arena.
Judgement judge_run(const Judge *judge, Str text, Function *const *functions, size_t count,
                    Arena *arena);

// Verifies one transformed function and compares it with the original. False if it finds no fault.
// Output is not blamed where the input is invalid.
bool judge_function(const Function *before, const Function *after, Scrutiny scrutiny, Arena *arena,
                    Fault *fault);

// These name no function. The diagnostics are the verifier's.
Fault fault_of_invalidity(const Diags *diags, Arena *arena);
Fault fault_of_counterexample(const Counterexample *example, Arena *arena);

// LLVM changes opcodes in place and leaves flags behind that then mean nothing.
void function_drop_stale_flags(Function *function);

// Gives the function that a run died of, with those before and after it. If the fault names none,
// gives NULL and two halves.
Function *functions_split_at_death(Functions functions, const Fault *fault, Functions *before,
                                   Functions *after);

// The first fault with the kind of `wanted`, and its signature if it has one; or NULL.
const Fault *judgement_find(const Judgement *judgement, const Fault *wanted);
