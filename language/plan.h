// The rewrite that one `=>` of a rule would make, computed in full before anything is changed. The
// combiner applies a plan (combiner/commit.h); the prover executes it symbolically.
#pragma once

#include "language/evaluate.h"

typedef struct PlannedOperand {
  SlotKind slot;
  // A register; a number of 64 bits; a constant as wide as a lane of the result; a float; a
  // predicate; or for a shuffle mask a list of numbers.
  Datum datum;
} PlannedOperand;

// One instruction. A G_CONSTANT or G_FCONSTANT of a vector type stands for a splat.
typedef struct PlanStep {
  const Action *action;
  uint32_t opcode;
  Term flags; // only such as the opcode may carry
  // Each is `planned`. One that also has a `reg` is the new value of that matched register.
  VEC(Register) defs;
  VEC(PlannedOperand) operands;
  RegBank bank;  // of its new results; REG_BANK_NONE leaves it to the builder
  bool is_early; // it is built before the matched load, being a load or part of an address
  struct {
    Type type;       // in memory; NO_TYPE unless it is a load or store
    uint32_t offset; // in bytes, from the matched access
  } access;
  Instr *edited; // the matched instruction that becomes this one, or NULL to build it
} PlanStep;

typedef struct Replacement {
  Register old, new;
} Replacement;

typedef struct Plan {
  const Arm *arm;
  VEC(PlanStep) steps;
  VEC(Replacement) replacements; // made after the steps
  uint32_t planned_count;
  Instr *access; // the matched load or store, if it is the root or the steps stand for it; or NULL
  // The root's results that are given no new value. The plan applies only if they are unused.
  Regs abandoned;
  const Action *fault_in; // with PLAN_FAULTY
  const char *fault;
} Plan;

typedef enum PlanOutcome {
  PLAN_READY,
  PLAN_DECLINED, // an expression has no value, or a replacement is of another type
  PLAN_FAULTY,   // the rule is wrong: it would build something ill-formed
} PlanOutcome;

// Binds the arm's own variables, and those of the registers that it defines anew, in `evaluation`.
PlanOutcome plan_arm(Evaluation *evaluation, const Arm *arm, Plan *plan);
// In plan_access.c, for plan_arm: finds the offset of the last step, which is a load or store, and
// gives the reason why it cannot stand for the matched one, or NULL.
const char *plan_place_access(Evaluation *evaluation, Plan *plan);
// The first arm whose condition holds, or NULL with the last clause that failed.
const Arm *choose_arm(Evaluation *evaluation, const Clause **failed);
