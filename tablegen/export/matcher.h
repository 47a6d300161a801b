// What match.c and match_contents.c share.
#pragma once

#include "tablegen/export/variant.h"

typedef struct Matcher {
  Variant *variant;
  const Form *form;
  bool passes_copies;
  const char *names[RULE_MAX_VARIABLES];   // in C++
  uint8_t same_type[RULE_MAX_VARIABLES];   // a register whose type the opcodes make the same
  const char *llts[RULE_MAX_VARIABLES];    // by class
  uint8_t typed_by[RULE_MAX_VARIABLES];    // by class: the register that its type is read from
  bool is_used[RULE_MAX_VARIABLES];        // the operand that has the register's own name is placed
  const char *repeats[RULE_MAX_VARIABLES]; // its other operands, each after a comma
  const char **operands[RULE_MAX_LINES];   // as the pattern writes them
} Matcher;

static inline Str name_of(const Matcher *matcher, uint8_t variable) {
  return matcher->form->variables.items[variable].name;
}

static inline void require_equal(Variant *variant, Str where, Cpp a, Cpp b) {
  variant_require(variant, translate_operation(variant, where, "==", a, b));
}

// A register that must hold a constant.
void match_constant(Matcher *matcher, const PatternOperand *operand);
// What is not a register, in line `number`. Gives its text in the pattern.
const char *match_immediate(Matcher *matcher, uint32_t number, const PatternOperand *operand);
