// A failure that is being triaged, before it is written as a finding.
#pragma once

#include "fuzz/campaign/blame.h"
#include "fuzz/campaign/finding.h"
#include "fuzz/campaign/worker.h"

typedef struct Case {
  Worker *worker;
  Inquiry inquiry;
  Arena arena;
  // The function as it was generated or reduced, and as the pass gets it (feed.h).
  ReadText source, input;
  Str source_text;
  Switches needed;
  bool is_one_part; // see case_load_narrowed
  bool tries_both;  // candidates must also fail with all rules on
  Finding finding;
} Case;

static inline Function *case_source(const Case *c) { return c->source.module.functions.items[0]; }
static inline Function *case_function(const Case *c) { return c->input.module.functions.items[0]; }

// Takes the function alone, under a plain name and as a reader would have it.
bool case_load(Case *c, const Function *source);
bool case_load_text(Case *c, Str text);
void case_free(Case *c);

// Takes one of its instructions instead, if that fails alone. False too if the cause of that is
// known (narrow.c).
bool case_load_narrowed(Case *c, const Function *source);

// ---- What it is filed under (cause.c) ----

// Fills in `needed` and the finding's cause and rules. False if the cause is known.
bool cause_find(Case *c);
// With no rule to blame, a failure is named once it is reduced, by its opcodes; but a combiner's
// crash or invalid output is named by its signature.
bool cause_goes_by_opcodes(const Case *c);
Str cause_of_opcodes(Case *c);
bool cause_is_new_without_rule(Case *c);
// A crash at a known location has the same cause, whichever rule led there.
bool cause_is_at_known_place(const Worker *worker, Str cause, const Fault *fault);
