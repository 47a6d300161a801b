// Tells the rules that LLVM lacks from those that it only leaves out of this pass.
#pragma once

#include "discover/discover.h"

// Sets each find's `known_as`.
void recognize_finds(Discovery *discovery);
