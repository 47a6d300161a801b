// A group of consecutive CHECK-DAG directives, whose matches may come in any order but must not
// overlap.
#pragma once

#include "filecheck/pattern.h"

// Matches the group that starts at *pattern, and moves *pattern past it. `extent` is from the start
// of its first match to the end of its last. False, with a message, if a directive fails.
bool dag_match_group(Session *session, const Pattern **pattern, Span range, Span *extent);
