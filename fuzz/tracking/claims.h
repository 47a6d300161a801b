// Judges what a value-tracking analysis claims of a function: llc's, or mirlab's own.
#pragma once

#include "fuzz/judge.h"
#include "fuzz/tracking/facts.h"

// The pass of `llc -passes=` that prints them.
#define CLAIMS_PASS "print<gisel-value-tracking>"

// Takes that pass's lines for the function off the text, and gives them by virtual register; or
// NULL if they do not fit the function.
Facts *claims_read(Str *text, const Function *function, Arena *arena);

// False if it finds none that is false. The fault names the opcode of the first, which was given
// only true facts: "false known bits of G_ADD", "false sign bits of G_ADD".
bool claims_refute(const Function *function, const Facts *claims, Scrutiny scrutiny, Arena *arena,
                   Fault *fault);
// For such a fault, "G_ADD-known-bits"; else "".
Str claims_cause(const Fault *fault, Arena *arena);
// For such a fault, llc's line: "%3:_ KnownBits:0?1? SignBits:1".
Str claims_quoted(const Fault *fault);

// How an opcode's claims compare with the best that follows from the claims of its operands.
typedef struct Precision {
  _Atomic uint32_t cases, weak_bits, weak_signs;
  char example[160]; // the shortest that is weak
} Precision;

// Processes may share it.
struct Survey {
  Precision opcodes[OPCODE_TARGET_FIRST];
};

void claims_survey(const Function *function, const Facts *claims, Survey *survey, Arena *arena);
