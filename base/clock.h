// Time for limits and progress.
#pragma once

#include <time.h>

static inline double clock_read(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// Seconds from an arbitrary start; never goes back.
static inline double clock_seconds(void) { return clock_read(CLOCK_MONOTONIC); }
// The same for the processor time of this thread.
static inline double clock_cpu_seconds(void) { return clock_read(CLOCK_THREAD_CPUTIME_ID); }
