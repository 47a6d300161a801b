#include "base/process.h"
#include "base/system.h"
#include "cli/host.h"
#include "cli/rule_options.h"
#include "harness/external.h"
#include "harness/report.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 60, MOST_SECONDS = 24 * 60 * 60 };

static int serve(void *host, const Console *console, int argc, char **argv) {
  return command_main(console, host, argc, argv);
}

// Tests run in other folders and with stubs on their PATH, so only an absolute path will do.
static bool read_tools(Invocation *call, Tools *tools) {
  const char *mode = option_text(call, "--check", "");
  *tools = (Tools){
      .serve = serve,
      .program = system_own_program(&call->arena),
      .taps = arena_new(&call->arena, Taps),
      .check = option_given(call, "--check"),
      .strict = !strcmp(mode, "strict"),
  };
  if (*mode && !tools->strict)
    return diag_error(&call->diags, NOWHERE, "--check takes no value but 'strict', not '%s'", mode);
  if (!tools->program)
    return diag_error(&call->diags, NOWHERE, "cannot find this program: %s", strerror(errno));
  Arguments rule_files = option_all(call, "--rules");
  vec_each (path, &rule_files) {
    const char *absolute = realpath(*path, arena_alloc(&call->arena, PATH_MAX));
    if (!absolute)
      return diag_error(&call->diags, NOWHERE, "--rules needs a file here, not '%s'", *path);
    vec_push(&call->arena, &tools->rule_files, absolute);
  }
  const char *llc = option_text(call, "--llc", NULL);
  tools->llc = llc ? process_find_program(&call->arena, llc) : NULL;
  return !llc || tools->llc || diag_error(&call->diags, NOWHERE, "there is no program '%s'", llc);
}

static bool read_suite(Invocation *call, Suite *suite) {
  uint64_t seconds = DEFAULT_SECONDS;
  if (!option_jobs(call, &suite->jobs) ||
      !option_number(call, "--timeout", 0, MOST_SECONDS, &seconds) ||
      !suite_add_features(suite, &call->arena, &call->diags))
    return false;
  suite->seconds = (double)seconds;
  suite->update = option_given(call, "--update");
  suite->explains_failures = !suite->update;
  suite->keep_folder = option_text(call, "--keep", NULL);
  Arguments features = option_all(call, "--feature");
  vec_append(&call->arena, &suite->features, &features);
  vec_each (path, &call->operands) {
    if (!suite_add(suite, &call->arena, *path, &call->diags))
      return false;
  }
  const char *filter = option_text(call, "--filter", NULL);
  if (filter && !suite_filter(suite, filter, &call->diags))
    return false;
  return suite->tests.count ||
         diag_error(&call->diags, NOWHERE, "no tests were found%s",
                    suite->ir_tests.count ? "; a .ll test is run only if you name it" : "");
}

static Str repeat_command(Invocation *call) {
  Buf command = {0};
  buf_text(&command, "mirlab test");
  vec_each (given, &call->given) {
    if (!str_is_among(str_from(given->option->name),
                      "--llc --check --feature --timeout --update --rules"))
      continue;
    buf_format(&command, " %s", given->option->name);
    if (!option_needs_value(given->option) && !*given->value)
      continue;
    buf_char(&command, option_needs_value(given->option) ? ' ' : '=');
    buf_shell_word(&command, str_from(given->value));
  }
  return buf_finish(&command, &call->arena);
}

// Findings go to the diagnostics, which say where each rule and guard is written.
static bool report_coverage(Invocation *call, Coverage *coverage) {
  Rules unfired = {0};
  if (option_given(call, "--coverage"))
    unfired = coverage_unfired_rules(coverage, &call->arena);
  vec_each (rule, &unfired)
    diag_error(&call->diags,
               location_of((*rule)->source,
                           ((*rule)->parts == ALL_PARTS ? (*rule)->name : (*rule)->text).data),
               "no test fires %.*s", STR_ARG((*rule)->name));
  Guards idle = {0};
  if (option_given(call, "--mutate") &&
      !coverage_find_idle_guards(coverage, &call->arena, &idle, &call->diags))
    return false;
  vec_each (guard, &idle)
    diag_error(&call->diags, location_of(guard->rule->source, guard->text.data),
               "no test fails if %.*s loses '%.*s'", STR_ARG(guard->rule->name),
               STR_ARG(guard->is_one_use ? STR("one_use") : guard->text));
  return true;
}

