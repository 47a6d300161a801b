// mirlab equiv: checks that each function of one file refines the same-named function of another.
#include "base/clock.h"
#include "base/parallel.h"
#include "cli/host.h"
#include "cli/input.h"
#include "equiv/refine.h"
#include "harness/checked.h"
#include "meanings/expand.h"
#include "targets/defaults.h"
#include "verifier/verifier.h"

enum {
  MOST_SECONDS = 24 * 60 * 60,
  MOST_TESTS = 100000000,
  MOST_UNROLL = 1000,
  SOLVER_SHARE = 5 // of the time that is left, one query gets this part; a function asks a few
};

typedef struct Pair {
  const Function *before, *after;
  Verdict verdict;
  bool is_invalid; // the new version is, and the old is not
  bool is_skipped; // GlobalISel gave up on it, and left it half done
  bool has_faulty_meaning;
  Diags diags;
  Buf text;
} Pair;

typedef struct Equiv {
  Invocation *call;
  Taps taps;
  Effort effort;
  double solver_deadline, deadline; // by clock_seconds, or 0
  bool wants_json, is_verbose;
  VEC(Pair) pairs;
} Equiv;

// ---- One function ----

static void append_settings(Buf *out, Arena *arena, const Settings *settings) {
  vec_each (setting, settings)
    buf_shell_argument(out, str_format(arena, "%s=%s", setting->name, setting->value));
}

