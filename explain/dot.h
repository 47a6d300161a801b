// A function as a Graphviz graph.
#pragma once

#include "mir/function.h"

// Each block is a box of its instructions. Bold edges are the CFG's, and thin ones carry values.
void dot_print_function(Buf *out, const Function *function);
