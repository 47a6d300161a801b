// Shrinks a .mir file for as long as a test finds it interesting.
//
// The test never sees one text twice, and no candidate has more verifier errors than the best text
// so far: valid input gives valid candidates. Input that cannot be read, or that stops being
// interesting once it is reprinted, is reduced line by line. Any thread may run a reduction.
#pragma once

#include "mirparse/reader.h"

// Valid during the call that it is given to.
typedef struct Attempt {
  Str text;
  // The text as read, or NULL if the input itself could not be read. It is the test's to change.
  Module *module;
} Attempt;

typedef enum Interest {
  INTEREST_NO,
  INTEREST_YES,
  INTEREST_STOP, // ends the reduction with the best text so far
} Interest;

typedef struct ReduceSize {
  uint32_t functions, blocks, instructions, lines;
} ReduceSize;

typedef struct Reduction {
  Interest (*test)(void *context, const Attempt *candidate);
  // Called with each new best text; false ends the reduction. May be NULL.
  bool (*improved)(void *context, Str text, ReduceSize size);
  void *context;
  ReadOptions read;
  bool keeps_code;        // only take away functions and IR, in a few calls of the test
  bool keeps_legal_types; // those of a legalized function, which later passes rely on

  // The results.
  Buf text; // the caller frees it
  ReduceSize before, after;
  uint32_t calls; // of the test
} Reduction;

typedef enum ReduceEnding { REDUCE_DONE, REDUCE_STOPPED, REDUCE_NOT_INTERESTING } ReduceEnding;

// The first call of the test is on the input itself. The input's RUN lines are kept; one is added
// if the result would otherwise be read for another target.
ReduceEnding reduce(Reduction *reduction, Str input);
