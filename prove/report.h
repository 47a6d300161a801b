// Reports what was proved, as text and as JSON.
#pragma once

#include "base/status.h"
#include "prove/prove.h"

// A rule that was not tried.
typedef struct Skipped {
  Str name;
  const char *reason;
  const char *file;
  uint64_t line;
  bool is_undecided; // for its C++
} Skipped;

typedef VEC(Skipped) SkippedRules;

typedef struct ProofReport {
  const Proof *proofs;
  uint32_t count;
  SkippedRules skipped;
  bool verbose; // list each typing
} ProofReport;

void proofs_print(Buf *out, const ProofReport *report);
void proofs_to_json(Json *json, const ProofReport *report);
// Rules in C and skipped ones make it undecided only if there are no others.
Status proofs_status(const ProofReport *report);
