// How the semantics (the Meaning) of each opcode is declared. Private to this folder.
#pragma once

#include "semantics/opcodes/meaning.h"

enum { STEP_MAX_OPERANDS = 3 };

// One lane of an operation that works lane by lane.
typedef struct LaneStep {
  Domain *d;
  const Operation *operation;
  unsigned variant; // from the opcode's Meaning
  uint32_t width;   // of the first result
  Term x[STEP_MAX_OPERANDS];
  Term poisons[STEP_MAX_OPERANDS]; // of the operands
  Term poison;                     // of the results; at first, whether any operand is
  Term second;                     // the second result, if there is one
  Term undefined;
} LaneStep;

typedef struct Meaning {
  // One of these, or neither for an opcode that the interpreter handles.
  Term (*lane)(LaneStep *step);
  void (*whole)(Domain *d, const Operation *operation, unsigned variant);
  uint16_t variant; // tells apart opcodes that share a function
  const char *hazards;
} Meaning;

extern const Meaning INTEGER_MEANINGS[OPCODE_TARGET_FIRST];
extern const Meaning FLOAT_MEANINGS[OPCODE_TARGET_FIRST];
extern const Meaning VECTOR_MEANINGS[OPCODE_TARGET_FIRST];
extern const Meaning EFFECT_MEANINGS[OPCODE_TARGET_FIRST];

// Whether the instruction has any of the flags.
static inline Term step_has(const LaneStep *step, Flags flags) {
  return term_is_nonzero(step->d, term_and(step->d, step->operation->flags, flags_term(flags)));
}
// False only if it cannot have them; this saves the work of a condition that does not apply.
static inline bool step_may_have(const LaneStep *step, Flags flags) {
  Term all = step->operation->flags;
  return all.kind == TERM_WORD ? all.word & flags
                               : opcode_info(step->operation->opcode)->flags & flags;
}
static inline void step_poison_if(LaneStep *step, Term condition) {
  step->poison = term_or(step->d, step->poison, condition);
}
static inline void step_undefined_if(LaneStep *step, Term condition) {
  step->undefined = term_or(step->d, step->undefined, condition);
}
// The result is poison if the instruction has one of these flags and `broken` holds.
#define POISON_IF_FLAG(step, flags, broken)                                                        \
  do {                                                                                             \
    if (step_may_have(step, flags))                                                                \
      step_poison_if(step, term_and((step)->d, step_has(step, flags), broken));                    \
  } while (0)

// A truth value in the width of a result.
static inline Term step_truth(const LaneStep *step, Term truth, uint32_t width) {
  return (step->operation->true_is_all_ones ? term_sext : term_zext)(step->d, truth, width);
}

// Truncated, or extended with undef.
Term term_any_extend(Domain *d, Term a, uint32_t width);
