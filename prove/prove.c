// Every typing of every rule is first tested, and proved if that is quick. Only then does the
// solver get time for the rest, the cheapest of each rule first, until it fails on one.
#include "prove/prove.h"

#include "base/clock.h"
#include "base/console.h"
#include "base/parallel.h"
#include "prove/typings.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
  MAX_EXPANSIONS = 4096, // of one form
  MOST_PARTS = 128,      // of a list: the bits of the widest usual type
  FAMILIAR_TRIES = 3,
  SLOWEST_TYPING = 2, // times the limit for one question: the next, wider one is not tried
  FREE_MISSES = 200,  // in looking for the first match
};

// What became of one typing.
typedef struct Result {
  struct Job *job;
  Typing typing;
  Attempt attempt;
  Trial trial;
} Result;

// One expansion of one form.
typedef struct Job {
  Reach reach;
  uint32_t task;
  Pattern pattern;
  uint8_t subject; // see Typings
  Arena arena;
  VEC(Result) results;
} Job;

// The jobs of one rule.
typedef struct Task {
  const Rule *rule;
  uint32_t first, count;
  atomic_uint first_refuted; // the later jobs do not matter
} Task;

typedef struct Prover {
  const ProveOptions *options;
  const Target *target;
  VEC(Job) jobs;
  Task *tasks;
  uint32_t task_count;
  SolverSession **sessions; // by worker
} Prover;

static uint32_t job_count(const Form *form) {
  return form_expansion_count(form) <= MAX_EXPANSIONS ? form_expansion_count(form) : 0;
}

static Str describe(const Pattern *pattern, const Type *typing, Arena *arena) {
  const Form *form = pattern->form;
  Buf text = {0};
  uint64_t classes_named = 0;
  for (uint32_t i = 0; i < form->variables.count; i++) {
    const Variable *variable = &form->variables.items[i];
    if (variable->loop != NO_VARIABLE && variable->name.size)
      buf_format(&text, "%s%.*s = %.*s", text.size ? ", " : "", STR_ARG(variable->name),
                 STR_ARG(loop_cell(&form->loops.items[variable->loop],
                                   pattern->rows[variable->loop], variable->column)
                             ->text));
  }
  for (uint32_t i = 0; i < form->variables.count; i++) {
    const Variable *variable = &form->variables.items[i];
    uint8_t class = pattern->class_of[i];
    if (class == NO_VARIABLE || variable->kind != KIND_VALUE || classes_named >> class & 1)
      continue;
    classes_named |= UINT64_C(1) << class;
    Str name = variable->name.size ? variable->name : STR("constant");
    buf_format(&text, "%s%.*s:_(%s)", text.size ? ", " : "", STR_ARG(name),
               type_text(arena, typing[class]));
  }
  if (form->access_line != NO_VARIABLE)
    buf_format(
        &text, ", %s in memory",
        type_text(arena, typing[pattern->line_classes[form->access_line][MEMORY_TYPE_INDEX]]));
  return buf_finish(&text, arena);
}

static bool is_under_caveat(const Caveat *caveat, const Trial *trial) {
  return caveat && caveat->reason &&
         (caveat->must_not_match || trial->witness.fault || trial->outcome == TRIAL_REFUTED);
}

static Result try_one(Job *job, Typing typing, uint8_t subject, TrialOptions options) {
  double start = clock_cpu_seconds();
  Trial trial = try_typing(&job->pattern, typing.types, options, &job->arena);
  if (trial.outcome == TRIAL_NO_MATCH)
    return (Result){.trial = trial};
  if (is_under_caveat(job->reach.form->caveat, &trial))
    trial = (Trial){TRIAL_UNDECIDED, trial.arms, .reason = job->reach.form->caveat->reason};
  typing.types = arena_copy(&job->arena, typing.types, job->pattern.class_count * sizeof(Type));
  Attempt attempt = {describe(&job->pattern, typing.types, &job->arena), typing.types[subject],
                     trial.outcome, clock_cpu_seconds() - start};
  job->reach.arms |= trial.arms;
  return (Result){job, typing, attempt, trial};
}

