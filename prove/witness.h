// Turns the solver's counterexample into two functions: the rule's input and its output.
#pragma once

#include "prove/path.h"
#include "prove/trial.h"

// `claim` is NULL if the rule would build something ill-formed. It uses up the path.
Witness witness_make(Path *path, Model *model, const Claim *claim, const char *fault, Arena *arena);
