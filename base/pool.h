// Runs jobs in forked worker processes, so that a crash or a hang affects only its own job. Workers
// are forked anew by each pool_run, and so see the caller's memory as it is then. The caller must
// have no other threads, and should hold interrupts (base/process.h).
#pragma once

#include "base/buf.h"

// The caller's process watches it while the work goes on.
typedef struct PoolTask {
  _Atomic size_t index;
  unsigned place;             // below `jobs`; a worker that dies is replaced in the same place
  volatile uint32_t progress; // the caller is given its last value, even after a crash
  _Atomic double deadline;    // by clock_seconds, past which the worker is killed; or 0
  Buf reply;
} PoolTask;

typedef enum PoolEnding { POOL_FINISHED, POOL_CRASHED, POOL_TIMED_OUT } PoolEnding;

typedef struct PoolResult {
  size_t index;
  PoolEnding ending;
  unsigned place;
  int signal; // of a crash; 0 if the worker exited
  uint32_t progress;
  Str reply; // valid during the call
} PoolResult;

typedef struct Pool {
  size_t count;
  unsigned jobs;
  bool is_patient; // workers that are asked to stop may take as long as they need
  void *context;
  bool (*work)(void *context, PoolTask *task);              // in a worker, which false ends
  bool (*collect)(void *context, const PoolResult *result); // in the caller; false stops the pool
  void (*tick)(void *context);                              // there too, often; or NULL
} Pool;

// Returns 0, EINTR after an interrupt, or the errno value of a worker that could not be started.
int pool_run(const Pool *pool);
