// Time for limits and progress.
#pragma once

#include <time.h>

enum { MILLISECONDS_PER_SECOND = 1000 };

static inline double clock_read(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// Seconds from an arbitrary start; never goes back.
static inline double clock_seconds(void) { return clock_read(CLOCK_MONOTONIC); }
// The processor time that coprocesses have spent on this thread's requests.
extern _Thread_local double clock_delegated_seconds;
// The processor time of this thread, with that.
static inline double clock_cpu_seconds(void) {
  return clock_read(CLOCK_THREAD_CPUTIME_ID) + clock_delegated_seconds;
}
