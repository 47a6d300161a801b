// The C++ of one GICombineRule. Whatever might be needed is declared, and what is not gets dropped.
#pragma once

#include "base/buf.h"
#include "base/vec.h"

typedef enum StatementKind {
  STATEMENT_PLAIN,
  STATEMENT_GUARD,       // `text` must hold, or the rule does not apply
  STATEMENT_DECLARATION, // of `type` and `name`, with `text` as its value unless that is NULL
  STATEMENT_ALIAS, // the same, but if the name is used once, in a short text, the value stands
                   // there instead
} StatementKind;

typedef struct Statement {
  StatementKind kind;
  const char *text, *type, *name;
} Statement;

typedef VEC(Statement) Statements;

// Drops the declarations that nothing uses.
void statements_simplify(Statements *statements, Arena *arena);
// As the rest of a TableGen code block, after its `[{`. If guards come last, it returns whether
// they hold.
void statements_write(Buf *out, const Statements *statements, uint32_t indent, Arena *arena);
