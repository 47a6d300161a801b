#include "base/coprocess.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/process.h"
#include "base/system.h"
#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAME "mirlab-solver"
#define ROLE_VARIABLE "MIRLAB_IS_COPROCESS"

enum { CHANNEL = STDIN_FILENO, LIFELINE = 3 }; // descriptors, in the coprocess
// One that takes no processor time at all for that many looks is hung.
enum { LOOK_MILLISECONDS = 5, MOST_IDLE_LOOKS = 2000 };
static const double LOOK_SECONDS = (double)LOOK_MILLISECONDS / MILLISECONDS_PER_SECOND;

struct Coprocess {
  pid_t pid, parent;
  int channel, lifeline;
  clockid_t clock;
  double seconds;     // of processor time, when last read
  double measured_at; // the same, when its memory was last measured
  bool is_large;      // it holds `only_large`
  Coprocess *next_idle;
};

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t only_large = PTHREAD_MUTEX_INITIALIZER;
static Coprocess *idle;

// ---- Messages ----

static bool send_message(int channel, Str message) {
  uint64_t size = message.size;
  Buf framed = {0};
  buf_str(&framed, (Str){(const char *)&size, sizeof size});
  buf_str(&framed, message);
  Str rest = buf_view(&framed);
  while (rest.size) {
    ssize_t sent = send(channel, rest.data, rest.size, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR)
      break;
    rest = str_drop(rest, (size_t)MAX(sent, 0));
  }
  buf_free(&framed);
  return !rest.size;
}

static bool receive_bytes(int channel, char *place, size_t size) {
  while (size) {
    ssize_t count = read(channel, place, size);
    if (count == 0 || (count < 0 && errno != EINTR))
      return false;
    place += MAX(count, 0);
    size -= (size_t)MAX(count, 0);
  }
  return true;
}

static bool receive_message(int channel, Buf *message) {
  uint64_t size;
  message->size = 0;
  if (!receive_bytes(channel, (char *)&size, sizeof size) ||
      !receive_bytes(channel, buf_reserve(message, size), size))
    return false;
  message->size = size;
  return true;
}

// ---- In the coprocess ----

void coprocess_serve_if_asked(CoprocessAnswer *answer) {
  if (!getenv(ROLE_VARIABLE))
    return;
  // Not system_signal_when_orphaned, as the thread that started us may end before its process.
  if (!system_die_with_pipe(LIFELINE) || poll(&(struct pollfd){LIFELINE, POLLIN, 0}, 1, 0) != 0)
    _exit(EXIT_FAILURE);
  system_name_process(NAME);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  heap_keep(LIMIT_SOLVER_SHARE_BYTES / 4);
  Buf request = {0}, reply = {0};
  while (receive_message(CHANNEL, &request)) {
    reply.size = 0;
    answer(buf_view(&request), &reply);
    if (!send_message(CHANNEL, buf_view(&reply)))
      break;
  }
  _exit(EXIT_SUCCESS);
}

// ---- Starting and ending ----

// A mere fork would inherit the locks that other threads hold, and all of our memory.
static int spawn_self(int channel, int lifeline, pid_t *pid) {
  Arena arena = {0};
  VEC(char *) variables = {0};
  vec_push(&arena, &variables, ROLE_VARIABLE "=1");
  for (char **variable = environ; *variable; variable++)
    vec_push(&arena, &variables, *variable);
  vec_push(&arena, &variables, NULL);
  int program, nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  int given[] = {[CHANNEL] = channel, nowhere, -1, [LIFELINE] = lifeline};
  const char *path = system_open_own_program(&arena, COUNT_OF(given), &program);
  Spawn spawn = {path, (const char *[]){NAME, NULL}, variables.items, given, COUNT_OF(given),
                 false};
  int error = path ? process_spawn(&spawn, pid) : errno;
  close(program);
  close(nowhere);
  arena_free(&arena);
  return error;
}

static void end(Coprocess *coprocess) {
  if (coprocess->pid && coprocess->parent == getpid()) {
    kill(coprocess->pid, SIGKILL);
    while (waitpid(coprocess->pid, NULL, 0) < 0 && errno == EINTR)
      continue;
  }
  if (coprocess->is_large)
    pthread_mutex_unlock(&only_large);
  close(coprocess->channel);
  close(coprocess->lifeline);
  free(coprocess);
}

