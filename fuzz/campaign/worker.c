// Runs one stream of functions past the subject, and picks out the failures worth a closer look.
#include "fuzz/campaign/worker.h"

#include "base/process.h"

enum {
  SMALLEST_BATCH = 64,
  LARGEST_BATCH = 2048,
  REPORT_EVERY = 256, // functions
  QUICK_TESTS = 2,
  MANY_LANES = 8,     // in all the values of a function
  OUTSIDE_TESTS = 24, // an outside combiner is slow enough for these to cost little
  RETRY_ODDS = 4,     // a batch in this many has a deadly rule switched on again
  MOST_STEPS = 200,
  // Tests cannot decide all that depends on undef. The solver gets one function, or batch, in so
  // many.
  QUICK_SOLVER_ODDS = 1024,
  OUTSIDE_SOLVER_ODDS = 8,
  SOLVER_MILLISECONDS = 20,
};

typedef VEC(Function *) Functions;

bool worker_must_stop(const Worker *worker) {
  return worker->board->is_over || interrupts_pending();
}

void worker_fail(Worker *worker, Str message) {
  Board *board = worker->board;
  if (!atomic_exchange(&board->has_error, true))
    snprintf(board->error, sizeof board->error, "%.*s", STR_ARG(message));
  board->is_over = true;
}

static uint64_t count_instrs(const Function *function) {
  uint64_t count = 0;
  each_block (block, function)
    each_instr (instr, block)
      count++;
  return count;
}

// ---- Rules that are known to be faulty ----

// Switches off the rules that have a finding of that kind. Gives whether any was on.
static bool add_known(const Worker *worker, bool *off, FaultKind kind) {
  bool is_changed = false;
  for (uint32_t i = 0; i < worker->subject.rule_count; i++) {
    if (!off[i] && worker->board->rules[i].is_known[kind])
      off[i] = is_changed = true;
  }
  return is_changed;
}

// One rule may have faults of several kinds, so each deadly one gets another turn now and then.
static bool *batch_switches(const Worker *worker, Random *random, Arena *arena) {
  bool *off = arena_array(arena, bool, worker->subject.rule_count);
  uint32_t spared = 0, count = 0;
  for (uint32_t i = 0; i < worker->subject.rule_count; i++) {
    const RuleRecord *rule = &worker->board->rules[i];
    off[i] = rule->is_deadly;
    if (off[i] && !rule->is_known[FAULT_HANG] && random_one_in(random, ++count))
      spared = i;
  }
  if (count && random_one_in(random, RETRY_ODDS))
    off[spared] = false;
  return off;
}

// ---- Batches ----

typedef struct Batch {
  Worker *worker;
  bool *off;
  Scrutiny scrutiny;
  Arena arena;
  uint32_t death_count;
  uint32_t most_deaths; // after which the rest is not worth the time; or 0
} Batch;

static uint32_t place_of(const Functions *functions, Str name) {
  uint32_t place = 0;
  while (place < functions->count && !str_equal(functions->items[place]->name, name))
    place++;
  return place;
}

static Judgement judge_batch(Batch *batch, const Functions *functions, RulesOff off) {
  Judgement judgement = subject_judge(&batch->worker->subject, functions->items, functions->count,
                                      off, batch->scrutiny, &batch->arena);
  if (judgement.ending == JUDGE_CANNOT_RUN)
    worker_fail(batch->worker, judgement.output);
  return judgement;
}

// Before each is looked into, one run drops all those that go away with the known faulty rules.
static void sift(Batch *batch, const Functions *functions, Faults faults) {
  Worker *worker = batch->worker;
  worker->board->suspects += faults.count;
  bool *off = arena_copy(&batch->arena, batch->off, worker->subject.rule_count);
  while (faults.count && !worker_must_stop(worker)) {
    if (!add_known(worker, off, vec_last(&faults).kind)) {
      Fault fault = vec_pop(&faults);
      triage(worker, functions->items[place_of(functions, fault.function)], &fault,
             batch->scrutiny);
      continue;
    }
    Functions suspects = {0};
    vec_each (fault, &faults)
      vec_push(&batch->arena, &suspects, functions->items[place_of(functions, fault->function)]);
    Judgement again = judge_batch(batch, &suspects, off);
    if (again.ending == JUDGE_COMPLETE || suspects.count == 1)
      faults = again.faults;
    if (faults.count == 1 && suspects.count == 1)
      faults.items[0].function = suspects.items[0]->name;
  }
}

bool has_scalable_vectors(const Function *function) {
  vec_each (vreg, &function->vregs)
    if (vreg->type.scalable)
      return true;
  return false;
}

static bool is_understood(const Board *board, Function *function) {
  if (board->lacks_scalable_vectors && has_scalable_vectors(function))
    return false;
  each_block (block, function) {
    each_instr (instr, block) {
      if (!opcode_is_target(instr->opcode) && board->lacks_opcode[instr->opcode])
        return false;
      instr->flags &= ~board->lacked_flags;
    }
  }
  return true;
}

// An older llc names the opcode or flag that it does not know. Gives whether this was such a case.
static bool learn_dialect(Board *board, const Fault *fault, Functions *functions) {
  Str word = fault->signature;
  Opcode opcode;
  if (!str_consume(&word, "unknown machine instruction name '"))
    return false;
  word = str_cut(&word, '\'');
  bool is_opcode = opcode_find(word.data, word.size, &opcode), is_used = false;
  Flags flag = flag_find(word.data, word.size);
  if (is_opcode)
    board->lacks_opcode[opcode] = true;
  board->lacked_flags |= flag;
  uint32_t kept = 0;
  vec_each (function, functions) {
    each_block (block, *function)
      each_instr (instr, block)
        is_used |= (instr->flags & flag) || (is_opcode && instr->opcode == opcode);
    if (is_understood(board, *function))
      functions->items[kept++] = *function;
  }
  functions->count = kept;
  return is_used;
}

