// What the interpreter did, as text or as JSON.
#pragma once

#include "base/json.h"
#include "semantics/interpreter/interpreter.h"

typedef struct ExecutionReport {
  Buf text;
  Json json; // writes to `text`
  bool wants_json;
} ExecutionReport;

// Appends an executed instruction and the values that it gave, after its block's label if it is the
// first. It fits Interpreter.trace, with a Buf as the context.
void execution_print_step(void *out, const Instr *instr, const Value *defs, uint32_t count);
// The same with an ExecutionReport as the context.
void execution_report_step(void *context, const Instr *instr, const Value *defs, uint32_t count);
// The calls, results and written memory of an interpreter that has stopped.
void execution_report_outcome(ExecutionReport *report, Interpreter *m);
