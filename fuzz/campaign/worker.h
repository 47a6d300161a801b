// The state that the fuzzer's worker processes share, and the state that each has to itself.
#pragma once

#include "base/limits.h"
#include "base/pool.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/dialect.h"
#include "fuzz/campaign/guess_rule.h"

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
  _Atomic uint64_t functions, instructions, suspects, refused, irregular;
  _Atomic uint32_t news_count;
  struct {
    _Atomic bool is_ready;
    News news;
  } news[MOST_NEWS];
  _Atomic bool has_error;
  char error[LONGEST_ERROR];
  Dialect dialect;
  _Atomic uint64_t streams_taken;
  Assignment assignments[LIMIT_THREADS]; // by PoolTask.place
  RuleRecord rules[];                    // by switch
} Board;

// The opcodes of a function, apart from those that any function has.
typedef struct OpcodeSet {
  bool has[OPCODE_TARGET_FIRST];
  FaultKind kind; // of the fault that it showed
} OpcodeSet;

typedef struct Worker {
  const Campaign *campaign;
  Subject subject;
  Board *board;
  PoolTask *task; // its progress is the number of the function
  Assignment assignment;
  Arena arena;
  VEC(OpcodeSet) unattributed; // of the findings with no rule to blame
  uint64_t wrong_code_calls;   // of the subject, spent on triaging miscompiles
  RuleGuesser rule_guesser;
  bool is_baffled; // the fatal function does not fail when it is run alone
} Worker;

void worker_run(Worker *worker);
bool worker_must_stop(const Worker *worker);
// Ends the campaign.
void worker_fail(Worker *worker, Str message);

// Whether it has all the opcodes of a finding of that kind that no rule was to blame for
// (cause.c).
bool resembles_unattributed(const Worker *worker, const Function *function, FaultKind kind);

// Confirms the fault, finds its rule, and saves a reduced finding if that is a new cause
// (triage.c).
void triage(Worker *worker, const Function *function, const Fault *fault, Scrutiny scrutiny);
