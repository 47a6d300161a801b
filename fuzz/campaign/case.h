// A failure that is being triaged, before it is written as a finding.
#pragma once

#include "fuzz/campaign/blame.h"
#include "fuzz/campaign/finding.h"
#include "fuzz/campaign/worker.h"

typedef struct Case {
  Worker *worker;
  Inquiry inquiry;
  Arena arena;
  ReadText read; // the function as it stands
  Switches needed;
  bool tries_both; // candidates must also fail with all rules on
  Finding finding;
  uint32_t instruction_count;
} Case;

static inline Function *case_function(const Case *c) { return c->read.module.functions.items[0]; }

// Takes the function alone, under a plain name and as a reader would have it.
bool case_load(Case *c, const Function *function);
bool case_load_text(Case *c, Str text);

// ---- What it is filed under (cause.c) ----

// Fills in `needed` and the finding's cause and rules. False if the cause is known.
bool cause_find(Case *c);
// With no rule to blame, a crash is identified by its signature, and anything else by its opcodes.
bool cause_goes_by_opcodes(const Case *c);
Str cause_of_opcodes(Case *c);
bool cause_is_new_without_rule(Case *c);
// Learns the opcodes of the case's finding, which is in the folder.
void cause_remember_unattributed(Case *c);
// A crash at a known location has the same cause, whichever rule led there.
bool cause_is_at_known_place(const Worker *worker, Str cause, const Fault *fault);
