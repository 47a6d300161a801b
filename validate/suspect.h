// One failure of one pass, on its way to becoming a cause with tests.
#pragma once

#include "fuzz/campaign/finding.h"
#include "fuzz/campaign/traits.h"
#include "fuzz/culprit.h"
#include "validate/stages.h"

typedef struct Suspect {
  Program *program;
  const Stages *stages;
  const Step *step;
  uint32_t place; // of the pass, in the program's pipeline
  Arena arena;

  Subject subject; // the pass alone, on MIR
  Inquiry inquiry;
  bool is_hasty; // a run that is slow by the pace counts as a hang
  Pace pace;
  // What the pass was given and the rules to do without, once known causes are set aside.
  Str input;
  uint32_t input_instructions;
  Switches known;

  Switches needed; // the rules that it takes, the guilty one first; none for a pass without rules
  Culprit culprit;
  Words command;   // for the RUN line of the MIR test
  Finding finding; // it has no function if the pass does not fail on MIR
  uint32_t instructions;
  Trigger trigger;
  Footprint footprint; // of the reduced function, if no rule is to blame
} Suspect;

// ---- reduce_mir.c ----

// Whether the pass alone fails on the MIR that it was given. If so, that is the suspect's input.
bool suspect_recurs(Suspect *suspect);
// Switches off the cause's rule, or takes its trigger out of the input. False if it cannot.
bool suspect_set_aside(Suspect *suspect, const Cause *cause);
bool suspect_still_fails(Suspect *suspect);
// Starts a finding from the input. Fills in `needed`, and the culprit if that is a rule.
void suspect_blame(Suspect *suspect);
// Reduces the finding's function, and names the culprit if it is no rule.
void suspect_reduce(Suspect *suspect);

// ---- reduce_ir.c ----

typedef struct ReducedIr {
  Str text;        // empty if the function does not fail when it is alone
  Str remark;      // why it is not fully reduced, or ""
  bool is_reduced; // at least in part
} ReducedIr;

ReducedIr suspect_reduce_ir(Suspect *suspect);

// ---- save.c; each is false if the program has ended ----

// Gives the cause its name, and writes the finding if it has a function.
bool suspect_save_mir(Suspect *suspect, Cause *cause);
bool suspect_save_ir(Suspect *suspect, Cause *cause, Str module);
