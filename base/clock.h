// Time for limits and progress.
#pragma once

#include <time.h>

// Seconds from an arbitrary start; never goes back.
static inline double clock_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
