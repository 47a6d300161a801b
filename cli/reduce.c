#include "fuzz/reduce/reduce.h"
#include "base/file.h"
#include "base/process.h"
#include "base/scratch.h"
#include "cli/input.h"
#include "fuzz/judge.h"
#include "verifier/verifier.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 30, MOST_SECONDS = 24 * 60 * 60 };

typedef struct Job {
  Invocation *call;
  const char *output, *script;
  Judge judge;       // its file and seconds serve the script too
  Fault wanted;      // with --against
  Str why_not;       // what the test did on its latest refusal
  uint32_t calls;    // so far
  bool has_failed;   // for a reason that is in the diagnostics
  bool shows_status; // on a terminal
} Job;

static Interest stop_with_error(Job *job, const char *what, const char *path, int error) {
  job->has_failed =
      !diag_error(&job->call->diags, NOWHERE, "cannot %s %s: %s", what, path, strerror(error));
  return INTEREST_STOP;
}

static Interest ask_script(void *context, const Attempt *candidate) {
  Job *job = context;
  int error = file_replace(job->judge.file, candidate->text);
  if (error)
    return stop_with_error(job, "write", job->judge.file, error);
  const char *argv[] = {job->script, job->judge.file, NULL};
  ProcessResult result = process_run(&(Process){argv, .seconds = job->judge.seconds});
  process_result_free(&result);
  if (result.ending == PROCESS_NOT_STARTED)
    return stop_with_error(job, "run", job->script, result.code);
  if (result.ending == PROCESS_INTERRUPTED)
    return INTEREST_STOP;
  if (!job->calls++)
    job->why_not =
        result.ending == PROCESS_TIMED_OUT
            ? str_format(&job->call->arena, "the test ran past its --timeout of %u s",
                         job->judge.seconds)
            : str_format(&job->call->arena, "the test %s %d",
                         result.ending == PROCESS_EXITED ? "exits with status" : "dies of signal",
                         result.code);
  return result.ending == PROCESS_EXITED && !result.code ? INTEREST_YES : INTEREST_NO;
}

static Judgement judge_candidate(const Job *job, const Attempt *candidate, Arena *arena) {
  VEC(Function *) valid = {0};
  for (uint32_t i = 0; candidate->module && i < candidate->module->functions.count; i++)
    if (verify_function(candidate->module->functions.items[i], arena, NULL))
      vec_push(arena, &valid, candidate->module->functions.items[i]);
  return judge_run(&job->judge, candidate->text, valid.items, valid.count, arena);
}

// The first fault of the input is the one to keep. The solver is used if it takes that to find one.
static Judgement judge_input(Job *job, const Attempt *candidate, Arena *arena) {
  Judgement judgement = judge_candidate(job, candidate, arena);
  if (judgement.ending == JUDGE_COMPLETE && !judgement.faults.count) {
    job->judge.scrutiny.always_solves = true;
    judgement = judge_candidate(job, candidate, arena);
  }
  job->why_not = STR("the command succeeds, and no fault was found in its output");
  if (judgement.faults.count) {
    job->wanted = judgement.faults.items[0];
    job->wanted.signature = str_copy(&job->call->arena, job->wanted.signature);
    if (job->wanted.kind != FAULT_WRONG_CODE)
      job->judge.scrutiny = (Scrutiny){0};
    if (!option_given(job->call, "--json"))
      fprintf(job->call->console->err, "keeping %s: %s\n", fault_kind_name(job->wanted.kind),
              job->wanted.signature.data);
  }
  return judgement;
}

