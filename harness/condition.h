// The conditions of REQUIRES, UNSUPPORTED, XFAIL and %if: feature names, which may hold {{regex}}
// parts, joined by !, &&, || and parentheses.
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef VEC(const char *) Features;

// False if the text is malformed.
bool condition_evaluate(Str text, const Features *features, bool *holds);