static const char *replay_command(const Equiv *e, Arena *arena, const Pair *pair,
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
    if (str_is_among(str_from(given->option->name), "--target-file --meanings")) {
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

static const char *verdict_word(const Pair *pair) {
  static const char *const words[] = {[VERDICT_UNDECIDED] = "undecided",
                                      [VERDICT_PROVED] = "proved",
                                      [VERDICT_REFUTED] = "refuted"};
  return pair->is_invalid ? "invalid" : pair->is_skipped ? "skipped" : words[pair->verdict];
}

static void describe_as_json(Pair *pair, const Refinement *result) {
  Json *json = &(Json){.out = &pair->text};
  json_begin_object(json);
  json_str(json_key(json, "function"), pair->before->name);
  json_text(json_key(json, "verdict"), verdict_word(pair));
  json_bool(json_key(json, "unchanged"), result->is_unchanged);
  json_bool(json_key(json, "fails_on_poison"), result->needs_poison);
  json_number(json_key(json, "inputs_passed"), result->passed);
  if (result->reason)
    json_text(json_key(json, "reason"), result->reason);
  if (result->verdict == VERDICT_REFUTED)
    counterexample_to_json(json, &result->counterexample);
  json_end_object(json);
}

static void describe(const Equiv *e, Pair *pair, const Refinement *result) {
  Buf *out = &pair->text;
  if (result->verdict == VERDICT_PROVED && !e->is_verbose && !result->needs_poison)
    return;
  buf_format(out, "%.*s: ", STR_ARG(pair->before->name));
  if (pair->is_invalid || pair->is_skipped) {
    buf_format(out, "%s%s\n", pair->is_skipped ? "skipped: " : "", result->reason);
  } else if (result->verdict == VERDICT_PROVED && result->needs_poison) {
    buf_text(out,
             "proved, but poison in one lane or byte may spread to others (see --poison-inputs)\n");
  } else if (result->verdict == VERDICT_PROVED) {
    buf_text(out, result->is_unchanged ? "proved (unchanged)\n" : "proved\n");
  } else if (result->verdict == VERDICT_UNDECIDED) {
    buf_format(out, "undecided: %s; %u input%s passed\n", result->reason, result->passed,
               result->passed == 1 ? "" : "s");
  } else {
    buf_text(out, "counterexample\n");
    counterexample_print(out, &result->counterexample);
  }
}

static Effort effort_in_time_left(const Equiv *e) {
  Effort effort = e->effort;
  if (e->deadline == 0)
    return effort;
  double now = clock_seconds();
  double share = MAX(e->solver_deadline - now, 0.0) * MILLISECONDS_PER_SECOND / SOLVER_SHARE;
  effort.milliseconds = MIN(effort.milliseconds, (uint32_t)share);
  effort.tests = now < e->deadline ? effort.tests : 0;
  return effort;
}

static Refinement judge(const Equiv *e, Arena *arena, Pair *pair) {
  if (!pair->after)
    return (Refinement){.reason = "AFTER has no such function"};
  pair->is_skipped = pair->after->failed_isel;
  if (pair->is_skipped)
    return (Refinement){.reason = "AFTER has failedISel, so llc would discard it"};
  if (!verify_function_has_meaning(pair->before, arena, &pair->diags))
    return (Refinement){.reason = "BEFORE is not valid"};
  pair->is_invalid = !verify_function_has_meaning(pair->after, arena, &pair->diags);
  if (pair->is_invalid)
    return (Refinement){.reason = "AFTER is not valid"};
  pair->has_faulty_meaning =
      !meanings_check(pair->before, &pair->diags) || !meanings_check(pair->after, &pair->diags);
  if (pair->has_faulty_meaning)
    return (Refinement){.reason = "a meaning file has an error"};
  Effort effort = effort_in_time_left(e);
  Refinement result = refine_function(arena, pair->before, pair->after, effort);
  if (result.verdict == VERDICT_UNDECIDED && e->effort.milliseconds && !effort.milliseconds)
    result.reason = "no time was left for the solver";
  return result;
}

static const char *unreadable_side(const Pair *pair) {
  return pair->before->is_unreadable                 ? "BEFORE cannot be read"
         : pair->after && pair->after->is_unreadable ? "AFTER cannot be read"
                                                     : NULL;
}

static void check_pair(void *context, size_t index, unsigned worker) {
  (void)worker;
  const Equiv *e = context;
  Pair *pair = &e->pairs.items[index];
  Arena arena = {0};
  Refinement result = {.reason = unreadable_side(pair)};
  if (!result.reason)
    result = judge(e, &arena, pair);
  pair->verdict = result.verdict;
  if (result.verdict == VERDICT_REFUTED) {
    Counterexample *example = &result.counterexample;
    if (e->taps.counterexample)
      counterexample_print(e->taps.counterexample, example);
    example->replay_before = replay_command(e, &arena, pair, example, false);
    example->replay_after = replay_command(e, &arena, pair, example, true);
  }
  if (e->wants_json)
    describe_as_json(pair, &result);
  else
    describe(e, pair, &result);
  arena_free(&arena);
}

// ---- The files ----

static Status report(Equiv *e) {
  uint32_t counts[VERDICT_REFUTED + 1] = {0};
  uint32_t invalid = 0, skipped = 0;
  Buf out = {0};
  buf_text(&out, e->wants_json ? "[" : "");
  vec_each (pair, &e->pairs) {
    ++*(pair->is_invalid ? &invalid : pair->is_skipped ? &skipped : &counts[pair->verdict]);
    buf_text(&out, e->wants_json && pair != e->pairs.items ? ",\n" : "");
    buf_str(&out, buf_finish(&pair->text, &e->call->arena));
    diags_move(&e->call->diags, &pair->diags);
    if (e->taps.checked)
      checked_add(e->taps.checked, verdict_word(pair), pair->before->name);
  }
  if (e->wants_json)
    buf_char(&out, ']');
  else
    buf_format(&out, "%u proved, %u refuted, %u undecided", counts[VERDICT_PROVED],
               counts[VERDICT_REFUTED], counts[VERDICT_UNDECIDED]);
  if (invalid && !e->wants_json)
    buf_format(&out, ", %u invalid", invalid);
  if (skipped && !e->wants_json)
    buf_format(&out, ", %u skipped", skipped);
  buf_char(&out, '\n');
  call_flush_diags(e->call);
  Status status = counts[VERDICT_REFUTED] || invalid ? STATUS_FINDING
                  : counts[VERDICT_UNDECIDED]        ? STATUS_UNDECIDED
                                                     : STATUS_OK;
  if (vec_any(pair, &e->pairs, pair->has_faulty_meaning))
    status = STATUS_BAD_INPUT;
  return status_worse(status, call_flush_output(e->call, &out));
}

static Status compare_modules(Equiv *e, const Module *before, const Module *after, unsigned jobs) {
  Invocation *call = e->call;
  Functions picked;
  if (!input_pick_functions(call, before, &picked))
    return STATUS_BAD_INPUT;
  Map by_name = {0};
  vec_each (function, &after->functions)
    map_slot(&call->arena, &by_name, (*function)->name)->constant = *function;
  uint32_t matched = 0;
  bool is_read = true;
  vec_each (function, &picked) {
    const MapValue *found = map_find(&by_name, (*function)->name);
    vec_push(&call->arena, &e->pairs, (Pair){*function, .after = found ? found->constant : NULL});
    matched += found != NULL;
    is_read &= !unreadable_side(&vec_last(&e->pairs));
  }
  if (!matched)
    return call_fail(call, "the files have no function in common");
  e->is_verbose = option_given(call, "-v") || e->pairs.count == 1;
  parallel_for(jobs, e->pairs.count, check_pair, e);
  return status_worse(report(e), is_read ? STATUS_OK : STATUS_BAD_INPUT);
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

// Tests find most miscompiles and cost little, so the solver leaves them half of the time.
static bool read_deadlines(Equiv *e) {
  uint64_t seconds = 0;
  if (!option_number(e->call, "--total-time", 1, MOST_SECONDS, &seconds))
    return false;
  if (seconds) {
    e->deadline = clock_seconds() + (double)seconds;
    e->solver_deadline = e->deadline - (double)seconds / 2;
  }
  return true;
}

static Status run(Invocation *call) {
  Equiv e = {call, call->host ? *call->host->tools->taps : (Taps){0},
             .wants_json = option_given(call, "--json")};
  if (!read_effort(call, &e.effort) || !read_deadlines(&e))
    return STATUS_BAD_INPUT;
  Input before, after;
  Status status = input_load_two(call, &before, &after);
  if (option_given(call, "--fp-contract-fast"))
    after.module.granted_flags = FLAG_CONTRACT;
  if (status == STATUS_OK)
    status = compare_modules(&e, &before.module, &after.module, before.options.jobs);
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
            {"--unroll", "N", "follow loops round N times (default: 8)"},
            {"--poison-inputs", NULL,
             "also count poison that spreads when lanes or bytes are packed"},
            {"--fp-contract-fast", NULL,
             "llc had -fp-contract=fast, so any operations may be fused"},
            {"--seed", "N", "vary the inputs that are tried"},
            {"-v", NULL, "list the functions that are proved too"},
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
