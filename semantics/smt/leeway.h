// Requires the old code to share any under-specified behaviour (leeway) of the new. For solver.c.
#pragma once

#include "semantics/term/graph.h"

// Whether the new code has any term_leeway.
bool leeway_is_in_new_code(Domain *d);
// A rewriter that turns each term_leeway of the new code into an input. The old code gets the same
// value where it has the same leeway on an equal subject, and otherwise uses none.
Rewriter *leeway_as_inputs(Domain *d);
