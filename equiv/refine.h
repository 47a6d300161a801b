// Decides whether new code refines old code: every behaviour of the new must be one of the old.
//
// It tries boundary and random inputs, then, if given time, the solver. A counterexample is never a
// false alarm: it is reported only if no legal choice of the old code explains it. The answer for
// one seed is always the same, unless time runs out. Both versions must have passed the verifier,
// or at least verify_function_has_meaning.
#pragma once

#include "equiv/counterexample.h"

// What one thread keeps between functions. The quick methods have a session of their own, so that
// what they answer does not depend on what Z3 has been asked before.
typedef struct SolverSessions {
  SolverSession *quick, *thorough;
} SolverSessions;

SolverSessions solver_sessions_new(Arena *arena);
void solver_sessions_end(SolverSessions sessions);

typedef struct Effort {
  uint32_t tests;        // how many inputs to try
  uint32_t milliseconds; // for the solver; with 0, nothing is proved and Z3 is not loaded
  uint32_t unroll;       // how often the solver follows a loop
  uint64_t steps;        // the most instructions that one test may execute
  uint64_t seed;
  bool counts_packing;            // poison that spreads over a packed value is a miscompile too
  bool only_by_induction;         // a whole function is otherwise left undecided
  const SolverSessions *sessions; // or NULL, for each function to have its own
} Effort;

#define EFFORT_FULL ((Effort){.tests = 500, .milliseconds = 10000, .unroll = 8, .steps = 10000})

typedef enum Verdict { VERDICT_UNDECIDED, VERDICT_PROVED, VERDICT_REFUTED } Verdict;

typedef struct Refinement {
  Verdict verdict;
  const char *reason; // if undecided
  bool solver_missing;
  bool is_unchanged; // proved by being the same code
  bool needs_poison; // the counterexample has a poison input, or the proof allowed packing
  // Of the inputs tried, on how many the new code was right, and on how many only the solver could
  // say: the versions differed, but in bits that depend on the old code's choices.
  uint32_t passed, unsure;

  Counterexample counterexample; // if refuted
  VEC(Counterexample) others;    // one for each further cause
  VEC(Site) doubts; // one for each cause that failed the proof but has no counterexample
} Refinement;

Refinement refinement_copy(Arena *arena, const Refinement *result);
// Whether it has a counterexample with that cause.
bool refinement_shows(const Refinement *result, const char *cause);

// All memory comes from the arena, and the result points into it: clear it between calls.
Refinement refine_function(Arena *arena, const Function *before, const Function *after,
                           Effort effort);

// A straight line of instructions, which need not be in a block.
typedef struct Fragment {
  const Function *function; // gives the types of the registers
  Instr *const *instrs;
  uint32_t instr_count;
  const Reg *results; // virtual registers; as many in both versions
  uint32_t result_count;
} Fragment;

// Checks one rewrite. Results, memory and calls are compared. A virtual register that is read
// before it is defined is an input, shared by both versions, and may be poison unless it is among
// `definite`: so a rewrite that relied on a fact about a register must come with the instructions
// that show it. Phis are inputs too, and branches are ignored.
Refinement refine_fragment(Arena *arena, const Fragment *before, const Fragment *after,
                           Regs definite, Effort effort);
