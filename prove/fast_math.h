// What the flags `contract`, `arcp`, `reassoc` and `afn` allow a rule, as LLVM's LangRef has it.
// Each instruction that a rewrite involves must have the flag.
#pragma once

#include "prove/path.h"

// Whether a matched line that rounds its result has one of those flags.
Term path_has_latitude(Path *path);

// Lets a sum that has `contract` take an unrounded product that has it too, and a quotient that has
// `arcp` be a product with the reciprocal. `result` is what the line gives otherwise.
Value path_with_alternatives(Path *path, const Built *built, Value result);

// Whether the flags allow more than those alternatives, which no proof or counterexample can tell.
Term path_has_open_latitude(Path *path);

// Whether a new instruction has one of the flags, that all matched lines lack (`wholly`), or that
// some line that it replaces lacks.
Term path_gains_flags(Path *path, bool wholly);

// Whether all lines have `reassoc`, only add, multiply, negate and widen floats, and are of so low
// a degree that the test below settles whether the two versions are one polynomial.
bool path_reassociates(Path *path);

// Whether a new instruction has `nsz` although the root has not.
Term path_gains_nsz(Path *path);

typedef enum Agreement { AGREES, DIFFERS_IN_ZERO_SIGN, DIFFERS } Agreement;

// Changes the inputs of the model to small whole numbers, on which nothing rounds. If the versions
// differ there, the model is left at that case.
Agreement path_compare_exactly(Path *path, const Claim *claim, Model *model);
