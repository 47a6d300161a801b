// A quick test that turns most rules away without matching them. For each of an instruction's first
// operands, its signature has bits for the opcode that defines it and for the constant that it may
// be. A form's has the bits of all that its pattern and guards could accept there.
#pragma once

#include "combiner/language/syntax.h"
#include "combiner/sweep.h"

enum { SIGNATURE_USES = 3 };

typedef struct Signatures {
  uint64_t of_use[SIGNATURE_USES];
  bool either; // the first two may be exchanged
} Signatures;

// Narrows signatures_of_anything().
void instr_signatures(const Sweep *sweep, const Instr *instr, Signatures *signatures);
Signatures form_signatures(const Form *form);
static inline Signatures signatures_of_anything(void) {
  return (Signatures){{UINT64_MAX, UINT64_MAX, UINT64_MAX}, false};
}

static inline bool signatures_admit(const Signatures *form, const Signatures *instr) {
  const uint64_t *wanted = form->of_use, *found = instr->of_use;
  return wanted[2] & found[2] && ((wanted[0] & found[0] && wanted[1] & found[1]) ||
                                  (form->either && wanted[0] & found[1] && wanted[1] & found[0]));
}
