// Finds and proves the combines that some code still lacks. docs/discovering.md has the method.
#pragma once

#include "discover/corpus.h"
#include "discover/write.h"

// A rule that has been kept.
typedef struct Find {
  RuleText text;
  Rule *rule; // as the pass now runs it, under a name of no meaning
  Str name;   // what the file calls it
  uint32_t firings, functions;
  int64_t saving;       // in selected instructions if llc measures, else by opcode_cost
  int64_t final_saving; // in instructions at the end of llc's pipeline
  Str known_as; // a generic rule, not run by the pass, that rewrites the same code; or empty
} Find;

// Why a rule that was tried is not kept.
#define REJECTIONS(X)                                                                              \
  X(USELESS, "useless", "saved nothing")                                                           \
  X(MIXED, "mixed", "lost what they saved")                                                        \
  X(UNPROVED, "unproved", "were not proved")                                                       \
  X(HAZARDOUS, "hazardous", "looped or were not legal")                                            \
  X(SUBSUMED, "subsumed", "were subsumed")

typedef enum Rejection {
#define X(constant, key, words) REJECTED_##constant,
  REJECTIONS(X)
#undef X
      REJECTION_COUNT,
  NOT_REJECTED = REJECTION_COUNT,
} Rejection;

typedef struct Discovery {
  Corpus corpus;         // with its pass, which is of `set`
  RuleSet *set;          // gets the rules that are tried
  RuleSwitches switches; // of the pass
  double deadline;       // by clock_seconds
  unsigned jobs;
  // These may be NULL.
  void (*progress)(void *context, Str text);
  void (*found)(void *context, const Find *find);
  void (*declined)(void *context, const RuleText *text, const char *reason);
  void *context;

  Arena arena;
  Census census;
  Buildable buildable;
  Map tried;       // from a rule's text to its Rejection
  VEC(Find) finds; // most useful first, at the end
  uint32_t searched, rejected[REJECTION_COUNT];
  int64_t selected_at_start; // if llc measures
  bool is_exhausted;         // nothing was left to try
} Discovery;

// Call interrupts_hold first. An interrupt, like the deadline, only ends the search. False after a
// diagnostic.
bool discovery_run(Discovery *discovery, Diags *diags);
void discovery_free(Discovery *discovery);

bool discovery_must_stop(const Discovery *discovery);
