// Finds the rule that causes a failure by disabling rules.
#pragma once

#include "fuzz/campaign/subject.h"

// A failure that is being bisected.
typedef struct Inquiry {
  const Subject *subject;
  Fault wanted;
  Scrutiny scrutiny;
  Arena *arena;
  bool is_verbatim; // a function is given as the whole file that it was read from
  uint32_t calls;   // of the subject
  bool is_interrupted;
  Judgement latest; // in the arena
} Inquiry;

// The fault if the function shows it, else NULL.
const Fault *inquiry_test(Inquiry *inquiry, Function *function, RulesOff off);
// As RulesOff.
bool *inquiry_all_but(const Inquiry *inquiry, const Switches *on);

// A minimal set of rules with which the function shows the fault, given that it does with all of
// them and not with none. The `likely` ones are tried first.
Switches blame_rules(Inquiry *inquiry, Function *function, const Switches *likely);
// Puts the rule to blame first in `needed`. If the others only produce its input, it drops them and
// returns that input, on which the rule fails alone; else "".
Str blame_one(Inquiry *inquiry, Function *function, Switches *needed);
