// Ways in which AFTER could trap or be undefined that its results do not show. For equiv/refine.c.
#pragma once

#include "semantics/interpreter/interpreter.h"

// Takes two symbolic runs, of which the second is proved to refine the first. Gives the reason why
// that is not enough, or NULL.
const char *safety_doubt(Interpreter *before, Interpreter *after, uint32_t milliseconds);
