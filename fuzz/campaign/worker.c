// Runs the combiner under test on one stream of functions.
#include "base/clock.h"
#include "base/process.h"
#include "fuzz/campaign/batch.h"

enum {
  SMALLEST_BATCH = 64,
  LARGEST_BATCH = 2048,
  REPORT_EVERY = 256, // functions
  QUICK_TESTS = 2,
  MANY_LANES = 8,     // in all the values of a function
  OUTSIDE_TESTS = 24, // an outside combiner is slow enough for these to cost little
  MOST_STEPS = 200,
  PIPELINE_STEPS = 2000, // one instruction may be lowered to hundreds
  STALL_FACTOR = 10,
  FUNCTIONS_PER_CALL = 100, // that llc gets through in the time that it takes to start
  // Tests cannot decide all that depends on undef. The solver gets one function, or batch, in so
  // many.
  QUICK_SOLVER_ODDS = 1024,
  OUTSIDE_SOLVER_ODDS = 8,
  SOLVER_MILLISECONDS = 20,
};

bool worker_must_stop(const Worker *worker) {
  return worker->board->is_over || interrupts_pending();
}

void worker_fail(Worker *worker, Str message) {
  Board *board = worker->board;
  if (!atomic_exchange(&board->has_error, true))
    snprintf(board->error, sizeof board->error, "%.*s", STR_ARG(message));
  board->is_over = true;
}

typedef struct Stream {
  Worker *worker;
  Generator *generator;
  Random random;
  Arena scratch;
  uint32_t next;
  uint64_t hasty_count; // functions that were not checked for wrong code
} Stream;

static Scrutiny scrutiny_for(Stream *stream, uint32_t tests, uint32_t solver_odds) {
  Effort effort = {.tests = tests,
                   .steps = worker_has_pipeline(stream->worker) ? PIPELINE_STEPS : MOST_STEPS,
                   .seed = random_next(&stream->random)};
  effort.milliseconds = random_one_in(&stream->random, solver_odds) ? SOLVER_MILLISECONDS : 0;
  return (Scrutiny){effort, false};
}

static Function *next_function(Stream *stream) {
  stream->worker->task->progress = stream->next;
  Function *function = generator_next(stream->generator);
  function->name = str_format(&function->arena, "f%u", stream->next++);
  return function;
}

// This is also how the generator learns.
static bool run_own_combiner(Stream *stream, const Function *function, Scrutiny scrutiny,
                             Fault *fault) {
  Worker *worker = stream->worker;
  arena_clear(&stream->scratch);
  worker->task->deadline = clock_seconds() + (double)worker->campaign->timeout * STALL_FACTOR;
  bool fails =
      own_combiner_fails(worker->campaign->pass, function, generator_observer(stream->generator),
                         scrutiny, &stream->scratch, fault);
  worker->task->deadline = 0;
  return fails;
}

static void report_firings(const Stream *stream) {
  vec_each (rule, &stream->worker->campaign->pass->rules)
    if (generator_firings(stream->generator, *rule))
      stream->worker->board->rules[(*rule)->number].has_fired = true;
}

// One run of a vector tries as many values as it has lanes, and costs as much.
static uint32_t quick_test_count(Stream *stream, const Function *function) {
  uint32_t lanes = 0;
  vec_each (vreg, &function->vregs)
    lanes += vreg->type.lanes;
  return lanes >= MANY_LANES && !random_one_in(&stream->random, 4) ? 1 : QUICK_TESTS;
}

static void test_own(Stream *stream, uint32_t end) {
  Worker *worker = stream->worker;
  uint64_t instructions = 0, first = stream->next;
  while (stream->next < end && !worker->board->is_over) {
    Function *function = next_function(stream);
    Scrutiny scrutiny = scrutiny_for(stream, quick_test_count(stream, function), QUICK_SOLVER_ODDS);
    Fault fault;
    if (run_own_combiner(stream, function, scrutiny, &fault)) {
      Batch batch = {worker, arena_array(&stream->scratch, bool, worker->subject.rule_count),
                     .scrutiny = scrutiny};
      batch_sift(&batch, &(Functions){&function, 1, 1}, (Faults){&fault, 1, 1});
      arena_free(&batch.arena);
    }
    instructions += function_instr_count(function);
    function_free(function);
  }
  worker->board->functions += stream->next - first;
  worker->board->instructions += instructions;
}

// Early in a run nearly every batch has a miscompile, and triage would crowd out the search for
// rare crashes. So an equal time goes to batches that are not checked for miscompiles. Time is
// counted in calls, so that runs are reproducible.
static bool is_time_for_haste(const Stream *stream) {
  return !stream->worker->campaign->most_functions &&
         stream->worker->campaign->material->aim == AIM_RULES &&
         stream->hasty_count < stream->worker->wrong_code_calls * FUNCTIONS_PER_CALL;
}

