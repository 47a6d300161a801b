// C++ expressions as text. Binary operators always have a space on each side.
#pragma once

#include "base/buf.h"

// The text as an operand of `op`, in parentheses if it needs them. "." stands for any postfix
// operator, and "!" for any prefix one.
const char *cpp_operand(Arena *arena, const char *text, Str op, bool is_left);
const char *cpp_binary(Arena *arena, const char *left, const char *op, const char *right);
const char *cpp_negated(Arena *arena, const char *condition);
// The operator that `before` ends with or that `after` starts with, whichever binds more tightly;
// empty if there is none. `*is_left` says that it is the latter.
Str cpp_neighbour(Str before, Str after, bool *is_left);

// The first use of the identifier that is no member and no `${operand}`, or NULL.
const char *cpp_find_name(const char *text, const char *name);
// Appends one statement and a newline, broken to fit LLVM's 80 columns.
void cpp_write_wrapped(Buf *out, uint32_t indent, const char *statement);
