#pragma once

#include "language/builtin.h"

extern const Builtin AARCH64_RULE_FUNCTIONS[];

// Twelve bits, shifted by twelve or not.
static inline bool is_arithmetic_immediate(uint64_t number) {
  return number < 1 << 12 || (number % (1 << 12) == 0 && number < 1 << 24);
}
