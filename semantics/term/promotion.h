// A legalizer does a narrow float operation in a wider format. These see through that, so that both
// versions get one formula. Private to term_float.c; the bits of a NaN mean nothing here.
#pragma once

#include "semantics/term/graph.h"

// Takes a negation off a float, and says whether there was one.
bool float_take_negation(Domain *d, Term *a);
// The number of the narrow format that `a` is an extension of; or no term.
Term float_unextended(Domain *d, FloatFormat wide, FloatFormat narrow, Term a);
// The format that `a`, or its negation, is converted from; or FLOAT_NONE.
FloatFormat float_source_format(Domain *d, Term a);
// A conversion of `a` that undoes a legalizer's promotion, under at most `depth` selections; or no
// term.
Term float_unpromoted(Domain *d, FloatCall convert, Term a, unsigned depth);
