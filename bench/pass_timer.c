// pass_timer FILE: prints the CPU seconds taken to load the built-in rules, and those taken by the
// default pass alone on each function of the file, including the building of its decision trees.
#include "base/clock.h"
#include "base/system.h"
#include "combiner/combine.h"
#include "mirparse/rewrite.h"

typedef struct Stopwatch {
  const Pass *pass;
  double seconds;
} Stopwatch;

static Status time_pass(void *context, Function *function, Arena *scratch, StepReport *report) {
  (void)scratch;
  Stopwatch *watch = context;
  double start = clock_cpu_seconds();
  bool succeeded = combine_function(watch->pass, function, NULL, &report->diags);
  watch->seconds += clock_cpu_seconds() - start;
  return succeeded ? STATUS_OK : STATUS_BAD_INPUT;
}

int main(int argc, char **argv) {
  heap_prepare();
  Source source;
  if (argc != 2 || source_load(&source, argv[1], stdin) != 0)
    return STATUS_BAD_INPUT;
  RuleSet set = {0};
  Diags diags = {0};
  double start = clock_cpu_seconds();
  rules_add_built_in(&set);
  Stopwatch watch = {.pass = pass_new(&set, STR(DEFAULT_PASS), NULL, &diags)};
  double loading = clock_cpu_seconds() - start;
  ReadOptions options = {.jobs = 1};
  Rewrite rewrite = {.read = &options, .step = time_pass, .context = &watch};
  Status status = mir_rewrite(&rewrite, &source);
  printf("%f %f\n", loading, watch.seconds);
  return (int)status;
}
