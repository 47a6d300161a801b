// Finds the row of spellings.h for an expression, and fills in its code.
#pragma once

#include "tablegen/export/variant.h"

// The word for its operator or function in a shape; empty for a name or a literal.
Str shape_word(const Expr *expr);
// CPP_NONE if no row matches. It refuses nothing itself.
Cpp spell_expr(Variant *variant, const Expr *expr);
Cpp spell_operation(Variant *variant, const char *word, Cpp a, Cpp b);

// In expression.c: as translate_expr, but a refusal has no effect.
Cpp try_expr(Variant *variant, const Expr *expr);
