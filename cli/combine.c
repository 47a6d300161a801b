#include "cli/input.h"
#include "cli/rule_options.h"
#include "equiv/check/check.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct Firings {
  const Rule *rule;
  _Atomic uint64_t count;
} Firings;

typedef struct Job {
  const ChosenRules *rules;
  Firings *firings;                           // by Rule.number, with --stats
  _Atomic uint32_t proved, tested, unchecked; // rewrites, with --check
} Job;

static void count_firing(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  (void)worklist, (void)root;
  ((Job *)context)->firings[rule->number].count++;
}

static Status combine_one(void *context, Function *function, Arena *scratch, StepReport *report) {
  Job *job = context;
  Observer counter = {.fired = count_firing, .context = job};
  if (job->firings)
    chosen_rules_rehearse(job->rules, function, scratch);
  CombineOptions options = {.observer = job->firings ? &counter : job->rules->observer};
  return combine_and_verify(job->rules->pass, function, &options, scratch, &report->diags);
}

static Status check_one(void *context, Function *function, Arena *scratch, StepReport *report) {
  Job *job = context;
  chosen_rules_rehearse(job->rules, function, scratch);
  if (job->firings) {
    ChosenRules counted = *job->rules;
    counted.observer = &(Observer){.fired = count_firing, .context = job};
    chosen_rules_rehearse(&counted, function, scratch);
  }
  Checker checker = {.diags = &report->diags};
  Observer observer = checker_observer(&checker);
  Status status =
      combine_and_verify(job->rules->pass, function, &(CombineOptions){.observer = &observer},
                         scratch, &report->diags);
  job->proved += checker.tally.proved;
  job->tested += checker.tally.tested;
  job->unchecked += checker.tally.unchecked;
  checker_free(&checker);
  return checker.failed ? STATUS_FINDING : status;
}

static int compare_firings(const void *left, const void *right) {
  const Firings *a = left, *b = right;
  return a->count == b->count  ? str_compare(a->rule->name, b->rule->name)
         : a->count < b->count ? 1
                               : -1;
}

static void print_firings(Firings *firings, uint32_t count, FILE *stream) {
  qsort(firings, count, sizeof *firings, compare_firings);
  uint64_t total = 0;
  for (const Firings *row = firings; row < firings + count && row->count; row++) {
    fprintf(stream, "%8" PRIu64 " %.*s\n", row->count, STR_ARG(row->rule->name));
    total += row->count;
  }
  fprintf(stream, "%8" PRIu64 " in all\n", total);
}

static Status combine_files(Invocation *call, const ChosenRules *rules) {
  Job job = {.rules = rules};
  if (option_given(call, "--stats")) {
    job.firings = arena_array(&call->arena, Firings, rules->set.rules.count);
    vec_each (rule, &rules->set.rules)
      job.firings[(*rule)->number].rule = *rule;
  }
  bool checks = option_given(call, "--check");
  Rewrite rewrite = {.print = &(PrintOptions){0},
                     .step = checks ? check_one : combine_one,
                     .context = &job,
                     .keep_going = checks};
  Status status = input_rewrite(call, rewrite);
  if (job.firings)
    print_firings(job.firings, rules->set.rules.count, call->console->err);
  if (job.tested || job.unchecked)
    call_warn_without_solver(call);
  if (checks && status == STATUS_OK)
    fprintf(call->console->err, "no wrong rewrite: %u proved, %u only tested, %u not checked\n",
            job.proved, job.tested, job.unchecked);
  return status;
}

static Status run(Invocation *call) {
  ChosenRules rules;
  Status status = chosen_rules_load(call, &rules) ? combine_files(call, &rules) : STATUS_BAD_INPUT;
  chosen_rules_free(call, &rules);
  return status;
}

const Command combine_command = {
    .name = "combine",
    .operands = "FILE...",
    .summary = "verify, apply combine rules, verify again and print",
    .example = "mirlab combine in.mir --rules my.rules -o out.mir",
    .options =
        (const Option[]){
            OPTION_PASS,
            OPTION_RULES,
            OPTION_ONLY,
            OPTION_DISABLE,
            OPTION_ANSWERS,
            {"--check", NULL, "check each rewrite, and name a rule that breaks the function"},
            {"--stats", NULL, "count the firings of each rule, on standard error"},
            OPTION_OUTPUT,
            OPTION_TRIPLE,
            OPTION_TARGET_FILE,
            OPTION_MEANINGS,
            OPTION_JOBS,
            {0}},
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .output = OUTPUT_MIR_IN_PLACE,
    .only_runs_rules = true,
    .run = run,
};
