// Ways in which AFTER could trap or be undefined that its results do not show. For equiv/refine.c.
#pragma once

#include "semantics/interpreter/interpreter.h"

// Takes two symbolic runs, where the second's results are proved to refine the first's. Returns why
// the second might still be unsafe, or NULL.
const char *safety_doubt(Interpreter *before, Interpreter *after, uint32_t milliseconds);

// One access of AFTER, among BEFORE's between the same two calls. Lifetimes are the caller's.
typedef struct LocalSafety {
  Interpreter *before, *after;
  const InterpreterAccess *new;
  InterpreterAccesses olds;
  const Placement *object; // which is known to be live, and may hold the access; or NULL
  bool (*may_hold)(void *context, Term fault, Term excuse); // the first without the second
  void *context;
} LocalSafety;

const char *safety_local_doubt(const LocalSafety *local);
