#include "harness/suite.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/pool.h"
#include "base/process.h"
#include "base/scratch.h"
#include "harness/expected_miscompile.h"
#include "harness/update.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

// A worker ends a program that overruns by itself; the pool waits this much longer for the worker.
static const double GRACE_SECONDS = 0.5;

typedef struct Run {
  Suite *suite;
  Arena *arena;
  const char *start_folder, *scratch;
  Arena worker_arena;
} Run;

static const char *absolute(const Run *run, Arena *arena, const char *path) {
  while (path[0] == '.' && path[1] == '/' && path[2] != '/')
    path += 2;
  return path[0] == '/' ? path : str_format(arena, "%s/%s", run->start_folder, path).data;
}

static const char *work_folder(const Run *run, Arena *arena, size_t index) {
  const Suite *suite = run->suite;
  if (!suite->keep_folder)
    return str_format(arena, "%s/%d", run->scratch, (int)getpid()).data;
  return str_format(arena, "%s/%s.%zu", absolute(run, arena, suite->keep_folder),
                    basename(suite->tests.items[index].name), index + 1)
      .data;
}

static TestResult load_and_run(const Run *run, const TestSetup *setup, const char *name,
                               Arena *arena) {
  Source source;
  int error = source_load(&source, setup->path, NULL);
  if (error)
    return (TestResult){
        .verdict = VERDICT_INVALID,
        .detail = str_format(arena, "cannot read %s: %s\n", name, source_error_text(error))};
  source.name = name;
  TestResult result = (run->suite->update ? update_run : test_run)(setup, &source, arena);
  if (result.verdict == VERDICT_FAIL && run->suite->explains_failures)
    result.detail = str_format(arena, "%s%s", result.detail.data,
                               expected_miscompiles(setup, &source, &result, arena).data);
  source_free(&source);
  return result;
}

static bool work(void *context, PoolTask *task) {
  Run *run = context;
  const Suite *suite = run->suite;
  Arena *arena = &run->worker_arena;
  const char *name = suite->tests.items[task->index].name;
  run->suite->running = task->index;
  double start = clock_seconds();
  TestSetup setup = {
      .tools = &suite->tools,
      .features = &suite->features,
      .path = absolute(run, arena, name),
      .work_folder = work_folder(run, arena, task->index),
      .private_folder = str_format(arena, "%s/%d.private", run->scratch, (int)getpid()).data,
      .deadline = suite->seconds > 0 ? start + suite->seconds : 0,
      .line = &task->progress,
  };
  task->deadline = suite->seconds > 0 ? setup.deadline + GRACE_SECONDS : 0;
  if (access(setup.work_folder, F_OK) == 0)
    scratch_empty(setup.work_folder);
  else
    file_make_directories(setup.work_folder);
  TestResult result = load_and_run(run, &setup, name, arena);
  result.seconds = clock_seconds() - start;
  buf_str(&task->reply, (Str){(const char *)&result, sizeof result});
  buf_str(&task->reply, result.detail);
  buf_str(&task->reply, result.checked);
  arena_clear(arena);
  return true;
}

static TestResult decode(const Run *run, const PoolResult *reply) {
  TestResult result = {.line = reply->progress};
  if (reply->ending == POOL_FINISHED) {
    memcpy(&result, reply->reply.data, sizeof result);
    Str texts = str_drop(reply->reply, sizeof result);
    result.checked = str_copy(run->arena, str_drop(texts, result.detail.size));
    result.detail = str_copy(run->arena, str_take(texts, result.detail.size));
  } else if (reply->ending == POOL_TIMED_OUT) {
    result.verdict = VERDICT_TIMEOUT;
    result.seconds = run->suite->seconds;
    result.detail = STR("mirlab was still running\n");
  } else {
    result.verdict = VERDICT_CRASH;
    result.detail = str_format(run->arena, "mirlab crashed: %s\n",
                               reply->signal ? strsignal(reply->signal) : "it exited early");
  }
  return result;
}

static bool collect(void *context, const PoolResult *reply) {
  Run *run = context;
  Suite *suite = run->suite;
  Test *test = &suite->tests.items[reply->index];
  test->result = decode(run, reply);
  test->finished = true;
  return !suite->listen || suite->listen(suite->listener, suite, test);
}

static int run_in_scratch(Run *run) {
  const Suite *suite = run->suite;
  run->start_folder = getcwd(arena_alloc(run->arena, PATH_MAX), PATH_MAX);
  run->scratch = run->start_folder ? scratch_create(run->arena) : NULL;
  if (!run->scratch)
    return errno;
  int error = pool_run(&(Pool){suite->tests.count, suite->jobs, .context = run, work, collect});
  scratch_remove(run->scratch);
  return error;
}

bool suite_run(Suite *suite, Arena *arena, Diags *diags) {
  vec_each (test, &suite->tests)
    test->finished = false;
  Run run = {.suite = suite, .arena = arena};
  interrupts_hold();
  int error = run_in_scratch(&run);
  interrupts_release();
  if (run.start_folder && !run.scratch)
    return diag_error(diags, NOWHERE, "cannot make a folder in $TMPDIR or /tmp: %s",
                      strerror(error));
  return !error || diag_error(diags, NOWHERE, "cannot run the tests: %s", strerror(error));
}
