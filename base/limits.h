// The limits on input, each set well above what real files need. docs/limits.md lists them.
#pragma once

enum {
  LIMIT_FILE_BYTES = 512 * 1024 * 1024,
  LIMIT_NESTING = 256,
  LIMIT_INTEGER_BITS = 65535,
  LIMIT_VECTOR_LANES = 65535,
  LIMIT_SUCCESSOR_LISTS = 256, // lines that start with `successors:`, in one block
  LIMIT_FAULTS_SHOWN = 1000,   // of one function
  LIMIT_TRACE_STEPS = 600000,  // of one function, besides some for each instruction
  LIMIT_THREADS = 256,
  LIMIT_SOLVER_BYTES = 768 * 1024 * 1024,
  LIMIT_SOLVER_SHARE_BYTES = 128 * 1024 * 1024, // only one solver at a time has more
  LIMIT_TARGET_ENTRIES = 64 * 1024 * 1024,      // in a target description, with its ranges expanded
};
