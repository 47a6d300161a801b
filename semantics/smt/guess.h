// Guesses the old code's nondeterministic choices (undef, freeze) as functions of the inputs and of
// the new code's choices. A good guess removes the existential quantifier from a query; a bad one
// only costs time. For semantics/smt/solver.c.
#pragma once

#include "semantics/smt/z3.h"

// Applying one to a term with graph_rewrite puts in the guess for each such choice: zero if none.
typedef Rewriter Guess;

// Each choice is the new code's next one of that width, counting from the start or from the end.
Guess *guess_in_order(Domain *d, bool from_end);
// All ones is a NaN, a shift that is too long and an index past the end, so it often gives poison.
Guess *guess_all_ones(Domain *d);
// Works back from each result of the old code, given that it should equal the new code's. Where
// that reads one input several times, there is a guess for each read, numbered from 0.
Guess *guess_from_results(Domain *d, const Claim *claim, uint32_t number, bool *has_more);
// An input that selects between results of the new code that each make choices. The old code's
// guess would have to follow it, so each case is better taken apart. It has no width if there is
// none.
Term guess_depends_on(Domain *d, const Claim *claim);
// The choices of a model. Where one equals what the new code chose in `failure`, it stays equal.
Guess *guess_from_model(Domain *d, Model *choices, Model *failure);
