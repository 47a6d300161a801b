#include "combiner/combine.h"
#include "cli/input.h"
#include "cli/rule_options.h"

typedef struct Job {
  const ChosenRules *rules;
  Arena *scratch; // one for each worker
} Job;

static Status combine_one(void *context, Function *function, unsigned worker, StepReport *report) {
  const Job *job = context;
  CombineOptions options = {.observer = job->rules->observer};
  return combine_and_verify(job->rules->pass, function, &options, &job->scratch[worker],
                            &report->diags);
}

static Status combine_file(Invocation *call, const ChosenRules *rules) {
  unsigned jobs;
  if (!option_jobs(call, &jobs))
    return STATUS_BAD_INPUT;
  Job job = {rules, arena_array(&call->arena, Arena, jobs)};
  Rewrite rewrite = {.print = &(PrintOptions){0}, .step = combine_one, .context = &job};
  Status status = input_rewrite(call, call->operands.items[0], rewrite);
  for (unsigned i = 0; i < jobs; i++)
    arena_free(&job.scratch[i]);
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
