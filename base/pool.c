#include "base/pool.h"

#include "base/clock.h"
#include "base/coprocess.h"
#include "base/limits.h"
#include "base/process.h"
#include "base/system.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 20, TIME_TO_STOP_MS = 250, READ_STEP = 16 * 1024 };

#define NO_WORK SIZE_MAX

// Workers take their next piece from here, so they never wait for the caller.
typedef struct Shared {
  _Atomic size_t next;
  PoolTask tasks[LIMIT_THREADS];
} Shared;

typedef struct ReplyHeader {
  size_t index, size;
} ReplyHeader;

typedef struct Worker {
  pid_t pid;
  Buf received;
  size_t answered; // the last piece that it replied to
  bool overdue;
} Worker;

typedef struct Run {
  const Pool *pool;
  Shared *shared;
  unsigned worker_count, running;
  Worker workers[LIMIT_THREADS];
  struct pollfd pipes[LIMIT_THREADS];
  bool stopped;
  int error;
} Run;

static void serve(const Pool *pool, Shared *shared, PoolTask *task, FILE *replies) {
  bool goes_on = replies;
  for (size_t index; goes_on && (index = shared->next++) < pool->count;) {
    task->progress = 0;
    task->index = index;
    task->reply.size = 0;
    goes_on = pool->work(pool->context, task);
    task->deadline = 0;
    fwrite(&(ReplyHeader){index, task->reply.size}, sizeof(ReplyHeader), 1, replies);
    fwrite(buf_view(&task->reply).data, 1, task->reply.size, replies);
    goes_on &= fflush(replies) == 0;
  }
}

static void start_worker(Run *run, unsigned number) {
  PoolTask *task = &run->shared->tasks[number];
  *task = (PoolTask){.index = NO_WORK, .place = number};
  int ends[2];
  if (!system_pipe(ends)) {
    run->error = errno;
    return;
  }
  pid_t pid = fork();
  if (pid == 0) {
    system_signal_when_orphaned(run->pool->is_patient ? SIGTERM : SIGKILL);
    close(ends[0]);
    serve(run->pool, run->shared, task, fdopen(ends[1], "w"));
    coprocesses_end();
    _exit(0);
  }
  if (pid < 0) {
    run->error = errno;
    close(ends[0]);
  } else {
    run->workers[number] = (Worker){.pid = pid, .answered = NO_WORK};
    run->pipes[number] = (struct pollfd){ends[0], POLLIN, 0};
    run->running++;
  }
  close(ends[1]);
}

static void deliver(Run *run, const PoolResult *result) {
  if (!run->stopped && !run->error && !run->pool->collect(run->pool->context, result))
    run->stopped = true;
}

static void deliver_replies(Run *run, Worker *worker) {
  Str rest = buf_view(&worker->received);
  for (ReplyHeader header; rest.size >= sizeof header;) {
    memcpy(&header, rest.data, sizeof header);
    if (rest.size - sizeof header < header.size)
      break;
    worker->answered = header.index;
    deliver(run, &(PoolResult){.index = header.index,
                               .reply = {rest.data + sizeof header, header.size}});
    rest = str_drop(rest, sizeof header + header.size);
  }
  if (rest.size < worker->received.size)
    memmove(worker->received.data, rest.data, rest.size);
  worker->received.size = rest.size;
}

static void bury(Run *run, unsigned number) {
  Worker *worker = &run->workers[number];
  const PoolTask *task = &run->shared->tasks[number];
  int status = 0;
  waitpid(worker->pid, &status, 0);
  close(run->pipes[number].fd);
  run->pipes[number].fd = -1;
  run->running--;
  buf_free(&worker->received);
  bool is_cut_short = task->index != worker->answered;
  if (is_cut_short)
    deliver(run, &(PoolResult){.index = task->index,
                               .ending = worker->overdue ? POOL_TIMED_OUT : POOL_CRASHED,
                               .place = number,
                               .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                               .progress = task->progress});
  if ((is_cut_short || status) && run->shared->next < run->pool->count)
    start_worker(run, number);
}

static void attend(Run *run, unsigned number) {
  Worker *worker = &run->workers[number];
  const struct pollfd *replies = &run->pipes[number];
  double deadline = run->shared->tasks[number].deadline;
  if (replies->revents) {
    ssize_t count = read(replies->fd, buf_reserve(&worker->received, READ_STEP), READ_STEP);
    worker->received.size += (size_t)MAX(count, 0);
    deliver_replies(run, worker);
    if (count <= 0)
      bury(run, number);
  } else if (deadline > 0 && clock_seconds() > deadline) {
    worker->overdue = true;
    kill(worker->pid, SIGKILL);
  }
}

static void attend_all(Run *run) {
  poll(run->pipes, run->worker_count, TICK_MS);
  if (interrupts_pending())
    run->error = EINTR;
  for (unsigned i = 0; i < run->worker_count; i++)
    if (run->pipes[i].fd >= 0)
      attend(run, i);
  if (run->pool->tick)
    run->pool->tick(run->pool->context);
}

static void signal_workers(const Run *run, int signal) {
  for (unsigned i = 0; i < run->worker_count; i++)
    if (run->pipes[i].fd >= 0)
      kill(run->workers[i].pid, signal);
}

// SIGTERM comes first, so that a worker can kill the programs that it has started.
static void stop_workers(Run *run) {
  run->shared->next = run->pool->count;
  signal_workers(run, SIGTERM);
  double deadline = clock_seconds() + TIME_TO_STOP_MS / 1000.0;
  while (run->running) {
    if (!run->pool->is_patient && clock_seconds() > deadline)
      signal_workers(run, SIGKILL);
    attend_all(run);
  }
}

int pool_run(const Pool *pool) {
  Run run = {.pool = pool, .worker_count = MIN(MIN(pool->jobs, pool->count), LIMIT_THREADS)};
  run.shared =
      mmap(NULL, sizeof *run.shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (run.shared == MAP_FAILED)
    return errno;
  for (unsigned i = 0; i < run.worker_count; i++) {
    run.pipes[i].fd = -1;
    start_worker(&run, i);
  }
  while (run.running && !run.stopped && !run.error)
    attend_all(&run);
  stop_workers(&run);
  munmap(run.shared, sizeof *run.shared);
  return run.error;
}
