// Moves values and byte ranges to and from the interpreter's memory. For loads_and_stores.c.
#pragma once

#include "semantics/interpreter/interpreter.h"

static inline Term size_of(Type type) { return term_word(ADDRESS_BITS, type_bytes(type)); }

// No object reaches the middle or the end of the address space.
void bytes_assume_in_one_half(Interpreter *m, Term pointer, Term size);
// False, having stopped, if memory cannot hold the type.
bool bytes_load(Interpreter *m, Pointer pointer, Type type, Value *value);
void bytes_store(Interpreter *m, Pointer pointer, Value value);
// Copies, or fills with `byte` if `from` has no width.
void bytes_write_run(Interpreter *m, Pointer to, Pointer from, Lane byte, Term size);
// Makes it undefined behaviour if the two ranges overlap without being identical.
void bytes_require_separate(Interpreter *m, Pointer to, Pointer from, Term size);
