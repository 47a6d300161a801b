// Starts the workers, watches them, and remembers how far the campaign got.
#include "base/clock.h"
#include "base/coprocess.h"
#include "base/file.h"
#include "base/process.h"
#include "base/scratch.h"
#include "fuzz/campaign/finding.h"
#include "fuzz/campaign/worker.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MICROSECONDS = 20000, STALL_FACTOR = 10 };

static const char PROGRESS_HEAD[] = "mirlab-progress: 1\nnext-stream: ";

typedef struct Child {
  pid_t pid; // 0 if the place is free
  Assignment assignment;
  uint32_t seen_function;
  double seen_at;
} Child;

typedef struct Supervisor {
  const Campaign *campaign;
  Arena arena;
  Diags *diags;
  Subject subject;
  Board *board;
  const char *scratch, *progress_path;
  Child children[LIMIT_THREADS];
  uint64_t next_stream; // among those of this shard
  uint64_t assigned;    // functions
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
  if (!str_consume(&rest, PROGRESS_HEAD) || !str_to_u64(str_trim(rest), &supervisor->next_stream))
    supervisor->next_stream = 0;
  buf_free(&text);
  const Subject *subject = &supervisor->subject;
  for (uint32_t rule = 0; rule < subject->rule_count; rule++)
    for (FaultKind kind = 0; kind < FAULT_REFUSED; kind++)
      supervisor->board->rules[rule].is_known[kind] =
          finding_exists(campaign->folder, subject->rule_names[rule], kind);
}

static bool save_progress(Supervisor *supervisor) {
  Str text = str_format(&supervisor->arena, "%s%llu\n", PROGRESS_HEAD,
                        (unsigned long long)supervisor->next_stream);
  int error = file_replace(supervisor->progress_path, text);
  return !error || diag_error(supervisor->diags, NOWHERE, "cannot write to %s: %s",
                              supervisor->campaign->folder, strerror(error));
}

// ---- Workers ----

static void start_child(Supervisor *supervisor, uint32_t place, Assignment assignment) {
  Whereabouts *whereabouts = &supervisor->board->workers[place];
  whereabouts->function = 0;
  whereabouts->is_in_combiner = false;
  fflush(NULL);
  pid_t pid = fork();
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    Worker worker = {
        supervisor->campaign,     supervisor->subject,
        supervisor->board,        whereabouts,
        .assignment = assignment, .likenesses.material = supervisor->campaign->material};
    worker.subject.judge.file =
        str_format(&worker.arena, "%s/batch%u.mir", supervisor->scratch, place).data;
    worker_run(&worker);
    coprocesses_end();
    _exit(worker.is_baffled);
  }
  if (pid < 0)
    supervisor->board->is_over =
        !diag_error(supervisor->diags, NOWHERE, "cannot start a process: %s", strerror(errno));
  supervisor->children[place] = (Child){MAX(pid, 0), assignment, 0, clock_seconds()};
}

static void start_next_stream(Supervisor *supervisor, uint32_t place) {
  const Campaign *campaign = supervisor->campaign;
  uint64_t length = STREAM_LENGTH;
  if (campaign->most_functions)
    length = MIN(length, campaign->most_functions - supervisor->assigned);
  if (!length || supervisor->board->is_over)
    return;
  uint64_t stream = supervisor->next_stream++ * campaign->shard_count + campaign->shard;
  supervisor->assigned += length;
  if (save_progress(supervisor))
    start_child(supervisor, place, (Assignment){stream, (uint32_t)length, NO_FUNCTION});
  else
    supervisor->board->is_over = true;
}

static void explain_death(Supervisor *supervisor, uint32_t place) {
  Assignment assignment = supervisor->children[place].assignment;
  uint32_t function = supervisor->board->workers[place].function;
  if (!supervisor->campaign->command && assignment.fatal_function == NO_FUNCTION) {
    assignment.fatal_function = function;
    start_child(supervisor, place, assignment);
  } else {
    diag_warning(supervisor->diags, NOWHERE,
                 "mirlab itself failed at seed %llu, stream %llu, function %u; please report that",
                 (unsigned long long)supervisor->campaign->seed,
                 (unsigned long long)assignment.stream, function);
  }
}

