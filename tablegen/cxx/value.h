// What the files of this folder share.
#pragma once

#include "tablegen/cxx/cxx.h"

typedef struct Closure {
  const Node *node;
  CxxVariables captured;
} Closure;

#define UNKNOWN_VALUE ((CxxValue){0})

static inline bool value_is(CxxValue value, const char *type) {
  return !value.is_optional && str_is(value.type, type);
}
static inline bool cxx_has_changed(const Cxx *cxx) {
  return cxx->draft->actions.count || cxx->is_erased;
}
static inline CxxValue truth_value(bool truth) {
  return (CxxValue){STR("bool"), .text = str_from(truth ? "true" : "false")};
}

// ---- value.c ----

// The text is put in brackets if it needs them. One that is very long gives an unknown value.
CxxValue value_of_text(Cxx *cxx, Str type, const char *format, ...) PRINTF_LIKE(3);
CxxValue value_of_literal(Cxx *cxx, Str spelling);
// An opcode, predicate, flag or the like.
CxxValue value_of_enumerator(Cxx *cxx, Str name);
CxxValue value_of_line(Cxx *cxx, const Line *line);
// As C++ converts implicitly; unknown if it does not, or if mirlab does not know how.
CxxValue value_as(Cxx *cxx, CxxValue value, Str type);
// As the condition of an `if`.
CxxValue value_as_condition(Cxx *cxx, CxxValue value);
// The operators of integers, truths and flags.
CxxValue value_of_unary(Cxx *cxx, Str operator, CxxValue operand);
CxxValue value_of_binary(Cxx *cxx, Str operator, CxxValue left, CxxValue right);
// The type to which C++ brings two operands, or none.
Str common_type(CxxValue a, CxxValue b);

// ---- calls.c ----

// The first argument of a method is its object. `nodes` has each argument's, for those that the
// call assigns to; it may be NULL.
CxxValue cxx_call(Cxx *cxx, Str name, CxxValues arguments, const Node *const *nodes);

// ---- run.c ----

// False in a trial, where nothing may be changed.
bool cxx_may_change(Cxx *cxx);
bool cxx_may_assign(Cxx *cxx, const Node *node, Str type); // it names a variable of that type
// False if there is no such variable.
bool cxx_assign(Cxx *cxx, Str name, CxxValue value);
bool cxx_run_lambda(Cxx *cxx, const Closure *closure);
