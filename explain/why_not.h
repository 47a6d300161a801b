// Why a rule does not fire in a function.
#pragma once

#include "combiner/pass.h"

typedef struct WhyNot {
  const Pass *pass;
  const Rule *rule;
  Str at; // the name of the register that the root must define, with its '%'; or empty for any
} WhyNot;

// Runs the pass on the function, which must be valid, and prints the rule's closest match and what
// stopped it; or where it did fire. It prints nothing if no instruction has one of the rule's
// opcodes. False after a diagnostic.
bool why_not(const WhyNot *question, Function *function, Buf *out, Diags *diags);
