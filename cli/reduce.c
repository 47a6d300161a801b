#include "reduce/reduce.h"
#include "base/file.h"
#include "base/process.h"
#include "base/scratch.h"
#include "cli/input.h"
#include "fuzz/campaign/finding.h"
#include "fuzz/culprit.h"
#include "llc/run_line.h"
#include "mirparse/choose_target.h"
#include "mirparse/other_language.h"
#include "reduce/text.h"
#include "verifier/verifier.h"

#include <errno.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 30, MOST_SECONDS = 24 * 60 * 60, QUOTED_LINES = 5 };
enum { SOLVER_MILLISECONDS_IN_ALL = 10000 }; // for the functions of the input

typedef struct Job {
  Invocation *call;
  const char *output, *script;
  Arguments argv;    // of the script
  Judge judge;       // its file and seconds serve the script too
  Fault wanted;      // with --against
  Finding finding;   // and what the result is written as
  Str why_not;       // what the test did with the input
  uint32_t calls;    // so far
  bool has_failed;   // for a reason that is in the diagnostics
  bool shows_status; // on a terminal
} Job;

static Interest stop_with_error(Job *job, const char *what, const char *path, int error) {
  job->has_failed =
      !diag_error(&job->call->diags, NOWHERE, "cannot %s %s: %s", what, path, strerror(error));
  return INTEREST_STOP;
}

// The start of what a program wrote, to follow a message.
static Str quoted(Arena *arena, Str output) {
  Buf text = {0};
  output = str_trim(output);
  for (int count = 0; output.size && count < QUOTED_LINES; count++) {
    Str line = str_cut(&output, '\n');
    buf_format(&text, "\n  %.*s", STR_ARG(str_take(line, 200)));
  }
  return buf_finish(&text, arena);
}

static Str describe_ending(const Job *job, ProcessResult *result) {
  Arena *arena = &job->call->arena;
  if (result->ending == PROCESS_TIMED_OUT)
    return str_format(arena, "the test ran past its --timeout of %u s", job->judge.llc.seconds);
  return str_format(arena, "the test %s %d%s",
                    result->ending == PROCESS_EXITED ? "exits with status" : "dies of signal",
                    result->code, quoted(arena, buf_view(&result->out)).data);
}

static Interest ask_script(void *context, const Attempt *candidate) {
  Job *job = context;
  int error = file_replace(job->judge.llc.file, candidate->text);
  if (error)
    return stop_with_error(job, "write", job->judge.llc.file, error);
  ProcessResult result = process_run(
      &(Process){job->argv.items, .seconds = job->judge.llc.seconds, .merge_errors = true});
  if (!job->calls++)
    job->why_not = describe_ending(job, &result);
  process_result_free(&result);
  if (result.ending == PROCESS_NOT_STARTED)
    return stop_with_error(job, "run", job->script, result.code);
  if (result.ending == PROCESS_INTERRUPTED)
    return INTEREST_STOP;
  return result.ending == PROCESS_EXITED && !result.code ? INTEREST_YES : INTEREST_NO;
}

// Once a miscompile has been found in one function, the others are not looked at.
static Judgement judge_candidate(const Job *job, const Attempt *candidate, Arena *arena) {
  Functions valid = {0};
  for (uint32_t i = 0; candidate->module && i < candidate->module->functions.count; i++) {
    Function *function = candidate->module->functions.items[i];
    if ((job->wanted.kind != FAULT_WRONG_CODE || str_equal(function->name, job->wanted.function)) &&
        verify_function(function, arena, NULL))
      vec_push(arena, &valid, function);
  }
  return judge_run(&job->judge, candidate->text, valid.items, valid.count, arena);
}

// A mistyped option is not a failure to preserve: it happens with every file.
static bool refuses_anything(Job *job, const Fault *fault, Arena *arena) {
  if (fault->kind != FAULT_REFUSED)
    return false;
  Judgement judgement = judge_run(&job->judge, STR(""), NULL, 0, arena);
  return judgement_find(&judgement, fault);
}