// Tells a counterexample in types that programs use, if the rule is wrong in those too.
static Result in_familiar_types(Job *job, const Typings *typings, Result found,
                                TrialOptions options) {
  const Type *types;
  for (uint32_t tries = 0, next = 0;
       tries < FAMILIAR_TRIES && (types = typings_next_familiar(typings, &next)); tries++) {
    Result other = try_one(job, (Typing){.types = types}, typings->subject, options);
    if (other.trial.outcome == found.trial.outcome)
      return other;
  }
  return found;
}

static bool gives_up(const ProveOptions *options) {
  return options->gives_up && options->gives_up(options->context);
}

static void try_quickly(Job *job, const ProveOptions *asked, SolverSession *session) {
  TrialOptions options = {session, .milliseconds = SOLVER_QUICK};
  Typings typings;
  typings_begin(&typings, &job->pattern, asked->breadth);
  job->subject = typings.subject;
  uint32_t misses = 0;
  for (const Typing *typing; (typing = typings_next(&typings));) {
    if (gives_up(asked)) {
      Trial trial = {TRIAL_UNDECIDED, .reason = "the proof takes too long"};
      vec_push(&job->arena, &job->results, (Result){job, .trial = trial});
      break;
    }
    Result result = try_one(job, *typing, typings.subject, options);
    if (result.trial.outcome == TRIAL_NO_MATCH) {
      if (job->results.count || ++misses > FREE_MISSES)
        typings_note_miss(&typings, result.trial.solver_calls);
      continue;
    }
    if (result.trial.outcome == TRIAL_REFUTED)
      result = in_familiar_types(job, &typings, result, options);
    vec_push(&job->arena, &job->results, result);
    if (result.trial.outcome == TRIAL_REFUTED ||
        (result.trial.outcome == TRIAL_UNDECIDED && job->reach.form->caveat &&
         job->reach.form->caveat->reason))
      break;
    typings_note_match(&typings);
    options.only_samples |= result.trial.has_too_many_cases;
  }
  typings_end(&typings);
}

static bool needs_scalable_vectors(const Pattern *pattern) {
  for (uint32_t line = 0; line < pattern->form->lines.count; line++)
    if (pattern_line_info(pattern, line)->types[0].shapes == SHAPE_SCALABLE)
      return true;
  return false;
}

static void show_progress(const Prover *prover, const char *doing, size_t index, uint32_t count,
                          const Rule *rule) {
  if (prover->options->terminal)
    fprintf(prover->options->terminal, ERASE_LINE "%s %zu/%u %.*s", doing, index + 1, count,
            STR_ARG(rule->name));
}

static bool is_refuted(const Job *job) {
  return job->results.count && vec_last(&job->results).trial.outcome == TRIAL_REFUTED;
}

static void run_quickly(void *context, size_t index, unsigned worker) {
  const Prover *prover = context;
  Job *job = &prover->jobs.items[index];
  Task *task = &prover->tasks[job->task];
  show_progress(prover, "testing", index, prover->jobs.count, task->rule);
  if (task->first_refuted < index ||
      !pattern_init(&job->pattern, job->reach.form, job->reach.expansion, prover->target))
    return;
  if (needs_scalable_vectors(&job->pattern)) {
    Trial trial = {TRIAL_UNDECIDED, .reason = "scalable vectors are not covered"};
    vec_push(&job->arena, &job->results, (Result){job, .trial = trial});
    return;
  }
  job->pattern.most_parts = MOST_PARTS;
  job->pattern.meanings = prover->options->meanings;
  try_quickly(job, prover->options, prover->sessions[worker]);
  for (unsigned first = task->first_refuted; is_refuted(job) && index < first;)
    atomic_compare_exchange_weak(&task->first_refuted, &first, (unsigned)index);
}

static int by_cost(const void *left, const void *right) {
  const Result *a = *(Result *const *)left, *b = *(Result *const *)right;
  if (a->typing.cost != b->typing.cost)
    return a->typing.cost < b->typing.cost ? -1 : 1;
  return a->job != b->job ? (a->job < b->job ? -1 : 1) : a < b ? -1 : 1;
}

