#include "base/process.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/system.h"
#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  STREAM_COUNT = 3,
  READ_STEP = 64 * 1024,
  SHORTEST_PAUSE_NS = 20 * 1000,
  LONGEST_PAUSE_MS = 20,
  LONGEST_PAUSE_NS = LONGEST_PAUSE_MS * 1000 * 1000,
};

static const int INTERRUPTS[] = {SIGINT, SIGTERM, SIGHUP};

static void mask_interrupts(int how) {
  sigset_t set;
  sigemptyset(&set);
  for (size_t i = 0; i < COUNT_OF(INTERRUPTS); i++) {
    // One that is ignored, as under nohup, must not become pending.
    struct sigaction action;
    if (sigaction(INTERRUPTS[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&set, INTERRUPTS[i]);
  }
  pthread_sigmask(how, &set, NULL);
}

void interrupts_hold(void) { mask_interrupts(SIG_BLOCK); }
void interrupts_release(void) { mask_interrupts(SIG_UNBLOCK); }

bool interrupts_pending(void) {
  sigset_t set;
  sigpending(&set);
  for (size_t i = 0; i < COUNT_OF(INTERRUPTS); i++)
    if (sigismember(&set, INTERRUPTS[i]))
      return true;
  return false;
}

typedef struct Child {
  pid_t pid;
  struct pollfd streams[STREAM_COUNT]; // our ends, by the child's descriptor
  Str unsent;
} Child;

static void close_stream(struct pollfd *stream) {
  if (stream->fd >= 0)
    close(stream->fd);
  stream->fd = -1;
}

int process_spawn(const Spawn *spawn, pid_t *pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < spawn->descriptor_count; i++)
    if (spawn->descriptors[i] >= 0)
      posix_spawn_file_actions_adddup2(&actions, spawn->descriptors[i], i);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  short apart = POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
  posix_spawnattr_setflags(&attributes, spawn->is_apart ? apart : 0);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  int error = posix_spawnp(pid, spawn->program, &actions, &attributes, (char *const *)spawn->argv,
                           spawn->environment ? spawn->environment : environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

static int start(const Process *process, Child *child) {
  int theirs[STREAM_COUNT], error = 0;
  for (int i = 0; i < STREAM_COUNT; i++) {
    int ends[2] = {-1, -1};
    if (!system_pipe(ends))
      error = errno;
    bool we_write = i == STDIN_FILENO;
    child->streams[i] = (struct pollfd){ends[we_write], we_write ? POLLOUT : POLLIN, 0};
    theirs[i] = ends[!we_write];
    fcntl(child->streams[i].fd, F_SETFL, O_NONBLOCK);
  }
  int given[] = {theirs[0], theirs[1], theirs[process->merge_errors ? 1 : 2]};
  Spawn spawn = {process->argv[0], process->argv, NULL, given, STREAM_COUNT, .is_apart = true};
  error = error ? error : process_spawn(&spawn, &child->pid);
  for (int i = 0; i < STREAM_COUNT; i++)
    close(theirs[i]);
  return error;
}

// A program may leave its input unread; the SIGPIPE that this earns us is taken here.
static ssize_t write_without_signal(int descriptor, Str text) {
  sigset_t broken_pipe, before;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  ssize_t written = write(descriptor, text.data, text.size);
  sigtimedwait(&broken_pipe, NULL, &(struct timespec){0, 0});
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return written;
}

static void feed(Child *child) {
  struct pollfd *stream = &child->streams[STDIN_FILENO];
  if (child->unsent.size && stream->revents) {
    ssize_t written = write_without_signal(stream->fd, child->unsent);
    child->unsent = written < 0 ? (Str){0} : str_drop(child->unsent, (size_t)written);
  }
  if (!child->unsent.size)
    close_stream(stream);
}

// False if there is nothing to read now.
static bool collect(struct pollfd *stream, Buf *text) {
  if (stream->fd < 0)
    return false;
  ssize_t count = read(stream->fd, buf_reserve(text, READ_STEP), READ_STEP);
  if (count > 0)
    text->size += (size_t)count;
  if (count == 0 || text->size > LIMIT_FILE_BYTES)
    close_stream(stream);
  return count > 0;
}

// Leaves the child unreaped, so that its group's number cannot be reused before we kill it.
static bool has_ended(const Child *child, ProcessResult *result) {
  siginfo_t info = {0};
  if (waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
    result->ending = PROCESS_NOT_STARTED;
    result->code = errno;
    return true;
  }
  result->ending = info.si_code == CLD_EXITED ? PROCESS_EXITED : PROCESS_SIGNALED;
  result->code = info.si_status;
  return info.si_pid != 0;
}

static bool has_used_its_time(const Process *process, const Child *child) {
  clockid_t clock;
  return process->processor_seconds > 0 && !clock_getcpuclockid(child->pid, &clock) &&
         clock_read(clock) > process->processor_seconds;
}

static void attend(const Process *process, Child *child, ProcessResult *result) {
  double deadline = clock_seconds() + process->seconds;
  struct pollfd *out = &child->streams[STDOUT_FILENO], *err = &child->streams[STDERR_FILENO];
  // The end of the output is the usual sign that the program is about to exit.
  long pause = SHORTEST_PAUSE_NS;
  bool is_warned = false;
  for (feed(child); !has_ended(child, result); feed(child)) {
    if (interrupts_pending()) {
      result->ending = PROCESS_INTERRUPTED;
      return;
    }
    if (process->seconds > 0 && clock_seconds() > deadline) {
      result->ending = PROCESS_TIMED_OUT;
      return;
    }
    if (!is_warned && (is_warned = has_used_its_time(process, child)))
      kill(child->pid, SIGXCPU);
    if (out->fd < 0 && err->fd < 0 && !child->unsent.size)
      nanosleep(&(struct timespec){0, pause = MIN(2 * pause, LONGEST_PAUSE_NS)}, NULL);
    else
      poll(child->streams, STREAM_COUNT, LONGEST_PAUSE_MS);
    collect(out, &result->out);
    collect(err, &result->err);
  }
}

ProcessResult process_run(const Process *process) {
  Child child = {.unsent = process->input};
  ProcessResult result = {.ending = PROCESS_NOT_STARTED, .code = start(process, &child)};
  if (!result.code) {
    attend(process, &child, &result);
    kill(-child.pid, SIGKILL);
    waitpid(child.pid, NULL, 0);
    while (collect(&child.streams[STDOUT_FILENO], &result.out) ||
           collect(&child.streams[STDERR_FILENO], &result.err))
      continue;
  }
  for (int i = 0; i < STREAM_COUNT; i++)
    close_stream(&child.streams[i]);
  return result;
}

ProcessResult process_run_shell(const char *command, const Process *process) {
  Arena arena = {0};
  VEC(const char *) argv = {0};
  const char *shell[] = {"/bin/sh", "-c", str_format(&arena, "%s \"$@\"", command).data, "sh"};
  for (size_t i = 0; i < COUNT_OF(shell); i++)
    vec_push(&arena, &argv, shell[i]);
  for (const char *const *word = process->argv; word && *word; word++)
    vec_push(&arena, &argv, *word);
  vec_push(&arena, &argv, NULL);
  Process through_shell = *process;
  through_shell.argv = argv.items;
  ProcessResult result = process_run(&through_shell);
  arena_free(&arena);
  return result;
}

void process_result_free(ProcessResult *result) {
  buf_free(&result->out);
  buf_free(&result->err);
}

// Links are kept, as a program may act on the name that it is called by.
static const char *program_at(Arena *arena, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || S_ISDIR(status.st_mode) || access(path, X_OK) != 0)
    return NULL;
  char folder[PATH_MAX];
  if (path[0] == '/')
    return path;
  return getcwd(folder, sizeof folder) ? str_format(arena, "%s/%s", folder, path).data : NULL;
}

const char *process_find_program(Arena *arena, const char *name) {
  if (strchr(name, '/'))
    return program_at(arena, name);
  const char *folders = getenv("PATH"), *found = NULL;
  for (Str rest = str_from(folders ? folders : ""); rest.size && !found;) {
    Str folder = str_cut(&rest, ':');
    folder = folder.size ? folder : STR(".");
    found = program_at(arena, str_format(arena, "%.*s/%s", STR_ARG(folder), name).data);
  }
  return found;
}
