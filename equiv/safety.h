// Ways in which AFTER could trap or be undefined that its results do not show. For equiv/refine.c.
#pragma once

#include "semantics/interpreter/interpreter.h"

// Takes two symbolic runs, where the second's results are proved to refine the first's. Returns why
// the second might still be unsafe, or NULL.
const char *safety_doubt(Interpreter *before, Interpreter *after, uint32_t milliseconds);