static void keep_fault(Job *job, const Fault *fault) {
  job->wanted = (Fault){fault->kind, str_copy(&job->call->arena, fault->function),
                        str_copy(&job->call->arena, fault->signature), STR("")};
  job->judge.wants_one_fault = false;
  if (fault->kind != FAULT_WRONG_CODE)
    job->judge.scrutiny = (Scrutiny){0};
  if (!option_given(job->call, "--json"))
    fprintf(job->call->console->err, "keeping %s: %s\n", fault_kind_name(fault->kind),
            job->wanted.signature.data);
}

// The input's first failure is the one to preserve. The solver is used if tests find none.
static Judgement judge_input(Job *job, const Attempt *candidate, Arena *arena) {
  Effort *effort = &job->judge.scrutiny.effort;
  uint32_t usual = effort->milliseconds,
           count = candidate->module ? candidate->module->functions.count : 0;
  effort->milliseconds = MIN(usual, 1 + SOLVER_MILLISECONDS_IN_ALL / MAX(count, 1));
  job->judge.wants_one_fault = true;
  Judgement judgement = judge_candidate(job, candidate, arena);
  if (judgement.ending == LLC_COMPLETE && !judgement.faults.count) {
    job->judge.scrutiny.always_solves = true;
    judgement = judge_candidate(job, candidate, arena);
  }
  effort->milliseconds = usual;
  job->why_not = STR(
      "the command succeeds, and no fault was found in its output; `mirlab equiv` looks harder");
  if (judgement.faults.count && refuses_anything(job, judgement.faults.items, arena)) {
    job->why_not =
        str_format(&job->call->arena, "the command fails in the same way on an empty file%s",
                   quoted(arena, judgement.faults.items[0].detail).data);
    judgement.faults.count = 0;
  }
  if (judgement.faults.count)
    keep_fault(job, judgement.faults.items);
  return judgement;
}

static Interest ask_judge(void *context, const Attempt *candidate) {
  Job *job = context;
  Arena arena = {0};
  Judgement judgement =
      job->calls++ ? judge_candidate(job, candidate, &arena) : judge_input(job, candidate, &arena);
  Interest interest = judgement_find(&judgement, &job->wanted) ? INTEREST_YES : INTEREST_NO;
  if (judgement.ending == LLC_CANNOT_RUN)
    job->has_failed = !diag_error(&job->call->diags, NOWHERE, "%s", judgement.output.data);
  if (judgement.ending == LLC_CANNOT_RUN || judgement.ending == LLC_INTERRUPTED)
    interest = INTEREST_STOP;
  arena_free(&arena);
  return interest;
}

static bool is_to_console(const Job *job) { return !strcmp(job->output, "-"); }

static bool save(void *context, Str text, ReduceSize size) {
  Job *job = context;
  if (job->shows_status)
    fprintf(job->call->console->err, ERASE_LINE "%u calls: %u instructions, %u lines", job->calls,
            size.instructions, size.lines);
  int error = is_to_console(job) ? 0 : file_replace(job->output, text);
  if (error)
    stop_with_error(job, "write", job->output, error);
  return !error;
}

// ---- With --against, the result is a test ----

// The input's RUN lines go, as their CHECK lines have.
static Str without_run_lines(Str text) {
  while (str_starts_with(text, "#") && str_contains(str_before(text, "\n"), "RUN:"))
    str_cut(&text, '\n');
  return text;
}

static const char *output_folder(const Job *job) {
  return str_format(&job->call->arena, "%.*s.",
                    STR_ARG(str_between(job->output, basename(job->output))))
      .data;
}

static Str run_line_of(const Job *job) {
  Arena *arena = &job->call->arena;
  Buf line = {0};
  run_line_add_command(&line, job->judge.llc.command, output_folder(job));
  buf_text(&line, " %s -o %t");
  return buf_finish(&line, arena);
}

