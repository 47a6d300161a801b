// Finds the rule that causes a failure by disabling rules.
#pragma once

#include "fuzz/campaign/subject.h"

// A failure that is being bisected.
typedef struct Inquiry {
  const Subject *subject;
  Fault wanted;
  Scrutiny scrutiny;
  Arena *arena;
  uint32_t calls; // of the subject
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
// If the other rules only produce the input for one buggy rule, finds it and returns that input, on
// which it fails alone. Else "", and `*culprit` is changed only if there is a better guess.
Str blame_one(Inquiry *inquiry, Function *function, const Switches *needed, uint32_t *culprit);
