// The formulas that are worth trying for a tree. Only its matched code goes into them.
#pragma once

#include "discover/formula.h"

// For a number of bits. Each list has the simplest first.
FormulaIds vocabulary_amounts(Formulas *formulas);
// For a constant of that node's type.
FormulaIds vocabulary_constants(Formulas *formulas, uint8_t node);
// Those of either kind that give the value of a constant or an immediate.
FormulaIds vocabulary_readings(Formulas *formulas, uint8_t node);
// Conditions that hold for the tree.
FormulaIds vocabulary_conditions(Formulas *formulas);
