// The bracket expressions of POSIX regexes, such as [^a-z[:digit:]].
#pragma once

#include "filecheck/posix.h"

// Reads what follows the opening bracket into an empty set. Returns an error message, or NULL.
const char *bracket_parse(Str *rest, bool ignore_case, ByteSet *set);

void byte_set_add_other_cases(ByteSet *set);
// The result never holds the newline.
void byte_set_invert(ByteSet *set);
