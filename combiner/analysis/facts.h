// Value-tracking queries for rules. True is certain; false means "not known". Each is as precise as
// LLVM 22's, but more conservative where LLVM's is unsound.
#pragma once

#include "combiner/worklist.h"

typedef enum Indefinite {
  INDEFINITE_UNDEF = 1 << 0,
  INDEFINITE_POISON = 1 << 1,
  INDEFINITE_ANY = INDEFINITE_UNDEF | INDEFINITE_POISON,
  INDEFINITE_BY_IR = 1 << 2, // beyond LLVM: it sees through copies, and knows the IR's noundef
} Indefinite;

// isGuaranteedNotToBeUndefOrPoison and its two halves.
bool is_never_indefinite(Worklist *worklist, Reg reg, Indefinite kinds);
// Whether its def can itself create undef or poison (canCreateUndefOrPoison); here true means "not
// known". With `counting_flags` false, as if its flags had been dropped.
bool can_create_indefinite(Worklist *worklist, Reg reg, Indefinite kinds, bool counting_flags);

// Whether an undef nearby is seen to flow into it, so that two uses may differ. Beyond LLVM, and
// false does not say that there is none.
bool shows_undef(Worklist *worklist, Reg reg);

bool is_never_nan(Worklist *worklist, Reg reg, FloatClass nans); // any NaN, or a signaling one

// Every lane has exactly one bit set, or is poison.
bool is_power_of_two(Worklist *worklist, Reg reg);

// Both hold the same value, and are poison alike (matchEqualDefs).
bool have_equal_defs(Worklist *worklist, Reg a, Reg b);