static Interest ask_judge(void *context, const Attempt *candidate) {
  Job *job = context;
  Arena arena = {0};
  Judgement judgement =
      job->calls++ ? judge_candidate(job, candidate, &arena) : judge_input(job, candidate, &arena);
  Interest interest = judgement_find(&judgement, &job->wanted) ? INTEREST_YES : INTEREST_NO;
  if (judgement.ending == JUDGE_CANNOT_RUN)
    job->has_failed = !diag_error(&job->call->diags, NOWHERE, "%s", judgement.output.data);
  if (judgement.ending == JUDGE_CANNOT_RUN || judgement.ending == JUDGE_INTERRUPTED)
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
    json_end_object(&json);
  } else {
    buf_format(&out, "%s: %u -> %u blocks, %u -> %u instructions, %u -> %u lines, in %u calls",
               ending == REDUCE_DONE ? "reduced" : "stopped early", before.blocks, after.blocks,
               before.instructions, after.instructions, before.lines, after.lines,
               reduction->calls);
  }
  buf_char(&out, '\n');
  const Console *console = job->call->console;
  buf_flush(&out, is_json && !is_to_console(job) ? console->out : console->err);
}

static bool is_same_file(const char *a, const char *b) {
  struct stat first, second;
  return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

static Status read_job(Invocation *call, Job *job) {
  uint64_t seconds = DEFAULT_SECONDS;
  *job = (Job){call, option_text(call, "-o", "-"), option_text(call, "--test", NULL),
               .judge = {option_text(call, "--against", NULL), .scrutiny = SCRUTINY_THOROUGH},
               .shows_status = isatty(fileno(call->console->err))};
  if (!input_options(call, &job->judge.read) ||
      !option_number(call, "--timeout", 0, MOST_SECONDS, &seconds))
    return STATUS_BAD_INPUT;
  job->judge.seconds = (uint32_t)seconds;
  if (!job->script == !job->judge.command)
    return call_fail(call, "give either --test SCRIPT or --against 'CMD'");
  if (is_same_file(call->operands.items[0], job->output))
    return call_fail(call, "-o names the input, which is never changed");
  if (job->judge.command)
    judge_read_options(job->judge.command, &job->judge.read);
  else if (!strchr(job->script, '/') && !access(job->script, F_OK))
    job->script = str_format(&call->arena, "./%s", job->script).data;
  return STATUS_OK;
}

static Status reduce_source(Job *job, const Source *source) {
  Invocation *call = job->call;
  Reduction reduction = {job->script ? ask_script : ask_judge, save, job, .read = job->judge.read};
  ReduceEnding ending = reduce(&reduction, source->text);
  if (job->shows_status)
    fputs(ERASE_LINE, call->console->err);
  Status status = job->has_failed ? STATUS_BAD_INPUT : STATUS_OK;
  if (ending == REDUCE_NOT_INTERESTING) {
    status =
        call_fail(call, "%s is not interesting to begin with: %s", source->name, job->why_not.data);
  } else if (!job->has_failed && reduction.text.size) {
    if (is_to_console(job))
      buf_flush(&reduction.text, call->console->out);
    report(job, &reduction, ending);
  }
  buf_free(&reduction.text);
  return status;
}

static Status run(Invocation *call) {
  Job job;
  Source source;
  if (read_job(call, &job) != STATUS_OK ||
      !call_load_source(call, call->operands.items[0], &source))
    return STATUS_BAD_INPUT;
  interrupts_hold();
  const char *folder = scratch_create(&call->arena);
  Status status;
  if (folder) {
    job.judge.file = str_format(&call->arena, "%s/candidate.mir", folder).data;
    status = reduce_source(&job, &source);
    scratch_remove(folder);
  } else {
    status = call_fail(call, "cannot make a temporary folder: %s", strerror(errno));
  }
  source_free(&source);
  fflush(call->console->out);
  interrupts_release();
  return status;
}

static const Option OPTIONS[] = {
    {"-o", "FILE", "keep the best result so far in FILE, instead of printing the last"},
    {"--test", "SCRIPT", "a file is interesting while `SCRIPT FILE` exits with 0"},
    {"--against", "CMD", "a file is interesting while `CMD FILE -o -` fails in the same way"},
    {"--timeout", "N", "give up on one test after N seconds (default: 30; 0 for never)"},
    OPTION_TRIPLE,
    OPTION_TARGET_FILE,
    OPTION_JSON,
    {0},
};

const Command reduce_command = {
    .name = "reduce",
    .operands = "FILE",
    .summary = "shrink a file while it still shows a fault",
    .example = "mirlab reduce big.mir -o small.mir --against 'llc -run-pass=legalizer'",
    .options = OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
