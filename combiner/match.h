// Matches one pattern (form) of a rule at an instruction, and plans the rewrite.
#pragma once

#include "language/plan.h"

// Why one way of matching failed, in the order in which the checks come.
typedef enum MissKind {
  MISS_TARGET,        // the rule is for another target
  MISS_OPCODE,        // `reg` is not defined by the line's opcode
  MISS_OPERAND_COUNT, // the instruction has more or fewer operands than the line
  MISS_FLAGS,
  MISS_ACCESS,    // a load or store is not plain, or has another type in memory
  MISS_UNTYPED,   // `reg` is physical or has no type
  MISS_REGISTER,  // `reg` is not the register that the name is already bound to
  MISS_TYPE,      // its type is not the one that the pattern needs
  MISS_CONSTANT,  // `reg` holds no such constant
  MISS_CONTENT,   // the constant, immediate or predicate differs
  MISS_ROW,       // no row of `loop` has what was matched
  MISS_USES,      // `reg` has more than one use
  MISS_GUARD,     // `clause` does not hold
  MISS_UNDEFINED, // Evaluation.failed has no value, or is a replacement of another type
  MISS_OBSTACLE,  // see plan_obstacle
  MISS_ORDERED,   // see plan_disturbs_access
} MissKind;

typedef struct Miss {
  MissKind kind;
  uint32_t progress; // how many checks had passed: more is closer
  const PatternLine *line;
  const PatternOperand *operand;
  const Instr *instr;
  Reg reg;
  const Clause *clause;
  const Loop *loop;
} Miss;

typedef struct Match {
  Evaluation evaluation;
  Bindings bindings;
  Plan plan;
  // Called for each way that fails, while `evaluation` still holds what was bound. May be NULL.
  void (*missed)(struct Match *match, const Miss *miss, void *context);
  void *context;
  uint32_t progress;
  uint32_t guard_visits; // how often all the lines have matched
} Match;

// A Match is large, so it is set up in place and serves for many calls.
void match_begin(Match *match, Worklist *worklist, Domain *domain);
// With PLAN_READY, `plan` can be committed, and `bindings` are those of the pattern and the `let`s.
PlanOutcome match_form(Match *match, const Form *form, Instr *root);
