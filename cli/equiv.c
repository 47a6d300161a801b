// mirlab equiv: checks that each function of one file refines the same-named function of another.
#include "base/clock.h"
#include "base/parallel.h"
#include "cli/equiv_report.h"
#include "cli/host.h"
#include "cli/input.h"
#include "harness/checked.h"
#include "targets/defaults.h"

#include <stdatomic.h>
#include <unistd.h>

enum {
  MOST_SECONDS = 24 * 60 * 60,
  MOST_TESTS = 100000000,
  MOST_UNROLL = 1000,
  GLANCE_MILLISECONDS = 500,
  FAIR_SHARES =
      3, // most functions need far less than their share of the time, so one may take more
};

typedef struct Equiv {
  Invocation *call;
  Taps taps;
  Effort effort;
  unsigned jobs;
  double deadline; // by clock_seconds, or 0
  FILE *terminal;  // for progress, or NULL
  CheckedPairs pairs;
  VEC(CheckedPair *) waiting; // for this round
  _Atomic uint32_t done;
  bool is_glancing;
  SolverSessions *sessions; // by worker
} Equiv;

// ---- One function ----

static void append_settings(Buf *out, Arena *arena, const Settings *settings) {
  vec_each (setting, settings)
    buf_shell_argument(out, str_format(arena, "%s=%s", setting->name, setting->value));
}

static const char *replay_command(const Equiv *e, Arena *arena, const CheckedPair *pair,
                                  const Counterexample *example, bool is_after) {
  const Module *module = pair->before->module;
  const char *writer = is_after ? e->taps.writer_of_after : NULL;
  Buf out = {0};
  if (writer)
    buf_format(&out, "%s -o - | ", writer);
  buf_text(&out, "mirlab run");
  buf_shell_argument(&out, str_from(writer ? "-" : e->call->operands.items[is_after]));
  if (module->functions.count > 1 || pair->after->module->functions.count > 1) {
    buf_text(&out, " --function");
    buf_shell_argument(&out, pair->before->name);
  }
  vec_each (given, &e->call->given) {
    if (str_is_among(str_from(given->option->name), TARGET_OPTIONS)) {
      buf_format(&out, " %s", given->option->name);
      buf_shell_argument(&out, str_from(given->value));
    }
  }
  if (option_given(e->call, "--triple") || (is_after && !str_is(module->triple, DEFAULT_TRIPLE))) {
    buf_text(&out, " --triple");
    buf_shell_argument(&out, module->triple);
  }
  append_settings(&out, arena, &example->inputs);
  if (is_after)
    append_settings(&out, arena, &example->choices);
  return buf_finish(&out, arena).data;
}

static void add_replay(const Equiv *e, CheckedPair *pair, Counterexample *example) {
  example->replay_before = replay_command(e, &pair->arena, pair, example, false);
  example->replay_after = replay_command(e, &pair->arena, pair, example, true);
}

// A function may use its time twice, for proofs and for tests, and a test takes about a
// millisecond.
static Effort effort_in_time_left(const Equiv *e, size_t index) {
  Effort effort = e->effort;
  if (e->deadline == 0)
    return effort;
  double left = MAX(e->deadline - clock_seconds(), 0.0) * MILLISECONDS_PER_SECOND;
  double share = MIN(left * FAIR_SHARES * e->jobs / (double)(e->waiting.count - index), left) / 2;
  effort.milliseconds = MIN(
      effort.milliseconds, (uint32_t)(e->is_glancing ? MIN(left / 2, GLANCE_MILLISECONDS) : share));
  effort.tests = MIN(effort.tests, (uint32_t)share);
  effort.only_by_induction = e->is_glancing;
  return effort;
}

static void check_pair(void *context, size_t index, unsigned worker) {
  Equiv *e = context;
  CheckedPair *pair = e->waiting.items[index];
  if (e->terminal)
    fprintf(e->terminal, ERASE_LINE "%u of %u functions; %.*s", e->done, e->pairs.count,
            STR_ARG(pair->before->name));
  Effort effort = effort_in_time_left(e, index);
  effort.sessions = &e->sessions[worker];
  Arena arena = {0};
  diags_free(&pair->diags);
  pair->check = check_pair_of(&arena, pair->before, pair->after, effort, &pair->diags);
  Refinement *result = &pair->check.refinement;
  *result = refinement_copy(&pair->arena, result);
  arena_free(&arena);
  if (pair->check.was_compared && !result->verdict && e->effort.milliseconds &&
      !effort.milliseconds)
    result->reason = "no time was left for the solver";
  e->done += !e->is_glancing || pair->check.verdict != PAIR_UNDECIDED;
}

// ---- The files ----

static int largest_first(const void *left, const void *right) {
  const CheckedPair *a = *(CheckedPair *const *)left, *b = *(CheckedPair *const *)right;
  int order = COMPARE(b->before->instr_id_count, a->before->instr_id_count);
  return order ? order : COMPARE(a, b);
}

// Against a deadline, a first round settles the many that are quickly proved. The rest then share
// what is left.
static void check_pairs(Equiv *e) {
  Arena *arena = &e->call->arena;
  e->sessions = solver_sessions_for(arena, e->jobs);
  vec_each (pair, &e->pairs)
    vec_push(arena, &e->waiting, pair);
  e->is_glancing = e->deadline != 0 && e->effort.milliseconds && e->pairs.count > e->jobs;
  if (e->deadline == 0)
    vec_sort(&e->waiting, largest_first);
  parallel_for(e->jobs, e->waiting.count, check_pair, e);
  if (e->is_glancing) {
    e->is_glancing = false;
    vec_keep(pair, &e->waiting, (*pair)->check.verdict == PAIR_UNDECIDED);
    parallel_for(e->jobs, e->waiting.count, check_pair, e);
  }
  solver_sessions_end_all(e->sessions, e->jobs);
  if (e->terminal)
    fputs(ERASE_LINE, e->terminal);
}

