// What apply.c and apply_instr.c share.
#pragma once

#include "tablegen/export/variant.h"

typedef struct Applier {
  Variant *variant;
  const Form *form;
  const Arm *arm;
  const Action *action;
  Cpp matched[RULE_MAX_VARIABLES]; // the values before the arrow
  Texts builds, replacements;      // statements, which come after all that may decline
  uint64_t given;                  // the root's results that have a new value, by variable
  Texts patterns;
  bool needs_cpp, builds_plainly;
} Applier;

// A value that could decline the rule, or be changed by building, is computed first, under a name.
Cpp applier_evaluate(Applier *applier, const char *name, const Expr *expr);
// The current action, which builds an instruction.
void translate_build(Applier *applier);
