// What the combiner's analyses know of each register, as `llc` prints it.
#pragma once

#include "base/buf.h"
#include "mir/function.h"

#define VALUE_TRACKING_PASS "print<gisel-value-tracking>"

void value_tracking_print(Buf *out, Function *function, bool is_unoptimized);
