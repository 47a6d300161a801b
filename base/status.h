// What a command returns; the program's exit status.
#pragma once

typedef enum Status {
  STATUS_OK = 0,
  STATUS_FINDING = 1,   // invalid, not equivalent, refuted, a test failed
  STATUS_BAD_INPUT = 2, // wrong usage or unreadable input
  STATUS_UNDECIDED = 3, // unsupported or out of time
  STATUS_CRASH = 134,   // where llc aborts; the program then dies by SIGABRT as llc does
} Status;

// Unreadable input outranks a finding, and a finding outranks what could not be decided.
static inline Status status_worse(Status a, Status b) {
  if (a == STATUS_BAD_INPUT || b == STATUS_BAD_INPUT)
    return STATUS_BAD_INPUT;
  return a == STATUS_FINDING || b == STATUS_OK ? a : b;
}
