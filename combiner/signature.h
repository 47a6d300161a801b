// A quick filter that rejects most rules without running the matcher. An instruction's first
// operands have traits: the opcode that defines each, and its value if it is a constant. A
// pattern's signature has a bit for each trait that the pattern and its guards could accept there.
#pragma once

#include "combiner/worklist.h"
#include "language/syntax.h"

enum { SIGNATURE_USES = 3, SIEVE_WIDTH = 64 };

typedef struct Signatures {
  uint64_t of_use[SIGNATURE_USES]; // a comparison's predicate counts as its third use
  bool either;                     // the first two may be exchanged
} Signatures;

Signatures form_signatures(const Form *form);

// The signatures of up to SIEVE_WIDTH candidates for one opcode, transposed so that all are tested
// at once. Each word has a bit for each candidate. A zeroed sieve is empty.
typedef struct Sieve {
  uint64_t all, in_c, either;
  uint64_t indifferent[SIGNATURE_USES];
  uint64_t *by_trait[SIGNATURE_USES];
} Sieve;

// `signatures` is NULL for a rule in C.
void sieve_add(Arena *arena, Sieve *sieve, uint32_t place, const Signatures *signatures);
// The candidates that could apply to the instruction.
uint64_t sieve_admit(const Sieve *sieve, const Worklist *worklist, const Instr *instr);