static void check(Batch *batch, Functions functions);

// A death that names no function is cornered by halving.
static void check_after_death(Batch *batch, Functions functions, Fault fault) {
  Worker *worker = batch->worker;
  if (fault.kind == FAULT_REFUSED && learn_dialect(worker->board, &fault, &functions)) {
    check(batch, functions);
    return;
  }
  uint32_t place = functions.count == 1 ? 0 : place_of(&functions, fault.function);
  uint32_t end = place < functions.count ? place : functions.count / 2, rest = end;
  if (place < functions.count) {
    batch->death_count++;
    rest++;
    fault.function = functions.items[place]->name;
    worker->board->suspects += fault.kind != FAULT_REFUSED;
    if (fault.kind != FAULT_REFUSED)
      triage(worker, functions.items[place], &fault, batch->scrutiny);
    else if (str_contains(fault.signature, "for vector type"))
      worker->board->lacks_scalable_vectors = true;
    worker->board->refused += fault.kind == FAULT_REFUSED;
    for (uint32_t i = 0; i < worker->subject.rule_count; i++)
      batch->off[i] |= worker->board->rules[i].is_deadly;
  }
  check(batch, (Functions){functions.items, end, end});
  check(batch, (Functions){functions.items + rest, functions.count - rest, 0});
}

static void check(Batch *batch, Functions functions) {
  if (!functions.count || worker_must_stop(batch->worker) ||
      (batch->most_deaths && batch->death_count >= batch->most_deaths))
    return;
  Judgement judgement = judge_batch(batch, &functions, batch->off);
  if (judgement.ending == JUDGE_DIED) {
    check_after_death(batch, functions, judgement.faults.items[0]);
  } else if (judgement.ending == JUDGE_COMPLETE) {
    batch->worker->board->functions += functions.count;
    vec_each (function, &functions)
      batch->worker->board->instructions += count_instrs(*function);
    sift(batch, &functions, judgement.faults);
  }
}

// ---- Streams ----

typedef struct Stream {
  Worker *worker;
  Generator *generator;
  Random random;
  Arena scratch;
  uint32_t next;
} Stream;

static Scrutiny scrutiny_for(Stream *stream, uint32_t tests, uint32_t solver_odds) {
  Effort effort = {.tests = tests, .steps = MOST_STEPS, .seed = random_next(&stream->random)};
  effort.milliseconds = random_one_in(&stream->random, solver_odds) ? SOLVER_MILLISECONDS : 0;
  return (Scrutiny){effort, false};
}

static Function *next_function(Stream *stream) {
  stream->worker->whereabouts->function = stream->next;
  Function *function = generator_next(stream->generator);
  function->name = str_format(&function->arena, "f%u", stream->next++);
  return function;
}

// This is also how the generator learns, so it is done whatever the subject.
static bool run_own_combiner(Stream *stream, const Function *function, Scrutiny scrutiny,
                             Fault *fault) {
  Worker *worker = stream->worker;
  arena_clear(&stream->scratch);
  worker->whereabouts->is_in_combiner = true;
  bool fails =
      own_combiner_fails(worker->campaign->pass, function, generator_observer(stream->generator),
                         scrutiny, &stream->scratch, fault);
  worker->whereabouts->is_in_combiner = false;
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
      sift(&batch, &(Functions){&function, 1, 1}, (Faults){&fault, 1, 1});
      arena_free(&batch.arena);
    }
    instructions += count_instrs(function);
    function_free(function);
  }
  worker->board->functions += stream->next - first;
  worker->board->instructions += instructions;
}

// What is likely to kill the subject, and cannot be switched off, gets a small batch of its own.
static bool is_risky(const Worker *worker, const Function *function) {
  return has_scalable_vectors(function) || resembles_unattributed(worker, function, FAULT_CRASH) ||
         resembles_unattributed(worker, function, FAULT_HANG) ||
         resembles_unattributed(worker, function, FAULT_INVALID_OUTPUT);
}

// Gives how many times the subject died.
static uint32_t test_outside(Stream *stream, uint32_t end) {
  Batch batch = {stream->worker,
                 .scrutiny = scrutiny_for(stream, OUTSIDE_TESTS, OUTSIDE_SOLVER_ODDS)};
  batch.off = batch_switches(stream->worker, &stream->random, &batch.arena);
  Functions all = {0}, safe = {0}, risky = {0};
  while (stream->next < end) {
    Function *function = next_function(stream);
    Fault ignored;
    run_own_combiner(stream, function, (Scrutiny){0}, &ignored);
    vec_push(&batch.arena, &all, function);
    Functions *part = is_risky(stream->worker, function) ? &risky : &safe;
    if (is_understood(stream->worker->board, function))
      vec_push(&batch.arena, part, function);
  }
  check(&batch, safe);
  uint32_t death_count = batch.death_count;
  batch.most_deaths = death_count + 2;
  check(&batch, risky);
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
      worker->subject.judge.command = worker->campaign->own_command;
      uint64_t earlier = worker->board->suspects;
      check(&batch, (Functions){&function, 1, 1});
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
  Random seeds = {campaign->seed};
  seeds.state = random_next(&seeds) ^ hash_combine(worker->assignment.stream, 1);
  Stream stream = {worker, .generator = generator_new(campaign->material, random_next(&seeds))};
  stream.random.state = random_next(&seeds);
  uint32_t length = worker->assignment.length, size = SMALLEST_BATCH;
  if (worker->assignment.fatal_function != NO_FUNCTION) {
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
  generator_free(stream.generator);
  arena_free(&stream.scratch);
}
