// Runs another program to its end. Any thread may call it.
//
// The program gets a process group of its own, which is killed when the program ends, runs out of
// time or is interrupted, so nothing that it started is left behind.
#pragma once

#include "base/buf.h"

#include <sys/types.h>

typedef struct Process {
  const char *const *argv;  // ends with NULL; argv[0] is looked up on PATH
  Str input;                // its standard input
  double seconds;           // 0 for no limit
  double processor_seconds; // after which it gets SIGXCPU; 0 for no limit
  bool merge_errors;        // standard error goes to `out` too
} Process;

typedef enum ProcessEnding {
  PROCESS_EXITED,   // `code` is the exit status
  PROCESS_SIGNALED, // `code` is the signal
  PROCESS_TIMED_OUT,
  PROCESS_INTERRUPTED, // see interrupts_hold
  PROCESS_NOT_STARTED, // `code` is an errno value
} ProcessEnding;

// A stream that grows past LIMIT_FILE_BYTES is closed, which the program sees as a broken pipe.
typedef struct ProcessResult {
  ProcessEnding ending;
  int code;
  Buf out, err;
} ProcessResult;

ProcessResult process_run(const Process *process);
// Runs `sh -c 'COMMAND "$@"'`: the command is shell text, and the words of `argv` stay text.
ProcessResult process_run_shell(const char *command, const Process *process);
void process_result_free(ProcessResult *result);

typedef struct Spawn {
  const char *program, *const *argv;
  char *const *environment; // or NULL for ours
  const int *descriptors;   // they become its 0, 1, ...; -1 passes ours on
  int descriptor_count;
  bool is_apart; // it gets a process group of its own, and signals as a shell would leave them
} Spawn;

// Only starts it. Returns 0 or an errno value.
int process_spawn(const Spawn *spawn, pid_t *pid);

// The absolute path of the program that the name means here and now, or NULL.
const char *process_find_program(Arena *arena, const char *name);

// Holds back SIGINT, SIGTERM and SIGHUP, in this thread and in threads and forks made afterwards,
// so that work can stop at a safe point: loops ask interrupts_pending, as process_run does.
void interrupts_hold(void);
bool interrupts_pending(void);
// Lets them through again. One that is pending ends the program now.
void interrupts_release(void);