// A session of its own keeps a counterexample from depending on what this thread did before.
static void run_slowly(void *context, size_t index, unsigned worker) {
  (void)worker;
  const Prover *prover = context;
  const Task *task = &prover->tasks[index];
  Arena arena = {0};
  VEC(Result *) pending = {0};
  for (uint32_t i = 0; task->first_refuted == UINT32_MAX && i < task->count; i++)
    vec_each (result, &prover->jobs.items[task->first + i].results)
      if (result->trial.outcome == TRIAL_TESTED && !result->trial.has_too_many_cases)
        vec_push(&arena, &pending, result);
  if (!pending.count)
    return;
  show_progress(prover, "proving", index, prover->task_count, task->rule);
  qsort(pending.items, pending.count, sizeof(Result *), by_cost);
  TrialOptions options = {solver_session_new(&arena),
                          .milliseconds = prover->options->milliseconds};
  vec_each (place, &pending) {
    if (gives_up(prover->options))
      break;
    Result *result = *place;
    *result = try_one(result->job, result->typing, result->job->subject, options);
    bool is_slow = result->attempt.seconds * MILLISECONDS_PER_SECOND >
                   SLOWEST_TYPING * (double)options.milliseconds;
    if (result->trial.outcome == TRIAL_TESTED || result->trial.outcome == TRIAL_REFUTED || is_slow)
      break;
  }
  solver_session_end(options.session);
  arena_free(&arena);
}

// ---- Gathering the results ----

static Str copy_or_empty(Arena *arena, Str text) {
  return text.size ? str_copy(arena, text) : text;
}

static bool demote(Proof *proof, Standing standing, const char *reason, Str where, Arena *arena) {
  if (standing <= proof->standing)
    return false;
  proof->standing = standing;
  proof->reason = text_copy(arena, reason);
  proof->where = where;
  proof->with = (Str){0};
  return true;
}

static Witness copy_witness(const Witness *witness, Arena *arena) {
  return (Witness){text_copy(arena, witness->fault),
                   copy_or_empty(arena, witness->values),
                   copy_or_empty(arena, witness->before),
                   copy_or_empty(arena, witness->after),
                   copy_or_empty(arena, witness->replacements),
                   copy_or_empty(arena, witness->file),
                   copy_or_empty(arena, witness->wrong_file)};
}

static void gather_worst(Proof *proof, const Result *worst, bool holds_somewhere, Arena *arena) {
  Standing unfinished = holds_somewhere ? STANDING_PARTLY : STANDING_UNDECIDED;
  const Standing standings[] = {[TRIAL_LICENSED] = STANDING_LICENSED,
                                [TRIAL_PARTLY_UNDEF] = STANDING_PARTLY,
                                [TRIAL_TESTED] = unfinished,
                                [TRIAL_UNDECIDED] = STANDING_UNDECIDED,
                                [TRIAL_REFUTED] = STANDING_REFUTED};
  const Trial *trial = &worst->trial;
  const char *reason =
      trial->reason ? trial->reason : "it rounds differently, as its fast-math flags allow";
  if (!demote(proof, standings[trial->outcome], reason, form_root(worst->job->reach.form)->text,
              arena))
    return;
  proof->with = copy_or_empty(arena, worst->attempt.text);
  if (trial->witness.fault)
    proof->witness = copy_witness(&trial->witness, arena);
}

static void gather_results(Proof *proof, const Job *jobs, uint32_t count, Arena *arena) {
  const Result *worst = NULL;
  bool holds_somewhere = false;
  for (const Job *job = jobs; job < jobs + count; job++)
    vec_each (result, &job->results) {
      TrialOutcome outcome = result->trial.outcome;
      holds_somewhere |= outcome != TRIAL_NO_MATCH && outcome <= TRIAL_PARTLY_UNDEF;
      if (outcome > (worst ? worst->trial.outcome : TRIAL_PROVED))
        worst = result;
      if (!result->attempt.text.size)
        continue;
      vec_push(arena, &proof->attempts, result->attempt);
      vec_last(&proof->attempts).text = str_copy(arena, result->attempt.text);
    }
  if (worst)
    gather_worst(proof, worst, holds_somewhere, arena);
}

