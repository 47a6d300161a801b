// Makes a region a function of its own, with renumbered registers and stack objects, for check.c.
// It runs without the rest of the function, and similar rewrites get the same text.
#pragma once

#include "base/buf.h"
#include "equiv/check/region.h"

typedef struct Shape {
  Function functions[2];
  Fragment before, after;
  Regs definite; // the inputs that are not poison
} Shape;

// False if the region cannot stand alone, and there is then nothing to free. The shape must not be
// moved. All its stack objects count as escaping, so a counterexample may not hold of the region.
bool shape_of_region(Shape *shape, const RewriteRegion *region, Regs definite, Arena *arena);
// Within one function, shapes with the same text mean the same.
void shape_print(Buf *out, const Shape *shape);
void shape_free(Shape *shape);
