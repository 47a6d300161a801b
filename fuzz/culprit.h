// Names what is to blame when one pass of an external llc fails: a rule, if the pass is a combiner,
// and otherwise an opcode and the way in which it was handled. It needs no campaign.
#pragma once

#include "fuzz/campaign/blame.h"

typedef struct Culprit {
  Str name;  // for finding_path: "load_or_combine", "rule-7", "G_BSWAP-lowered"
  Str rule;  // "load_or_combine (number 111)", "number 7" or "unknown"
  Str needs; // the other rules without which it does not fail, or ""
} Culprit;

// The judge's command has `-run-pass=NAME`. `text` is a file with one function, best reduced, on
// which it shows that fault. It runs the command about 20 times for a combiner, and else 4.
Culprit culprit_find(const Judge *judge, Str text, const Fault *fault, Arena *arena);

// The parts of that, for a caller that has already bisected. The first rule is the one to blame.
Culprit culprit_of_rules(const Subject *subject, const Switches *needed, Arena *arena);
// `output` is what the pass made of the function, or "".
Culprit culprit_of_opcodes(const Function *function, Str output, const Fault *fault,
                           const ReadOptions *read, Arena *arena);