// What the target is known to decline, or to die of, is mostly passed over.
static Function *next_for_outside(Stream *stream) {
  Worker *worker = stream->worker;
  Function *function = next_function(stream);
  while (worker_has_pipeline(worker) &&
         !habits_admit(&worker->board->habits, function, &stream->random)) {
    function_free(function);
    stream->next--;
    function = next_function(stream);
  }
  Fault ignored;
  if (campaign_is_guided(worker->campaign, &worker->subject))
    run_own_combiner(stream, function, (Scrutiny){0}, &ignored);
  return function;
}

// Gives how many times the subject died. What is risky gets a small batch of its own.
static uint32_t test_outside(Stream *stream, uint32_t end) {
  Batch batch = {stream->worker,
                 .scrutiny = scrutiny_for(stream, OUTSIDE_TESTS, OUTSIDE_SOLVER_ODDS)};
  if (is_time_for_haste(stream)) {
    batch.scrutiny = (Scrutiny){0};
    stream->hasty_count += end - stream->next;
  }
  batch.off = batch_switches(stream->worker, &stream->random, &batch.arena);
  Functions all = {0}, readable = {0}, safe = {0}, risky = {0};
  while (stream->next < end) {
    vec_push(&batch.arena, &all, next_for_outside(stream));
    if (dialect_adapt(&stream->worker->board->dialect, vec_last(&all)))
      vec_push(&batch.arena, &readable, vec_last(&all));
  }
  Fed fed = {0};
  Functions inputs = batch_feed(&batch, readable, &fed);
  vec_each (input, &inputs) {
    Functions *part = is_risky(stream->worker, *input) ? &risky : &safe;
    vec_push(&batch.arena, part, *input);
  }
  batch_check(&batch, safe);
  uint32_t death_count = batch.death_count;
  batch.most_deaths = death_count + 2;
  batch_check(&batch, risky);
  fed_free(&fed);
  vec_each (function, &all)
    function_free(*function);
  arena_free(&batch.arena);
  return death_count;
}

// Replays the stream, and runs the fatal function in another process.
static void look_into_death(Stream *stream) {
  Worker *worker = stream->worker;
  for (;;) {
    Function *function = next_function(stream);
    Fault ignored;
    bool is_fatal = stream->next > worker->assignment.fatal_function;
    if (is_fatal) {
      Batch batch = {worker, arena_array(&worker->arena, bool, worker->subject.rule_count),
                     .scrutiny = scrutiny_for(stream, OUTSIDE_TESTS, OUTSIDE_SOLVER_ODDS)};
      worker->subject.judge.llc.command = worker->campaign->own_command;
      uint64_t earlier = worker->board->suspects;
      batch_check(&batch, (Functions){&function, 1, 1});
      worker->is_baffled = worker->board->suspects == earlier && !worker_must_stop(worker);
      arena_free(&batch.arena);
    } else {
      run_own_combiner(stream, function, (Scrutiny){0}, &ignored);
    }
    function_free(function);
    if (is_fatal || (stream->next % REPORT_EVERY == 0 && worker_must_stop(worker)))
      return;
  }
}

void worker_run(Worker *worker) {
  const Campaign *campaign = worker->campaign;
  worker->started = clock_seconds();
  if (campaign->command) {
    worker->subject.judge.llc.pace = &worker->subject_pace;
    worker->feed.dialect = &worker->board->dialect;
    worker->feed.is_over = &worker->board->is_over;
    worker->feed.earlier.pace = &worker->feed_pace;
  }
  Random seeds = {campaign->seed};
  seeds.state = random_next(&seeds) ^ hash_combine(worker->assignment.stream, 1);
  Stream stream = {worker, .generator = generator_new(campaign->material, random_next(&seeds))};
  stream.random.state = random_next(&seeds);
  uint32_t length = worker->assignment.length, size = SMALLEST_BATCH;
  if (worker->assignment.was_fatal) {
    look_into_death(&stream);
    length = 0;
  }
  while (stream.next < length && !worker_must_stop(worker)) {
    if (!campaign->command) {
      test_own(&stream, MIN(length, stream.next + REPORT_EVERY));
    } else {
      uint32_t deaths = test_outside(&stream, MIN(length, stream.next + size));
      size = deaths > 1 ? MAX(size / 2, SMALLEST_BATCH) : MIN(size * (2 - deaths), LARGEST_BATCH);
    }
    report_firings(&stream);
  }
  rule_guesser_free(&worker->rule_guesser);
  generator_free(stream.generator);
  arena_free(&stream.scratch);
  arena_free(&worker->arena);
}
