// A quick test that turns most rules away without matching them. An instruction's signature has one
// bit for each of its first operands, chosen by the opcode that defines it; a form's has the bits
// of all the opcodes that its pattern could accept there.
#pragma once

#include "combiner/language/syntax.h"
#include "mir/function.h"

enum { SIGNATURE_USES = 3 };

typedef struct Signatures {
  uint64_t of_use[SIGNATURE_USES];
  bool either; // the first two may be exchanged
} Signatures;

Signatures instr_signatures(const Instr *instr);
Signatures form_signatures(const Form *form);
static inline Signatures signatures_of_anything(void) {
  return (Signatures){{UINT64_MAX, UINT64_MAX, UINT64_MAX}, false};
}

static inline bool signatures_admit(const Signatures *form, const Signatures *instr) {
  const uint64_t *wanted = form->of_use, *found = instr->of_use;
  return wanted[2] & found[2] && ((wanted[0] & found[0] && wanted[1] & found[1]) ||
                                  (form->either && wanted[0] & found[1] && wanted[1] & found[0]));
}