static Status report(Invocation *call, const Suite *suite) {
  bool has_gaps = call->diags.error_count;
  if (suite->tools.check)
    call_warn_without_solver(call);
  call_flush_diags(call);
  Buf text = {0};
  if (option_given(call, "--json"))
    report_json(suite, &text);
  else
    report_summary(suite->listener, suite, &text);
  buf_flush(&text, call->console->out);
  const char *junit = option_text(call, "--junit", NULL);
  if (junit) {
    report_junit(suite, &text);
    if (call_write_to(call, junit, (Str[]){buf_finish(&text, &call->arena)}, 1) != STATUS_OK)
      return STATUS_BAD_INPUT;
  }
  TestTally tally = report_tally(suite);
  return tally.failed || has_gaps ? STATUS_FINDING : tally.passed ? STATUS_OK : STATUS_UNDECIDED;
}

static Status run_suite(Invocation *call, Suite *suite, Host *host) {
  bool wants_coverage = option_given(call, "--coverage") || option_given(call, "--mutate");
  if (suite->tools.llc && (wants_coverage || option_given(call, "--rules")))
    return call_fail(call, "--rules, --coverage and --mutate need our own llc, not --llc");
  if (wants_coverage && suite->update)
    return call_fail(call, "run --update first, and then --coverage or --mutate");
  Coverage coverage = {0};
  host->coverage = wants_coverage ? &coverage : NULL;
  bool has_run = (!wants_coverage || coverage_begin(&coverage, suite, host->rules, &call->diags)) &&
                 suite_run(suite, &call->arena, &call->diags) && report_coverage(call, &coverage);
  coverage_end(&coverage);
  host->coverage = NULL;
  return has_run ? report(call, suite) : STATUS_BAD_INPUT;
}

static Status run_with(Invocation *call, Host *host) {
  const Console *console = call->console;
  Reporter reporter = {
      .out = option_given(call, "--json") ? NULL : console->out,
      .terminal = isatty(fileno(console->err)) ? console->err : NULL,
      .verbose = option_given(call, "-v"),
      .repeat = repeat_command(call),
  };
  Suite suite = {.listen = report_test, .listener = &reporter};
  if (!read_tools(call, &suite.tools))
    return STATUS_BAD_INPUT;
  suite.tools.context = host;
  host->tools = &suite.tools;
  const char *stub_folder = option_text(call, "--stub", NULL);
  if (stub_folder)
    return (Status)external_serve_stub(
        &suite.tools, stub_folder, (Words){call->operands.items, call->operands.count, 0}, console);
  return read_suite(call, &suite) ? run_suite(call, &suite, host) : STATUS_BAD_INPUT;
}

static Status run(Invocation *call) {
  ChosenRules rules;
  Host host = {.rules = &rules.set, .arena = &call->arena};
  Status status = chosen_rules_read(call, option_all(call, "--rules"), &rules)
                      ? run_with(call, &host)
                      : STATUS_BAD_INPUT;
  vec_each (pass, &host.passes)
    pass_free(*pass);
  chosen_rules_free(call, &rules);
  return status;
}

const Command test_command = {
    .name = "test",
    .operands = "PATH...",
    .summary = "run the RUN lines of test files, or of the .mir and .test files in folders",
    .example = "mirlab test llvm/test/CodeGen/AArch64/GlobalISel --filter combine",
    .options =
        (const Option[]){
            {"--filter", "REGEX", "run only the tests whose path matches"},
            {"--update", NULL, "rewrite the CHECK lines from llc's output"},
            {"--check", "[=strict]",
             "fail where llc's output does not refine its input; if strict, or may not"},
            {"--rules", "FILE", "add the rules of FILE to every combiner pass; may be repeated"},
            {"--coverage", NULL, "list the rules that no test fires"},
            {"--mutate", NULL, "list the guards that can be removed with no test failing"},
            {"--llc", "PROGRAM", "run this llc instead of ours"},
            {"--feature", "NAME", "make NAME true in REQUIRES, UNSUPPORTED, XFAIL and %if"},
            {"--timeout", "SECONDS", "the time limit of one test (default: 60; 0 for none)"},
            {"--jobs", "N", "run N tests at a time (default: all cores)"},
            {"--keep", "FOLDER", "leave each test's temporary files under FOLDER"},
            {"--junit", "FILE", "also write the results as JUnit XML"},
            OPTION_JSON,
            {"-v", NULL, "list the tests that pass or are skipped too"},
            {"--stub", "FOLDER", NULL}, // serves a command that a test's shell has started
            {0},
        },
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .only_runs_rules = true,
    .run = run,
};