static void describe_finding(Job *job, Str text, Module *module, const char *origin) {
  Arena *arena = &job->call->arena;
  Finding *finding = &job->finding;
  Judgement judgement = judge_candidate(job, &(Attempt){text, module}, arena);
  const Fault *fault = judgement_find(&judgement, &job->wanted);
  *finding = (Finding){
      .fault = fault ? *fault : job->wanted,
      .run_line = run_line_of(job),
      .pass = flag_value(command_line_of_text(str_from(job->judge.llc.command)), "run-pass"),
      .rule = STR("unknown"),
      .origin = str_from(origin),
      .is_reduced = true,
      .output = judgement.output,
      .function = without_run_lines(text)};
  if (!finding->pass.size || job->wanted.kind == FAULT_REFUSED)
    return;
  Culprit culprit = culprit_find(&job->judge, text, &finding->fault, arena);
  if (interrupts_pending())
    return;
  finding->cause = culprit.name;
  finding->rule = culprit.rule;
  finding->needs = culprit.needs;
}

// Where the command does not name the target, mirlab must still know it.
static void add_target(Job *job, const Module *module, Buf *out) {
  CommandLine line = command_line_of_text(str_from(job->judge.llc.command));
  job->finding.checker_options = input_target_options(job->call, output_folder(job));
  if (module && !flag_value(line, "mtriple").size)
    print_target_note(out, module);
}

static void turn_into_test(Job *job, Buf *text, const char *origin) {
  ReadText read;
  Str reduced = buf_finish(text, &job->call->arena);
  Module *module = read_text(&read, reduced, &job->judge.read, NULL) ? &read.module : NULL;
  describe_finding(job, reduced, module, origin);
  add_target(job, module, text);
  if (job->wanted.kind == FAULT_REFUSED)
    buf_format(text, "# RUN: %s\n%.*s", job->finding.run_line.data, STR_ARG(job->finding.function));
  else
    finding_print(text, &job->finding);
  read_text_free(&read);
}

// ---- The whole ----

static void write_size(Json *json, const char *key, ReduceSize size) {
  json_begin_object(json_key(json, key));
  json_number(json_key(json, "functions"), size.functions);
  json_number(json_key(json, "blocks"), size.blocks);
  json_number(json_key(json, "instructions"), size.instructions);
  json_number(json_key(json, "lines"), size.lines);
  json_end_object(json);
}

static void report(const Job *job, const Reduction *reduction, ReduceEnding ending) {
  Buf out = {0};
  bool is_json = option_given(job->call, "--json");
  ReduceSize before = reduction->before, after = reduction->after;
  if (is_json) {
    Json json = {.out = &out};
    json_begin_object(&json);
    json_bool(json_key(&json, "complete"), ending == REDUCE_DONE);
    json_number(json_key(&json, "calls"), reduction->calls);
    write_size(&json, "before", before);
    write_size(&json, "after", after);
    if (job->finding.cause.size) {
      json_str(json_key(&json, "cause"), job->finding.cause);
      json_str(json_key(&json, "rule"), job->finding.rule);
    }
    json_end_object(&json);
  } else {
    bool has_rule = !str_is(job->finding.rule, "unknown");
    if (job->finding.cause.size)
      buf_format(&out, "%s: %.*s\n", has_rule ? "rule" : "cause",
                 STR_ARG(has_rule ? job->finding.rule : job->finding.cause));
    buf_format(&out, "%s: %u -> %u blocks, %u -> %u instructions, %u -> %u lines, in %u calls",
               ending == REDUCE_DONE ? "reduced" : "stopped early", before.blocks, after.blocks,
               before.instructions, after.instructions, before.lines, after.lines,
               reduction->calls);
  }
  buf_char(&out, '\n');
  const Console *console = job->call->console;
  buf_flush(&out, is_json && !is_to_console(job) ? console->out : console->err);
}