// With --types, most of a rule may be out of reach.
static void gather_unreached(Proof *proof, const Prover *prover, const Task *task, Arena *arena) {
  if (prover->options->breadth.only.count) {
    if (task->count && !proof->attempts.count)
      demote(proof, STANDING_UNDECIDED, "it matches nothing of the types that were asked for",
             task->rule->text, arena);
    return;
  }
  Reach *reaches = arena_array(arena, Reach, task->count);
  uint32_t count = 0;
  bool has_branches = false; // of C++, of which some may exclude each other
  for (uint32_t i = 0; i < task->count; i++) {
    Reach reach = prover->jobs.items[task->first + i].reach;
    has_branches |= reach.form->caveat && reach.arms;
    if (!reach.form->caveat || !reach.form->caveat->must_not_match)
      reaches[count++] = reach;
  }
  proof->unreached = unreached_parts(reaches, count, prover->target, arena);
  vec_each (part, &proof->unreached) {
    if (strcmp(part->what, "form") == 0 && proof->standing < STANDING_PARTLY && !has_branches)
      demote(proof, STANDING_NEVER_MATCHES,
             "nothing satisfies its pattern and guards, at any type tried", part->text, arena);
  }
  if (proof->unreached.count)
    demote(proof, STANDING_PARTLY, "no type that was tried reaches a part of it",
           proof->unreached.items->text, arena);
}

static Proof gather(const Prover *prover, const Task *task, Arena *arena) {
  const Rule *rule = task->rule;
  Proof proof = {.rule = rule};
  uint32_t count = MIN(task->count - 1, task->first_refuted - task->first) + 1;
  gather_results(&proof, prover->jobs.items + task->first, task->count ? count : 0, arena);
  if (rule->native)
    demote(&proof, STANDING_NATIVE, "it is written in C", rule->name, arena);
  else if (!rule->forms.count)
    demote(&proof, STANDING_UNDECIDED, "its forms were not read", rule->name, arena);
  vec_each (form, &rule->forms)
    if (!job_count(*form))
      demote(&proof, STANDING_UNDECIDED, "its loops have more than 4096 combinations of rows",
             form_root(*form)->text, arena);
  if (proof.standing < STANDING_UNDECIDED)
    gather_unreached(&proof, prover, task, arena);
  Rules parts = rule_parts(rule, arena);
  Task slice = {.first = task->first, .first_refuted = task->first_refuted};
  for (uint32_t i = 0; i < parts.count && slice.first <= slice.first_refuted; i++) {
    slice.rule = parts.items[i];
    vec_each (form, &slice.rule->forms)
      slice.count += job_count(*form);
    vec_push(arena, &proof.parts, gather(prover, &slice, arena));
    slice.first += slice.count;
    slice.count = 0;
  }
  return proof;
}

static void list_jobs(Prover *prover, const Rules *rules, Arena *arena) {
  prover->tasks = arena_array(arena, Task, rules->count);
  vec_each (rule, rules) {
    uint32_t first = prover->jobs.count;
    vec_each (form, &(*rule)->forms)
      for (uint32_t i = 0; i < job_count(*form); i++)
        vec_push(arena, &prover->jobs, (Job){{*form, .expansion = i}, .task = prover->task_count});
    prover->tasks[prover->task_count++] =
        (Task){*rule, first, prover->jobs.count - first, .first_refuted = UINT32_MAX};
  }
  vec_reserve(arena, &prover->jobs, 1);
}

Proof *prove_rules(const Rules *rules, const ProveOptions *options, Arena *arena) {
  Prover prover = {options, .target = target_find(STR(DEFAULT_TRIPLE))};
  list_jobs(&prover, rules, arena);
  prover.sessions = arena_array(arena, SolverSession *, options->jobs);
  for (unsigned i = 0; i < options->jobs; i++)
    prover.sessions[i] = solver_session_new(arena);
  parallel_for(options->jobs, prover.jobs.count, run_quickly, &prover);
  for (unsigned i = 0; i < options->jobs; i++)
    solver_session_end(prover.sessions[i]);
  parallel_for(options->jobs, prover.task_count, run_slowly, &prover);
  if (options->terminal)
    fputs(ERASE_LINE, options->terminal);
  Proof *proofs = arena_array(arena, Proof, rules->count);
  for (uint32_t i = 0; i < rules->count; i++)
    proofs[i] = gather(&prover, &prover.tasks[i], arena);
  vec_each (job, &prover.jobs)
    arena_free(&job->arena);
  return proofs;
}