static Status take_pair(Equiv *e, CheckedPair *pair) {
  Refinement *result = &pair->check.refinement;
  diags_move(&e->call->diags, &pair->diags);
  if (e->taps.checked)
    checked_add(e->taps.checked, pair_verdict_name(pair->check.verdict), pair->before->name);
  if (result->verdict == VERDICT_REFUTED) {
    if (e->taps.counterexample)
      counterexample_print(e->taps.counterexample, &result->counterexample);
    add_replay(e, pair, &result->counterexample);
    vec_each (other, &result->others)
      add_replay(e, pair, other);
  }
  if (pair->check.has_bad_input)
    return STATUS_BAD_INPUT;
  return pair->check.verdict == PAIR_REFUTED || pair->check.verdict == PAIR_INVALID ? STATUS_FINDING
         : pair->check.verdict == PAIR_UNDECIDED ? STATUS_UNDECIDED
                                                 : STATUS_OK;
}

static Status report(Equiv *e) {
  Status status = STATUS_OK;
  vec_each (pair, &e->pairs)
    status = status_worse(status, take_pair(e, pair));
  Buf out = {0};
  if (option_given(e->call, "--json"))
    equiv_report_json(&out, &e->pairs);
  else
    equiv_report_text(&out, &e->pairs, option_given(e->call, "-v") || e->pairs.count == 1);
  vec_each (pair, &e->pairs)
    arena_free(&pair->arena);
  call_flush_diags(e->call);
  return status_worse(status, call_flush_output(e->call, &out));
}

static Status compare_modules(Equiv *e, const Module *before, const Module *after) {
  Invocation *call = e->call;
  Functions picked;
  if (!input_pick_functions(call, before, &picked))
    return STATUS_BAD_INPUT;
  Map by_name = {0};
  vec_each (function, &after->functions)
    map_slot(&call->arena, &by_name, (*function)->name)->constant = *function;
  vec_each (function, &picked)
    vec_push(&call->arena, &e->pairs,
             (CheckedPair){*function, .after = map_get(&by_name, (*function)->name)});
  if (!vec_any(pair, &e->pairs, pair->after != NULL))
    return call_fail(call, "the files have no function in common");
  check_pairs(e);
  return report(e);
}

static bool read_effort(Invocation *call, Effort *effort) {
  *effort = EFFORT_FULL;
  uint64_t tests = effort->tests;
  uint64_t seconds = effort->milliseconds / MILLISECONDS_PER_SECOND;
  uint64_t unroll = effort->unroll;
  bool is_read = option_number(call, "--tests", 0, MOST_TESTS, &tests) &&
                 option_number(call, "--timeout", 0, MOST_SECONDS, &seconds) &&
                 option_number(call, "--unroll", 0, MOST_UNROLL, &unroll) &&
                 option_number(call, "--seed", 0, UINT64_MAX, &effort->seed);
  effort->tests = tests;
  effort->milliseconds = seconds * MILLISECONDS_PER_SECOND;
  effort->unroll = unroll;
  effort->counts_packing = option_given(call, "--poison-inputs");
  return is_read;
}

static bool read_deadline(Equiv *e) {
  uint64_t seconds = 0;
  if (!option_number(e->call, "--total-time", 1, MOST_SECONDS, &seconds))
    return false;
  e->deadline = seconds ? clock_seconds() + (double)seconds : 0;
  return true;
}

static Status run(Invocation *call) {
  Equiv e = {call, call->host ? *call->host->tools->taps : (Taps){0},
             .terminal = isatty(fileno(call->console->err)) ? call->console->err : NULL};
  if (!read_effort(call, &e.effort) || !read_deadline(&e))
    return STATUS_BAD_INPUT;
  Input before, after;
  Status status = input_load_two(call, &before, &after);
  if (option_given(call, "--fp-contract-fast"))
    after.module.granted_flags = FLAG_CONTRACT;
  e.jobs = MAX(before.options.jobs, 1U);
  if (status == STATUS_OK)
    status = compare_modules(&e, &before.module, &after.module);
  input_free(call, &after);
  input_free(call, &before);
  return status;
}

const Command equiv_command = {
    .name = "equiv",
    .operands = "BEFORE AFTER",
    .summary = "prove that each function of AFTER refines that of BEFORE, or find a counterexample",
    .example = "llc -mtriple=aarch64 -run-pass=aarch64-prelegalizer-combiner f.mir -o - | "
               "mirlab equiv f.mir -",
    .options =
        (const Option[]){
            {"--function", "NAME", "compare only this function"},
            {"--tests", "N", "try N inputs before the solver (default: 500)"},
            {"--timeout", "SECONDS",
             "the solver's time for a function (default: 10; 0 for tests only)"},
            {"--total-time", "SECONDS", "share about this much time among the functions"},
            {"--unroll", "N", "if induction fails, follow loops round N times (default: 8)"},
            {"--poison-inputs", NULL,
             "also count poison that spreads when lanes or bytes are packed"},
            {"--fp-contract-fast", NULL,
             "llc had -fp-contract=fast, so any operations may be fused"},
            {"--seed", "N", "vary the inputs that are tried"},
            {"-v", NULL,
             "list the functions that are proved too, and repeat counterexamples that have one "
             "cause"},
            OPTION_TRIPLE,
            OPTION_TARGET_FILE,
            OPTION_MEANINGS,
            OPTION_JOBS,
            OPTION_OUTPUT,
            OPTION_JSON,
            {0}},
    .min_operands = 2,
    .max_operands = 2,
    .keeps_unreadable = true,
    .run = run,
};
