// Distributes the streams over a pool of workers, and saves the progress so that a run can resume.
#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/scratch.h"
#include "fuzz/campaign/finding.h"
#include "fuzz/campaign/stage.h"
#include "fuzz/campaign/worker.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static const char PROGRESS_HEAD[] = "mirlab-progress: 1\nnext-stream: ";

typedef struct Supervisor {
  const Campaign *campaign;
  Arena arena;
  Diags *diags;
  Subject subject;
  Feed feed;
  Str run_line;
  Board *board;
  const char *scratch, *progress_path;
  uint64_t first_stream, stream_count, streams_saved; // among those of this shard
  uint32_t news_told;
  double started, processor_start;
  Tally *tally;
} Supervisor;

// ---- Resuming ----

static void load_progress(Supervisor *supervisor) {
  const Campaign *campaign = supervisor->campaign;
  supervisor->progress_path =
      str_format(&supervisor->arena, "%s/.progress-%llu-%uof%u", campaign->folder,
                 (unsigned long long)campaign->seed, campaign->shard + 1, campaign->shard_count)
          .data;
  Buf text = {0};
  file_read(supervisor->progress_path, &text);
  Str rest = buf_view(&text);
  if (!str_consume(&rest, PROGRESS_HEAD) || !str_to_u64(str_trim(rest), &supervisor->first_stream))
    supervisor->first_stream = 0;
  buf_free(&text);
  const Subject *subject = &supervisor->subject;
  for (uint32_t rule = 0; rule < subject->rule_count; rule++)
    for (FaultKind kind = 0; kind < FAULT_REFUSED; kind++)
      supervisor->board->rules[rule].is_known[kind] =
          finding_exists(campaign->folder, subject->rule_names[rule], kind);
}

static void save_progress(Supervisor *supervisor) {
  uint64_t taken = supervisor->board->streams_taken;
  taken = MIN(taken, supervisor->stream_count);
  if (taken == supervisor->streams_saved || supervisor->diags->error_count)
    return;
  supervisor->streams_saved = taken;
  Str text = str_format(&supervisor->arena, "%s%llu\n", PROGRESS_HEAD,
                        (unsigned long long)supervisor->first_stream + taken);
  int error = file_replace(supervisor->progress_path, text);
  if (error)
    diag_error(supervisor->diags, NOWHERE, "cannot write to %s: %s", supervisor->campaign->folder,
               strerror(error));
}

// ---- Workers ----

static bool take_stream(const Supervisor *supervisor, Assignment *assignment) {
  const Campaign *campaign = supervisor->campaign;
  if (supervisor->board->is_over || interrupts_pending())
    return false;
  uint64_t taken = supervisor->board->streams_taken++;
  uint64_t left = campaign->most_functions - taken * STREAM_LENGTH;
  *assignment = (Assignment){
      (supervisor->first_stream + taken) * campaign->shard_count + campaign->shard,
      .length = campaign->most_functions ? (uint32_t)MIN(left, STREAM_LENGTH) : STREAM_LENGTH};
  return taken < supervisor->stream_count;
}

static bool work(void *context, PoolTask *task) {
  Supervisor *supervisor = context;
  Assignment *assignment = &supervisor->board->assignments[task->place];
  if (!assignment->was_fatal && !take_stream(supervisor, assignment))
    return false;
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  Worker worker = {supervisor->campaign, supervisor->subject,
                   supervisor->feed,     supervisor->run_line,
                   supervisor->board,    task,
                   *assignment,          .rule_guesser.material = supervisor->campaign->material};
  worker.feed.earlier.file = worker.subject.judge.llc.file =
      str_format(&worker.arena, "%s/batch%u.mir", supervisor->scratch, task->place).data;
  worker_run(&worker);
  if (worker.is_baffled)
    _exit(1);
  assignment->was_fatal = false;
  return true;
}

// The worker that replaces a dead one finds its assignment, and triages the crash.
static bool explain_death(void *context, const PoolResult *result) {
  Supervisor *supervisor = context;
  if (result->ending == POOL_FINISHED)
    return true;
  Assignment *assignment = &supervisor->board->assignments[result->place];
  assignment->was_fatal = !supervisor->campaign->command && !assignment->was_fatal;
  assignment->fatal_function = result->progress;
  if (!assignment->was_fatal)
    diag_warning(supervisor->diags, NOWHERE,
                 "mirlab itself failed at seed %llu, stream %llu, function %u; please report that",
                 (unsigned long long)supervisor->campaign->seed,
                 (unsigned long long)assignment->stream, result->progress);
  return true;
}

// ---- Reporting ----

