// The numbers that llc gives metadata nodes when it prints a module: in the order in which a walk
// from the module's globals, named nodes and functions first meets them. Tests match on these.
#pragma once

#include "base/buf.h"
#include "mir/ir.h"

// Fills in the module's `numbering`. The nodes that llc would drop come last.
void ir_number_metadata(Arena *arena, IrModule *ir);

// Appends IR, or an operand, with each `!N` renumbered.
void ir_print_renumbered(Buf *out, const IrModule *ir, Str text);
// The same for an operand, but a location that the IR does not use is written out in place.
void ir_print_node(Buf *out, const IrModule *ir, Str text);
