// The last look at the rules that were found, all together and on the code as it came.
#pragma once

#include "discover/discover.h"

// Drops the rules that others make needless, and sorts, counts and names the rest. It runs no llc.
void review_finds(Discovery *discovery);
