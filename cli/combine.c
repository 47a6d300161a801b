#include "cli/input.h"
#include "cli/rule_options.h"
#include "combiner/check.h"

typedef struct Job {
  const ChosenRules *rules;
  _Atomic uint32_t proved, tested, unchecked; // rewrites, with --check
} Job;

static Status combine_one(void *context, Function *function, Arena *scratch, StepReport *report) {
  const Job *job = context;
  CombineOptions options = {.observer = job->rules->observer};
  return combine_and_verify(job->rules->pass, function, &options, scratch, &report->diags);
}

static Status check_one(void *context, Function *function, Arena *scratch, StepReport *report) {
  Job *job = context;
  chosen_rules_rehearse(job->rules, function, scratch);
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

static Status combine_file(Invocation *call, const ChosenRules *rules) {
  Job job = {.rules = rules};
  bool checks = option_given(call, "--check");
  Rewrite rewrite = {.print = &(PrintOptions){0},
                     .step = checks ? check_one : combine_one,
                     .context = &job,
                     .keep_going = checks};
  Status status = input_rewrite(call, call->operands.items[0], rewrite);
  if (job.tested || job.unchecked)
    call_warn_without_solver(call);
  if (checks && status == STATUS_OK)
    fprintf(call->console->err, "no wrong rewrite: %u proved, %u only tested, %u not checked\n",
            job.proved, job.tested, job.unchecked);
  return status;
}

static Status run(Invocation *call) {
  ChosenRules rules;
  Status status = chosen_rules_load(call, &rules) ? combine_file(call, &rules) : STATUS_BAD_INPUT;
  chosen_rules_free(call, &rules);
  return status;
}

const Command combine_command = {
    .name = "combine",
    .operands = "FILE",
    .summary = "verify, apply combine rules, verify again and print",
    .example = "mirlab combine in.mir --rules my.rules -o out.mir",
    .options = (const Option[]){OPTION_PASS,
                                OPTION_RULES,
                                OPTION_ONLY,
                                OPTION_DISABLE,
                                OPTION_ANSWERS,
                                {"--check", NULL,
                                 "check each rewrite, and name a rule that breaks the function"},
                                OPTION_OUTPUT,
                                OPTION_TRIPLE,
                                OPTION_TARGET_FILE,
                                OPTION_JOBS,
                                {0}},
    .min_operands = 1,
    .max_operands = 1,
    .only_runs_rules = true,
    .run = run,
};