static void watch_child(Supervisor *supervisor, uint32_t place) {
  Child *child = &supervisor->children[place];
  const Whereabouts *whereabouts = &supervisor->board->workers[place];
  int status;
  if (waitpid(child->pid, &status, WNOHANG) == child->pid) {
    child->pid = 0;
    if (!WIFEXITED(status) || WEXITSTATUS(status))
      explain_death(supervisor, place);
  } else if (whereabouts->function != child->seen_function || !whereabouts->is_in_combiner) {
    child->seen_function = whereabouts->function;
    child->seen_at = clock_seconds();
  } else if (clock_seconds() - child->seen_at > supervisor->campaign->timeout * STALL_FACTOR) {
    kill(child->pid, SIGKILL);
  }
}

// ---- Reporting ----

static double children_processor_seconds(void) {
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void update_tally(Supervisor *supervisor) {
  const Campaign *campaign = supervisor->campaign;
  const Board *board = supervisor->board;
  Tally *tally = supervisor->tally;
  *tally = (Tally){board->functions,
                   board->instructions,
                   board->suspects,
                   board->refused,
                   board->irregular,
                   tally->findings,
                   .seconds = clock_seconds() - supervisor->started,
                   .processor_seconds = children_processor_seconds() - supervisor->processor_start};
  vec_each (rule, &campaign->pass->rules) {
    tally->rule_count += campaign->pass->states[(*rule)->number] == RULE_ENABLED;
    tally->rules_fired += board->rules[(*rule)->number].has_fired;
  }
  for (; supervisor->news_told < MOST_NEWS && board->news[supervisor->news_told].is_ready;
       supervisor->news_told++) {
    tally->findings = findings_count(campaign->folder);
    campaign->found(campaign->context, &board->news[supervisor->news_told].news, tally);
  }
}

static void supervise(Supervisor *supervisor) {
  const Campaign *campaign = supervisor->campaign;
  for (bool is_running = true; is_running; usleep(TICK_MICROSECONDS)) {
    bool is_interrupted = interrupts_pending();
    if (is_interrupted || (campaign->seconds && supervisor->tally->seconds >= campaign->seconds) ||
        (campaign->most_findings && supervisor->news_told >= campaign->most_findings))
      supervisor->board->is_over = true;
    is_running = false;
    for (uint32_t place = 0; place < campaign->jobs; place++) {
      Child *child = &supervisor->children[place];
      if (child->pid && is_interrupted)
        kill(child->pid, SIGTERM);
      if (child->pid)
        watch_child(supervisor, place);
      if (!child->pid)
        start_next_stream(supervisor, place);
      is_running |= child->pid != 0;
    }
    update_tally(supervisor);
    campaign->progress(campaign->context, supervisor->tally);
  }
}

// ---- The whole ----

static bool meet_subject(Supervisor *supervisor) {
  const Campaign *campaign = supervisor->campaign;
  Subject *subject = &supervisor->subject;
  subject->judge = (Judge){campaign->command,
                           str_format(&supervisor->arena, "%s/first.mir", supervisor->scratch).data,
                           campaign->timeout, .read = campaign->read};
  if (!campaign->command) {
    subject_init_own(subject, campaign->pass, &supervisor->arena);
    return true;
  }
  Function *trivial = material_trivial_function(campaign->material);
  Str problem = subject_init_outside(subject, campaign->pass, trivial, &supervisor->arena);
  function_free(trivial);
  return !problem.size || diag_error(supervisor->diags, NOWHERE, "%.*s", STR_ARG(problem));
}

static void list_unfired(const Supervisor *supervisor, Arena *arena) {
  const Pass *pass = supervisor->campaign->pass;
  vec_each (rule, &pass->rules)
    if (pass->states[(*rule)->number] == RULE_ENABLED &&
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
  supervise(supervisor);
  list_unfired(supervisor, arena);
  if (board->has_error)
    diag_error(supervisor->diags, NOWHERE, "%s", board->error);
  munmap(board, size);
}

bool campaign_run(const Campaign *campaign, Arena *arena, Tally *tally, Diags *diags) {
  Supervisor supervisor = {campaign, .diags = diags, .started = clock_seconds(),
                           .processor_start = children_processor_seconds(), .tally = tally};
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
