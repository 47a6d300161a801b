// Numeric expressions: their form once parsed, their evaluation, and the formats of numbers.
// Values are exact integers of up to LIMIT_INTEGER_BITS bits.
#pragma once

#include "base/buf.h"
#include "base/vec.h"
#include "filecheck/variable.h"

typedef enum TermKind {
  TERM_LITERAL,
  TERM_VARIABLE,
  TERM_LINE,
  TERM_ADD,
  TERM_SUBTRACT,
  TERM_MULTIPLY,
  TERM_DIVIDE,
  TERM_MAXIMUM,
  TERM_MINIMUM,
} TermKind;

typedef struct Term {
  TermKind kind;
  uint8_t radix;
  bool negative;
  Str text; // a literal's digits, or a variable's name
  Variable *variable;
} Term;

// In postfix order; empty for a block that matches any number.
typedef VEC(Term) Terms;

typedef struct NumericExpression {
  Terms terms;
  NumberFormat format;
} NumericExpression;

// Set `arena`, and zero the rest.
typedef struct Calculator {
  Arena *arena;
  VEC(struct Operand) stack;
  Buf digits;
  // Why the last evaluation failed: each undefined variable, or an empty name for an overflow.
  VEC(Str) faults;
} Calculator;

// Appends the value in the expression's format. A negative value overflows any format but %d,
// unless `any_sign`.
bool numeric_evaluate(Calculator *calculator, const Variables *variables,
                      const NumericExpression *expression, bool any_sign, Buf *out);
void calculator_free(Calculator *calculator);

// A regex for every number in the format.
Str number_format_regex(Arena *arena, NumberFormat format);
// Consumes the digits of the radix that come next.
Str number_take_digits(Str *rest, unsigned radix);
// Consumes a prefix such as 0x, and returns the radix that it announces.
unsigned number_take_radix(Str *rest);