static Status read_job(Invocation *call, Job *job) {
  uint64_t seconds = DEFAULT_SECONDS;
  *job = (Job){
      call, option_text(call, "-o", "-"), option_text(call, "--test", NULL),
      .judge = {{.command = option_text(call, "--against", NULL)}, .scrutiny = SCRUTINY_THOROUGH},
      .shows_status = isatty(fileno(call->console->err))};
  if (!input_options(call, &job->judge.read) ||
      !option_number(call, "--timeout", 0, MOST_SECONDS, &seconds))
    return STATUS_BAD_INPUT;
  job->judge.llc.seconds = (uint32_t)seconds;
  if (!job->script == !job->judge.llc.command)
    return call_fail(call, "give either --test SCRIPT or --against 'CMD'");
  if (!job->script && option_given(call, "--test-arg"))
    return call_fail(call, "--test-arg goes with --test");
  if (job->judge.llc.command)
    read_target_flags(&call->arena, command_line_of_text(str_from(job->judge.llc.command)),
                      &job->judge.read);
  else if (!strchr(job->script, '/') && !access(job->script, F_OK))
    job->script = str_format(&call->arena, "./%s", job->script).data;
  return STATUS_OK;
}

static void write_script_arguments(Job *job) {
  Arena *arena = &job->call->arena;
  Arguments given = option_all(job->call, "--test-arg");
  vec_push(arena, &job->argv, job->script);
  vec_append(arena, &job->argv, &given);
  vec_push(arena, &job->argv, job->judge.llc.file);
  vec_push(arena, &job->argv, NULL);
}

static Status reduce_source(Job *job, const Source *source) {
  Invocation *call = job->call;
  Reduction reduction = {job->script ? ask_script : ask_judge, save, job, .read = job->judge.read};
  ReduceEnding ending = reduce(&reduction, source->text);
  if (ending == REDUCE_DONE && !job->script) {
    turn_into_test(job, &reduction.text, source->name);
    save(job, buf_view(&reduction.text), reduction.after);
  }
  if (job->shows_status)
    fputs(ERASE_LINE, call->console->err);
  Status status = job->has_failed ? STATUS_BAD_INPUT : STATUS_OK;
  if (ending == REDUCE_NOT_INTERESTING) {
    status =
        call_fail(call, "%s is not interesting to begin with: %s", source->name, job->why_not.data);
  } else if (!job->has_failed && (reduction.text.size || ending == REDUCE_DONE)) {
    if (is_to_console(job))
      buf_flush(&reduction.text, call->console->out);
    report(job, &reduction, ending);
  }
  buf_free(&reduction.text);
  return status;
}

static Status reduce_in_scratch(Job *job, const Source *source) {
  Invocation *call = job->call;
  const char *folder = call_scratch(call);
  if (!folder)
    return STATUS_BAD_INPUT;
  job->judge.llc.file = str_format(&call->arena, "%s/candidate.mir", folder).data;
  write_script_arguments(job);
  Status status = reduce_source(job, source);
  scratch_remove(folder);
  return status;
}

static Status run(Invocation *call) {
  Job job;
  Source source;
  if (read_job(call, &job) != STATUS_OK ||
      !call_load_source(call, call->operands.items[0], &source))
    return STATUS_BAD_INPUT;
  interrupts_hold();
  Status status = refuse_other_language(&source, &call->diags) ? STATUS_BAD_INPUT
                                                               : reduce_in_scratch(&job, &source);
  call_flush_diags(call);
  source_free(&source);
  fflush(call->console->out);
  interrupts_release();
  return status;
}

static const Option OPTIONS[] = {
    {"-o", "FILE", "keep the best result so far in FILE, instead of printing the last"},
    {"--test", "SCRIPT", "a file is interesting while `SCRIPT FILE` exits with 0"},
    {"--test-arg", "WORD", "give the script WORD before the file; may be repeated"},
    {"--against", "CMD", "a file is interesting while `CMD FILE -o -` fails in the same way"},
    {"--timeout", "N", "give up on one test after N seconds (default: 30; 0 for never)"},
    OPTION_TRIPLE,
    OPTION_TARGET_FILE,
    OPTION_MEANINGS,
    OPTION_JSON,
    {0},
};

const Command reduce_command = {
    .name = "reduce",
    .operands = "FILE",
    .summary = "shrink a file while it still shows a bug",
    .example = "mirlab reduce big.mir -o small.mir --against 'llc -run-pass=legalizer'",
    .options = OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .output = OUTPUT_MIR,
    .run = run,
};
