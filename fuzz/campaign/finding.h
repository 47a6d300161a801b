// The reduced test cases (findings) that the fuzzer writes; docs/fuzzing.md has their format.
//
// A finding is named CAUSE.KIND.mir, so copying folders together removes duplicates.
#pragma once

#include "fuzz/judge.h"

enum { FINDING_FORMAT_VERSION = 1, LONGEST_CAUSE = 100 };

typedef struct Finding {
  Str cause; // the rule's name, or what stands for it
  Fault fault;
  Str run_line;
  Str checker_options; // for the RUN line of `mirlab equiv` or `verify`, each after a space
  Str pass;            // or ""
  Str rule;            // "NAME (number N)", or "unknown"
  Str resembles;       // where only the number is known, mirlab's rule that acts like it; or ""
  Str needs;           // the other rules without which it does not show
  Str origin;          // where in the campaign it came from
  bool is_reduced;
  Str output; // what the combiner made of it, or ""
  Str function;
  uint32_t rank; // see fault_rank; or 0
  Str source;    // the function that the earlier passes made it from, or ""
} Finding;

const char *finding_path(Arena *arena, const char *folder, Str cause, FaultKind kind);
// Whether the folder has it, fully reduced.
bool finding_exists(const char *folder, Str cause, FaultKind kind);
void finding_print(Buf *out, const Finding *finding);
// Atomically. Returns 0 or an errno value.
int finding_save(const char *folder, const Finding *finding);
uint32_t findings_count(const char *folder);
typedef struct RankedFinding {
  uint32_t rank;
  Str path, summary;
} RankedFinding;

typedef VEC(RankedFinding) Ranking;

// The folder's findings, by rank and then by name. One without a rank comes last.
Ranking findings_rank(const char *folder, Arena *arena);
// Whether a finding for another cause than `except` has the fault's kind and signature.
bool findings_have_summary(const char *folder, Str except, const Fault *fault);
