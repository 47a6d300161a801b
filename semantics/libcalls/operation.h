// What a routine does with its arguments, as generic instructions.
#pragma once

#include "semantics/libcalls/splice.h"

// An argument is a value of its parameter's type, or the address for an output. Gives the result,
// or REG_NONE for void.
Reg splice_routine(Splicer *s, const Routine *routine, const Reg *arguments, bool is_tail);
// A store that needs no more alignment than a word has.
void splice_store(Splicer *s, Reg value, Reg address);
Reg splice_load(Splicer *s, Type type, Reg address);
