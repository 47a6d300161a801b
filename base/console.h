// The standard streams of one run of a command. A command touches no others, so that the test
// runner can run it in-process, on in-memory streams.
#pragma once

#include <stdio.h>

typedef struct Console {
  FILE *in, *out, *err;
} Console;

// On a terminal, for a line of progress that is drawn over.
#define ERASE_LINE "\r\033[K"
