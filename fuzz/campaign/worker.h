// The state that the fuzzer's worker processes share, and the state that each has to itself.
#pragma once

#include "base/limits.h"
#include "base/pool.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/dialect.h"
#include "fuzz/campaign/feed.h"
#include "fuzz/campaign/guess_rule.h"
#include "fuzz/campaign/traits.h"
#include "fuzz/tracking/claims.h"

#include <stdatomic.h>

enum { STREAM_LENGTH = 1 << 17, MOST_NEWS = 1024, LONGEST_ERROR = 512 };

typedef struct Assignment {
  uint64_t stream;
  uint32_t length;
  // Mirlab's own combiner died or hung on `fatal_function`: only that one is to be triaged.
  bool was_fatal;
  uint32_t fatal_function;
} Assignment;

typedef struct RuleRecord {
  _Atomic bool is_known[FAULT_KIND_COUNT]; // it has a finding, or one is being reduced
  _Atomic uint32_t deaths;                 // of the subject, that it has caused
  _Atomic bool has_fired;                  // by Rule.number
} RuleRecord;

// A rule that keeps killing batches is disabled. Its first few crashes are tolerated, since a rare
// bug may end the process in several ways.
enum { DEATHS_BORNE = 3 };
static inline bool rule_is_deadly(const RuleRecord *rule) { return rule->deaths >= DEATHS_BORNE; }

// In shared memory.
typedef struct Board {
  _Atomic bool is_over;
  _Atomic uint64_t functions, instructions, suspects, refused, declined, irregular;
  _Atomic uint32_t news_count;
  struct {
    _Atomic bool is_ready;
    News news;
  } news[MOST_NEWS];
  _Atomic bool has_error;
  char error[LONGEST_ERROR];
  Dialect dialect;
  Habits habits;
  Survey survey;
  _Atomic uint64_t streams_taken;
  Assignment assignments[LIMIT_THREADS]; // by PoolTask.place
  RuleRecord rules[];                    // by switch
} Board;

typedef struct Worker {
  const Campaign *campaign;
  Subject subject;
  Feed feed;
  Str run_line; // for findings
  Board *board;
  PoolTask *task; // its progress is the number of the function
  Assignment assignment;
  Arena arena;
  VEC(Footprint) footprints; // of known failures with no rule to blame
  uint64_t wrong_code_calls; // of the subject, spent on triaging miscompiles
  double started, triage_seconds;
  Pace subject_pace, feed_pace;
  RuleGuesser rule_guesser;
  bool is_baffled; // the fatal function does not fail when it is run alone
} Worker;

void worker_run(Worker *worker);
bool worker_must_stop(const Worker *worker);
// Ends the campaign.
void worker_fail(Worker *worker, Str message);

// Whether the pass is one of a real pipeline, past the first combiner (stage.h).
static inline bool worker_has_pipeline(const Worker *worker) {
  return aim_is_pipeline(worker->campaign->material->aim);
}

// Whether mirlab's own combiner sees each function, which teaches the generator.
static inline bool campaign_is_guided(const Campaign *campaign, const Subject *subject) {
  return campaign->material->aim == AIM_RULES || subject->has_own_names;
}

// cause.c. The functions are inputs of the pass.
void remember_footprint(Worker *worker, const Function *function, const Fault *fault);
bool has_known_footprint(const Worker *worker, const Function *function, const Fault *fault);
static inline bool is_known_to_kill(const Worker *worker, const Function *function,
                                    FaultKind kind) {
  return has_known_footprint(worker, function, &(Fault){.kind = kind});
}

// Confirms the fault, finds its rule, and saves a reduced finding if that is a new cause
// (triage.c).
void triage(Worker *worker, const Function *source, const Function *input, const Fault *fault,
            Scrutiny scrutiny);
