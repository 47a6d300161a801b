// Splits a claim into smaller ones, such as one for each lane, that together imply it.
#pragma once

#include "semantics/smt/solver.h"

typedef struct ClaimPart {
  Claim claim; // it has all the assumptions, so what refutes it refutes the whole
  Claim loose; // without those about other parts: it is smaller, and a proof of it is enough
} ClaimPart;

typedef VEC(ClaimPart) ClaimParts;

ClaimParts claim_parts(Domain *d, const Claim *claim);

// A truth that the goal implies, and that has only the variables of `core`.
Term loosen_to(Domain *d, Term goal, Term core);
