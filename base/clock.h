// Time for limits and progress.
#pragma once

#include <sys/resource.h>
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
// The processor time of the child processes that have been waited for.
static inline double clock_children_seconds(void) {
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}
