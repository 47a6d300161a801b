// Runs llvm-reduce on LLVM IR, with a function of the caller's as the test.
#pragma once

#include "base/buf.h"

typedef struct IrReduction {
  const char *command; // shell text: llvm-reduce and any flags
  const char *folder;  // for its files
  double seconds;
  bool (*test)(void *context, Str candidate); // it never sees one text twice
  void *context;
  Buf text; // the input, which is interesting, and then the best so far; the caller frees it
} IrReduction;

typedef enum IrReductionEnding {
  IR_REDUCED,
  IR_REDUCTION_STOPPED, // by the time limit or an interrupt
  IR_REDUCTION_FAILED,  // llvm-reduce did not start, or did not end well
} IrReductionEnding;

IrReductionEnding llvm_reduce(IrReduction *reduction);
