// Pieces of work in forked processes, so that one that crashes or hangs ends nothing else. Workers
// are forked anew by each pool_run, and so see the caller's memory as it is then. The caller must
// have no other threads, and should hold interrupts (base/process.h).
#pragma once

#include "base/buf.h"

typedef struct PoolTask {
  size_t index;
  volatile uint32_t *progress; // the caller is given its last value, even after a crash
  Buf reply;
} PoolTask;

typedef enum PoolEnding { POOL_FINISHED, POOL_CRASHED, POOL_TIMED_OUT } PoolEnding;

typedef struct PoolResult {
  size_t index;
  PoolEnding ending;
  int signal; // of a crash; 0 if the worker exited
  uint32_t progress;
  Str reply; // valid during the call
} PoolResult;

typedef struct Pool {
  size_t count;
  unsigned jobs;
  double seconds; // for one piece, or 0
  void *context;
  void (*work)(void *context, PoolTask *task);              // in a worker
  bool (*collect)(void *context, const PoolResult *result); // in the caller; false stops the pool
} Pool;

// Returns 0, EINTR after an interrupt, or the errno value of a worker that could not be started.
int pool_run(const Pool *pool);
