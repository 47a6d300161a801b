// The kind of instruction on which a pass without rules goes wrong. Taking those out of another
// function does what switching off a rule does: it shows whether that function fails for the same
// reason.
#pragma once

#include "mir/function.h"

typedef struct Trigger {
  bool exists;
  uint32_t opcode;
  Flags flags; // if there are any, they are what goes wrong, at whatever type
  Type type;
} Trigger;

// Of a reduced function, in which all is taken to matter.
Trigger trigger_of(const Function *function);
bool trigger_is_in(const Trigger *trigger, const Function *function);
// Drops the flags, or else turns each such instruction into a copy. False if nothing changed.
bool trigger_remove(const Trigger *trigger, Function *function);
