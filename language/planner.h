// Private to plan.c, which follows the lines below an arrow, and plan_step.c.
#pragma once

#include "language/plan.h"

typedef struct Planner {
  Evaluation *evaluation;
  Arena *arena;
  Plan *plan;
  const Action *action;
  Instr *root;
  const OpcodeInfo *info; // of the step being planned
} Planner;

// Gives false. It is no fault if an expression has had no value.
bool PRINTF_LIKE(2) planner_fault(Planner *planner, const char *format, ...);
bool planner_is_root_result(const Planner *planner, Register value);
// Where the value of a name goes. A new list gets its size when it is first given an element.
Datum *planner_place_of(Planner *planner, const Expr *name, uint32_t list_size);
uint32_t planner_repetitions(Planner *planner, const Expr *count);

// Adds the step for a line that builds an instruction, after those for its constants.
bool plan_build(Planner *planner, uint32_t line_count);
