// Turns the load from a jump table and the indirect branch to what it gave back into a G_BRJT.
#pragma once

#include "mir/function.h"

// Edits a function that has been expanded. Gives whether it changed anything.
bool jump_tables_restore(Function *function);
