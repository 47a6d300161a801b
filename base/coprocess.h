// Runs code that cannot be trusted to keep to limits, in a process that can be killed.
//
// A coprocess is this program, started again to answer requests. It shares no memory with its
// caller, and ends when the caller's process does, however that ends.
#pragma once

#include "base/buf.h"

typedef struct Coprocess Coprocess;

typedef void CoprocessAnswer(Str request, Buf *reply);

// Call it before main. In a coprocess it answers requests and never returns.
void coprocess_serve_if_asked(CoprocessAnswer *answer);

// An idle one, or a new one. NULL, with errno, if none can be started. One thread at a time uses
// it.
Coprocess *coprocess_take(void);
// Keeps it for the next taker, as starting one costs far more than a request.
void coprocess_give_back(Coprocess *coprocess);
// Ends the idle ones, so that their processor time counts as ours. `exit` does it; `_exit` does
// not.
void coprocesses_end(void);

typedef enum CoprocessOutcome {
  COPROCESS_ANSWERED,
  COPROCESS_OUT_OF_TIME,
  COPROCESS_OUT_OF_MEMORY,
  COPROCESS_FAILED, // it crashed or hangs
} CoprocessOutcome;

// Allows it `seconds` of processor time, and adds what it takes to this thread's clock_cpu_seconds.
// It may use LIMIT_SOLVER_BYTES, but past LIMIT_SOLVER_SHARE_BYTES waits until no other does.
// Sets *coprocess to NULL if it had to be ended, which can follow an answer too.
CoprocessOutcome coprocess_ask(Coprocess **coprocess, Str request, double seconds, Buf *reply);
