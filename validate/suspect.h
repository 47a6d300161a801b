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
  Pace pace;       // while a hang is reduced
  bool is_hasty;   // that holds for the IR too
  Switches needed; // the rules that it takes, the guilty one first; none for a pass without rules
  Culprit culprit;
  Words command;   // for the RUN line of the MIR test
  Finding finding; // it has no function if the pass does not fail on MIR
  uint32_t instructions;
  Footprint footprint; // of the reduced function, if no rule is to blame
} Suspect;

// ---- reduce_mir.c ----

// Whether the pass alone fails in the same way on the MIR that it was given. If so, that is the
// finding's function.
bool suspect_recurs(Suspect *suspect);
// Whether it still does with these rules off.
bool suspect_fails_without(Suspect *suspect, const Switches *rules);
// Fills in `needed`, avoiding the rules that are `known` to be guilty, and the culprit if that is a
// rule.
void suspect_blame(Suspect *suspect, const Switches *known);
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
