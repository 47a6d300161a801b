#include "mirparse/rewrite.h"

#include "base/parallel.h"
#include "mirparse/choose_target.h"
#include "mirparse/reading.h"

// What became of one function.
typedef struct Outcome {
  Status status;
  StepReport report;
  unsigned worker;
  size_t start, end; // of its text, in its worker's
} Outcome;

typedef struct Job {
  Rewrite *rewrite;
  Reading reading;
  VEC(Outcome) outcomes;
} Job;

static void rewrite_function(void *context, size_t index, unsigned worker) {
  Job *job = context;
  const Rewrite *rewrite = job->rewrite;
  Function *function = reading_parse(&job->reading, index, worker);
  if (!function)
    return;
  Outcome *outcome = &job->outcomes.items[index];
  if (rewrite->step) {
    Arena *scratch = &job->reading.workers[worker].scratch;
    outcome->status = rewrite->step(rewrite->context, function, scratch, &outcome->report);
    arena_clear(scratch);
  }
  if (rewrite->print && outcome->status == STATUS_OK) {
    // A copy, because the workers' buffers share a cache line.
    Buf text = rewrite->texts.items[worker];
    outcome->worker = worker;
    outcome->start = text.size;
    mir_print_function(&text, function, rewrite->print);
    outcome->end = text.size;
    rewrite->texts.items[worker] = text;
  }
  function_free(function);
}

static void report_free(StepReport *report) {
  diags_free(&report->diags);
  buf_free(&report->log);
}

static Status take_report(Job *job, uint32_t index) {
  Outcome *outcome = &job->outcomes.items[index];
  StepReport *all = &job->rewrite->report;
  diags_move(&all->diags, &outcome->report.diags);
  buf_str(&all->log, (Str){outcome->report.log.data, outcome->report.log.size});
  return outcome->status;
}

// The first failure in file order: of reading, or of a step that is not late.
static Status report_early_failure(Job *job) {
  uint32_t unreadable = reading_first_error(&job->reading);
  for (uint32_t i = 0; i < unreadable && !job->rewrite->keep_going; i++) {
    const Outcome *outcome = &job->outcomes.items[i];
    if (outcome->status != STATUS_OK && !outcome->report.is_late)
      return take_report(job, i);
  }
  if (unreadable == job->outcomes.count)
    return STATUS_OK;
  diags_move(&job->rewrite->report.diags, &job->reading.units.items[unreadable].diags);
  return STATUS_BAD_INPUT;
}

static void rewrite_empty_functions(Job *job) {
  uint32_t read_count = job->outcomes.count;
  reading_add_empty_units(&job->reading);
  vec_resize(&job->reading.arena, &job->outcomes, job->reading.units.count);
  for (uint32_t i = read_count; i < job->outcomes.count; i++)
    rewrite_function(job, i, 0);
}

static Status report_steps(Job *job, const uint32_t *order) {
  Status first = STATUS_OK;
  for (uint32_t i = 0; i < job->outcomes.count; i++) {
    Status status = take_report(job, order[i]);
    first = first == STATUS_OK ? status : first;
    if (first != STATUS_OK && !job->rewrite->keep_going)
      break;
  }
  return first;
}

static void add_part(Rewrite *rewrite, Str part) {
  if (rewrite->parts.count && str_end(vec_last(&rewrite->parts)) == part.data)
    vec_last(&rewrite->parts).size += part.size;
  else if (part.size)
    vec_push(&rewrite->module.arena, &rewrite->parts, part);
}

static void collect_parts(Job *job, const uint32_t *order) {
  Rewrite *rewrite = job->rewrite;
  uint32_t count = job->outcomes.count;
  Str *names = arena_array(&job->reading.arena, Str, count);
  for (uint32_t i = 0; i < count; i++)
    names[i] = job->reading.units.items[order[i]].name;
  Buf *ir = &vec_last(&rewrite->texts);
  if (rewrite->print->style != PRINT_AS_LLC)
    print_target_note(ir, &rewrite->module);
  mir_print_ir(ir, &rewrite->module, names, count, rewrite->print);
  add_part(rewrite, buf_view(ir));
  for (uint32_t i = 0; i < count; i++) {
    const Outcome *outcome = &job->outcomes.items[order[i]];
    const char *text = rewrite->texts.items[outcome->worker].data;
    add_part(rewrite, str_between(text + outcome->start, text + outcome->end));
  }
}

// The output is about as long as the input, and memory is cheaper in one piece.
static void reserve_texts(Rewrite *rewrite, unsigned jobs) {
  size_t ir_size = rewrite->module.ir.text.size;
  size_t share = (rewrite->module.source->text.size - ir_size) / jobs;
  for (unsigned i = 0; i < jobs; i++)
    buf_reserve(&rewrite->texts.items[i], share + share / 4);
  buf_reserve(&vec_last(&rewrite->texts), ir_size + ir_size / 8);
}

static Status rewrite_functions(Job *job) {
  Rewrite *rewrite = job->rewrite;
  Reading *reading = &job->reading;
  vec_resize(&rewrite->module.arena, &rewrite->texts, reading->jobs + 1); // the last is the IR's
  if (rewrite->print)
    reserve_texts(rewrite, reading->jobs);
  vec_resize(&reading->arena, &job->outcomes, reading->units.count);
  parallel_for(reading->jobs, reading->units.count, rewrite_function, job);
  Status status = report_early_failure(job);
  if (status != STATUS_OK)
    return status;
  rewrite_empty_functions(job);
  const uint32_t *order = reading_order(reading);
  status = report_steps(job, order);
  if (status == STATUS_OK && rewrite->print)
    collect_parts(job, order);
  return status;
}

Status mir_rewrite(Rewrite *rewrite, const Source *source) {
  Job job = {.rewrite = rewrite};
  Status status =
      reading_start(&job.reading, &rewrite->module, source, rewrite->read, &rewrite->report.diags);
  if (status == STATUS_OK)
    status = rewrite_functions(&job);
  vec_each (outcome, &job.outcomes)
    report_free(&outcome->report);
  reading_free(&job.reading);
  return status;
}

void rewrite_free(Rewrite *rewrite) {
  vec_each (text, &rewrite->texts)
    buf_free(text);
  report_free(&rewrite->report);
  module_free(&rewrite->module);
}
