#include "base/parallel.h"

#include "base/limits.h"
#include "base/macros.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Work {
  ParallelTask *task;
  void *context;
  size_t count;
  atomic_size_t next_index;
  atomic_uint next_worker;
} Work;

static void drain(Work *work, unsigned worker) {
  for (size_t index; (index = atomic_fetch_add(&work->next_index, 1)) < work->count;)
    work->task(work->context, index, worker);
}

static void *run_thread(void *argument) {
  Work *work = argument;
  drain(work, atomic_fetch_add(&work->next_worker, 1));
  return NULL;
}

void parallel_for(unsigned jobs, size_t count, ParallelTask *task, void *context) {
  Work work = {task, context, count, 0, 1};
  pthread_t threads[LIMIT_THREADS];
  size_t wanted = MIN(MIN(jobs, count), LIMIT_THREADS), started = 0;
  while (started + 1 < wanted && pthread_create(&threads[started], NULL, run_thread, &work) == 0)
    started++;
  drain(&work, 0);
  while (started > 0)
    pthread_join(threads[--started], NULL);
}