static void tick(void *context) {
  Supervisor *supervisor = context;
  const Campaign *campaign = supervisor->campaign;
  Board *board = supervisor->board;
  Tally *tally = supervisor->tally;
  *tally = (Tally){board->functions,
                   board->instructions,
                   board->suspects,
                   board->refused,
                   board->declined,
                   board->irregular,
                   tally->findings,
                   .seconds = clock_seconds() - supervisor->started,
                   .processor_seconds = clock_children_seconds() - supervisor->processor_start};
  vec_each (rule, &campaign->pass->rules) {
    if (!campaign_is_guided(campaign, &supervisor->subject))
      break;
    tally->rule_count += campaign->pass->states[(*rule)->number] == RULE_ENABLED;
    tally->rules_fired += board->rules[(*rule)->number].has_fired;
  }
  for (; supervisor->news_told < MOST_NEWS && board->news[supervisor->news_told].is_ready;
       supervisor->news_told++) {
    tally->findings = findings_count(campaign->folder);
    campaign->found(campaign->context, &board->news[supervisor->news_told].news, tally);
  }
  save_progress(supervisor);
  campaign->progress(campaign->context, tally);
  if (supervisor->diags->error_count || interrupts_pending() ||
      (campaign->seconds && tally->seconds >= campaign->seconds) ||
      (campaign->most_findings && supervisor->news_told >= campaign->most_findings))
    board->is_over = true;
}

// ---- The whole ----

static bool meet_subject(Supervisor *supervisor) {
  const Campaign *campaign = supervisor->campaign;
  Subject *subject = &supervisor->subject;
  subject->judge = (Judge){
      {campaign->command, str_format(&supervisor->arena, "%s/first.mir", supervisor->scratch).data,
       .seconds = campaign->timeout},
      .read = campaign->read};
  const char *flags = "";
  Arena *arena = &supervisor->arena;
  Str problem = STR("");
  subject->pass = campaign->pass;
  if (campaign->command)
    problem = stage_find(subject, campaign->material, &supervisor->feed, &flags, arena);
  else
    subject_init_own(subject, campaign->pass, arena);
  if (campaign->command && !problem.size)
    problem = subject_init_outside(subject, campaign->material->target, arena);
  supervisor->run_line = str_format(arena, "%s%s %%s -o %%t", campaign->test_command, flags);
  return !problem.size || diag_error(supervisor->diags, NOWHERE, "%.*s", STR_ARG(problem));
}

static void list_unfired(const Supervisor *supervisor, Arena *arena) {
  const Pass *pass = supervisor->campaign->pass;
  vec_each (rule, &pass->rules)
    if (supervisor->tally->rule_count && pass->states[(*rule)->number] == RULE_ENABLED &&
        !supervisor->board->rules[(*rule)->number].has_fired)
      vec_push(arena, &supervisor->tally->unfired, *rule);
}

static void run_on_board(Supervisor *supervisor, Arena *arena) {
  uint32_t rule_count =
      MAX(supervisor->subject.rule_count, supervisor->campaign->pass->set->rules.count);
  size_t size = sizeof(Board) + rule_count * sizeof(RuleRecord);
  Board *board = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (board == MAP_FAILED) {
    diag_error(supervisor->diags, NOWHERE, "cannot share memory: %s", strerror(errno));
    return;
  }
  supervisor->board = board;
  load_progress(supervisor);
  uint64_t most = supervisor->campaign->most_functions;
  supervisor->stream_count = most ? (most - 1) / STREAM_LENGTH + 1 : UINT64_MAX;
  int error = pool_run(&(Pool){SIZE_MAX / 2, supervisor->campaign->jobs, .is_patient = true,
                               supervisor, work, explain_death, tick});
  if (error && error != EINTR)
    diag_error(supervisor->diags, NOWHERE, "cannot start a process: %s", strerror(error));
  list_unfired(supervisor, arena);
  if (supervisor->subject.judge.prints_claims)
    supervisor->tally->survey = arena_copy(arena, &board->survey, sizeof board->survey);
  if (board->has_error)
    diag_error(supervisor->diags, NOWHERE, "%s", board->error);
  munmap(board, size);
}

bool campaign_run(const Campaign *campaign, Arena *arena, Tally *tally, Diags *diags) {
  Supervisor supervisor = {campaign, .diags = diags, .started = clock_seconds(),
                           .processor_start = clock_children_seconds(), .tally = tally};
  *tally = (Tally){.findings = findings_count(campaign->folder)};
  supervisor.scratch = scratch_create(&supervisor.arena);
  if (!supervisor.scratch) {
    diag_error(diags, NOWHERE, "cannot make a temporary folder: %s", strerror(errno));
  } else {
    if (meet_subject(&supervisor))
      run_on_board(&supervisor, arena);
    scratch_remove(supervisor.scratch);
  }
  tally->findings = findings_count(campaign->folder);
  arena_free(&supervisor.arena);
  return !diags->error_count;
}