static void end_at_exit(void) { atexit(coprocesses_end); }

static Coprocess *start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, end_at_exit);
  int channel[2] = {-1, -1}, lifeline[2] = {-1, -1};
  pid_t pid = 0;
  int error =
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0 || !system_pipe(lifeline)
          ? errno
          : spawn_self(channel[0], lifeline[0], &pid);
  close(channel[0]);
  close(lifeline[0]);
  Coprocess *coprocess = heap_resize(NULL, sizeof *coprocess);
  *coprocess = (Coprocess){error ? 0 : pid, getpid(), channel[1], .lifeline = lifeline[1]};
  if (!error && !(error = clock_getcpuclockid(pid, &coprocess->clock)))
    return coprocess;
  end(coprocess);
  errno = error;
  return NULL;
}

static Coprocess *pop_idle(void) {
  pthread_mutex_lock(&idle_lock);
  Coprocess *coprocess = idle;
  if (coprocess)
    idle = coprocess->next_idle;
  pthread_mutex_unlock(&idle_lock);
  return coprocess;
}

Coprocess *coprocess_take(void) {
  // A fork finds those of its parent here.
  for (Coprocess *coprocess; (coprocess = pop_idle()); end(coprocess))
    if (coprocess->parent == getpid())
      return coprocess;
  return start();
}

void coprocess_give_back(Coprocess *coprocess) {
  pthread_mutex_lock(&idle_lock);
  coprocess->next_idle = idle;
  idle = coprocess;
  pthread_mutex_unlock(&idle_lock);
}

void coprocesses_end(void) {
  for (Coprocess *coprocess; (coprocess = pop_idle());)
    end(coprocess);
}

// ---- Limits ----

// False if it has taken no time since the last call.
static bool charge_time(Coprocess *coprocess) {
  double taken = MAX(clock_read(coprocess->clock) - coprocess->seconds, 0);
  coprocess->seconds += taken;
  clock_delegated_seconds += taken;
  return taken > 0;
}

// Waiting for its turn takes no processor time, so the answer is that of a run on one thread.
static bool fits_in_memory(Coprocess *coprocess) {
  if (coprocess->seconds < coprocess->measured_at + LOOK_SECONDS / 2)
    return true;
  coprocess->measured_at = coprocess->seconds;
  uint64_t bytes = system_bytes_in_use(coprocess->pid);
  if (bytes > LIMIT_SOLVER_SHARE_BYTES && !coprocess->is_large) {
    kill(coprocess->pid, SIGSTOP);
    pthread_mutex_lock(&only_large);
    coprocess->is_large = true;
    kill(coprocess->pid, SIGCONT);
  }
  return bytes <= LIMIT_SOLVER_BYTES;
}

static CoprocessOutcome await_reply(Coprocess *coprocess, double seconds, Buf *reply) {
  double deadline = coprocess->seconds + seconds;
  for (unsigned idle_looks = 0; idle_looks < MOST_IDLE_LOOKS;) {
    bool is_ready = poll(&(struct pollfd){coprocess->channel, POLLIN, 0}, 1, LOOK_MILLISECONDS) > 0;
    idle_looks = charge_time(coprocess) ? 0 : idle_looks + 1;
    if (!fits_in_memory(coprocess))
      return COPROCESS_OUT_OF_MEMORY;
    if (is_ready)
      return receive_message(coprocess->channel, reply) ? COPROCESS_ANSWERED : COPROCESS_FAILED;
    if (coprocess->seconds > deadline)
      return COPROCESS_OUT_OF_TIME;
  }
  return COPROCESS_FAILED;
}

CoprocessOutcome coprocess_ask(Coprocess **coprocess, Str request, double seconds, Buf *reply) {
  CoprocessOutcome outcome = send_message((*coprocess)->channel, request)
                                 ? await_reply(*coprocess, seconds, reply)
                                 : COPROCESS_FAILED;
  if (outcome != COPROCESS_ANSWERED || (*coprocess)->is_large) {
    end(*coprocess);
    *coprocess = NULL;
  }
  return outcome;
}
