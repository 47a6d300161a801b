// Fuzzes a pass, and leaves one reduced finding for each cause in a folder.
//
// The work is cut into numbered streams of functions. They run in worker processes, so that a
// crash of mirlab's own combiner is a finding like any other.
#pragma once

#include "fuzz/campaign/subject.h"
#include "fuzz/generate/generator.h"

typedef struct Tally {
  uint64_t functions, instructions;
  uint64_t suspects;                // functions on which the subject failed
  uint64_t refused;                 // ... that it would not read
  uint64_t declined;                // ... that a pass gave up on, which `functions` leaves out
  uint64_t irregular;               // ... where the failure did not recur, and so was not reported
  uint32_t findings;                // in the folder
  uint32_t rules_fired, rule_count; // of mirlab's own combiner
  double seconds, processor_seconds;
  Rules unfired;        // at the end
  const Survey *survey; // likewise, if it tested value tracking
} Tally;

typedef struct News {
  FaultKind kind;
  uint32_t instructions, rank;
  char path[512], summary[160], resembles[80];
} News;

typedef struct Campaign {
  const char *folder; // it exists
  const Pass *pass;
  Material *material;       // the campaign sets its aim
  const char *command;      // the outside combiner, or NULL
  const char *own_command;  // runs `pass` in a new process: "mirlab combine ..."
  const char *test_command; // one of those two, as the RUN line of a finding has it
  ReadOptions read;
  uint64_t seed;
  uint32_t shard, shard_count; // from 0
  uint64_t most_functions;     // or 0
  uint32_t most_findings;      // new ones; or 0
  uint32_t seconds;            // or 0
  uint32_t timeout;            // for the subject on one function
  unsigned jobs;

  void (*found)(void *context, const News *news, const Tally *tally);
  void (*progress)(void *context, const Tally *tally); // several times a second
  void *context;
} Campaign;

// Call interrupts_hold first. False after a diagnostic.
bool campaign_run(const Campaign *campaign, Arena *arena, Tally *tally, Diags *diags);
