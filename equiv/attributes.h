// What the embedded IR's attributes rule out. No counterexample has such an input, and no proof
// relies on that.
#pragma once

#include "semantics/interpreter/interpreter.h"

// When a parameter, a call's argument or result, the function's result or vscale is not as they
// say.
Term attributes_rule_out_input(Interpreter *m);
