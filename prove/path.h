// One path through a rule's guards at one assignment of types: the matched instructions, with
// everything unspecified left symbolic, and the path condition so far. Private to prove/.
//
// Where evaluation needs a concrete value, the path forks. The decisions are recorded on a tape,
// and the rule is evaluated again from the start for each sequence of decisions.
#pragma once

#include "language/plan.h"
#include "prove/instance.h"
#include "prove/trial.h"

typedef struct Fork {
  uint32_t taken, count;
  const Int *values; // if it settles a term
} Fork;

typedef struct Tape {
  Arena arena;
  VEC(Fork) forks;
  Random *random; // if set, a new fork is taken at random
} Tape;

// Moves on to the next path; false after the last.
bool tape_advance(Tape *tape);

// What one version of the code computes.
typedef struct Side {
  Value *values;    // by register; without lanes until it is needed
  uint64_t *inputs; // by register: those that it is computed from, unless through a freeze
  bool *is_used;
  Term undefined;
  Value stored; // the bytes of memory after the stores so far; without lanes before the first
} Side;

enum { MOST_INPUTS = 64, MOST_REREADS = 3 }; // later inputs share a count with earlier ones

// By input: how often the new code reads it after the first time.
typedef struct Rereads {
  uint8_t counts[MOST_INPUTS];
} Rereads;

static inline bool has_rereads(const Rereads *rereads) {
  return memcmp(rereads, &(Rereads){0}, sizeof *rereads) != 0;
}

// Which inputs are undef (undef.h), or poison in a way that seldom matters. A zeroed one has none.
typedef struct UndefInputs {
  Rereads rereads;         // each read sees one of that many more values
  bool in_splats;          // lanes of `loose` ones may be
  uint32_t asserted_lines; // a set: their results may pass through a G_ASSERT_*
  uint32_t wholly;         // or 0: the number of one that is G_IMPLICIT_DEF, from 1
} UndefInputs;

static inline bool inputs_are_defined(const UndefInputs *undef) {
  return !undef->wholly && !has_rereads(&undef->rereads);
}

// A property of the target, decided when it first matters.
typedef enum Trait { TRAIT_BIG_ENDIAN, TRAIT_SCALAR_TRUTH, TRAIT_VECTOR_TRUTH, TRAIT_COUNT } Trait;

typedef struct Answer {
  const Expr *expr; // the first call that asked
  uint64_t arguments[RULE_MAX_ARGUMENTS];
  Datum datum;
} Answer;

typedef struct Path {
  const Pattern *pattern;
  TrialOptions options;
  Tape *tape;
  uint32_t position; // on the tape
  Domain domain;
  Worklist worklist;
  Speculation speculation;
  Picker picker;
  Bindings bindings;
  Evaluation evaluation;
  Instance instance;
  Plan plan;

  const Datum *matched; // the variables before planning
  Regs inputs, claimed;
  VEC(Term) flags; // a variable for each that a matched line may have
  UndefInputs undef;
  Reg stored;      // stands for the bytes that a matched store leaves, or is REG_NONE
  Reg undef_input; // the one that is wholly so, or REG_NONE
  Rereads rereads;
  uint64_t aliased; // the inputs that a guard may have found to be one
  Side before, after, planned;
  bool is_open;          // a matched line has a constant for which its meaning was not looked up
  bool has_alternatives; // see path_with_alternatives
  Term wide_conditions;  // the plan has one that is neither 0 nor true
  Term kept_lane;        // see CONTRACT_SAME_LANE; without a width until that is asked for
  Term assumed;
  VEC(Answer) answers;
  Map features;                // from a word to its Term; see path_feature
  uint8_t traits[TRAIT_COUNT]; // 0 until it is decided, then 1 for the usual way or 2
  Term vscale;
  uint32_t solver_calls;
  const char *obstacle; // why this path is undecided; or NULL
  bool ran_out;         // that is only for lack of time
} Path;

// ---- path.c ----

// A Path must not be moved. Its terms live in `arena`.
void path_begin(Path *path, const Pattern *pattern, Tape *tape, Arena *arena, TrialOptions options);
void path_end(Path *path);
// One of `count` ways, from 0.
uint32_t path_fork(Path *path, uint32_t count);
// False if that makes the path infeasible, as far as can be seen without the solver.
bool path_assume(Path *path, Term truth);
// Looks for a case that has been assumed and in which the truth holds.
Solution path_find(Path *path, Term truth);
// The same, but quicker, without a model.
Solution path_check(Path *path, Term truth);
Solution path_refute(Path *path, const Claim *claim);
// Whether the target has a feature or a mode, for guards and meanings alike.
Term path_feature(Path *path, Str word);
bool path_is_big_endian(Path *path);
bool path_true_is_all_ones(Path *path, Type type);

// ---- denote_pattern.c and denote_plan.c ----

// Executes the matched instructions symbolically. False if one has no semantics.
bool path_denote_pattern(Path *path);
// Executes the plan symbolically, and claims that it refines what was matched. `*ill_formed`
// becomes the condition under which it builds an instruction that the verifier would refuse.
bool path_denote_plan(Path *path, Claim *claim, Term *ill_formed);
// Executes the matched instructions again, with fast-math alternatives, and restates the claim.
void path_denote_alternatives(Path *path, Claim *claim);
// What a further read of a matched register sees in the old code.
Value path_read(Path *path, Reg reg);
static inline uint32_t path_line_bit(const Path *path, const PatternLine *line) {
  return 1U << (line - path->pattern->form->lines.items);
}
static inline Value path_value(const Path *path, Reg reg) {
  return path->before.values[reg_virtual_index(reg)];
}

// ---- target_opcode.c ----

// Whether each operand that the step's meaning takes as a constant is one, and not merely equal to
// one. If not, the path is undecided.
bool path_step_has_constants(Path *path, const PlanStep *step, Intrinsic intrinsic);
// As meaning_apply. `immediates` has a bit for each operand that is no register.
bool path_apply_target_opcode(Path *path, const Operation *operation, Intrinsic intrinsic,
                              uint32_t immediates, Side *side);

// ---- builtin_contract.c ----

// Any answer that satisfies the builtin's contract.
Datum path_answer(Path *path, const Call *call);
