// Rules that round differently, as `contract` and `reassoc` allow. No one result is right for them,
// so the solver cannot compare values. But sums of products can be compared as exact arithmetic.
#pragma once

#include "combiner/prove/path.h"

// Whether the matched and the planned instructions only add, multiply, negate and widen floats,
// and are of so low a degree that the test below settles whether they are one polynomial.
bool path_is_polynomial(const Path *path);

// Changes the inputs of the model to small whole numbers, on which nothing rounds. False, with the
// model left at the case, if the two versions ever differ there.
bool path_agrees_exactly(Path *path, const Claim *claim, Model *model);
