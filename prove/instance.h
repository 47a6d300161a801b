// Builds instructions that a pattern matches, at one assignment of types. A Picker supplies what
// the pattern leaves open: constant terms to make a test case, symbolic ones to make a proof.
#pragma once

#include "prove/pattern.h"

// The numbers from `least` to `most` that are a multiple of `step`.
typedef struct Range {
  int64_t least, most, step;
} Range;

// What the immediate, predicate or each lane of the mask of an instruction may be.
Range opcode_content_range(Opcode opcode, const Type *types);
Term range_holds(Domain *domain, Range range, Term number);

typedef struct Picker Picker;
struct Picker {
  // A register, defined by now, for an operand that the pattern only names.
  Reg (*input)(Picker *self, Type type);
  // One lane of a constant; `format` is FLOAT_NONE for an integer.
  Term (*constant)(Picker *self, uint32_t width, FloatFormat format);
  // A signed number of any width.
  Term (*number)(Picker *self, Range range);
  // Some of these flags. Those that the line requires are added.
  Term (*flags)(Picker *self, Flags allowed);
  // Whether to exchange the operands of an `either` line; not with a symbolic predicate.
  bool (*exchanges)(Picker *self, Opcode opcode);
  // Whether a lane of a `loose` splat is undef. They never all are.
  bool (*loosens)(Picker *self);
  // If given: whether a G_ASSERT_* stands for the copies behind which this line is found.
  bool (*asserts)(Picker *self, const PatternLine *line);
};

// An instruction, with the terms for what is not a register. Where one is symbolic, the instruction
// holds zero until instance_settle.
typedef struct Built {
  Instr *instr;
  const PatternLine *line; // NULL for a part of a constant
  Term flags;
  VEC(Term) contents; // its last or only such operand; one for each lane of a mask
  bool is_loose;      // a splat whose lanes may be undef
  Term instead_of;    // for an undef lane of a `loose` splat, the constant
} Built;

// That a register which a line defines also holds a constant: `%c is C`.
typedef struct PinnedLane {
  Reg reg;
  uint32_t lane;
  Term bits;
  bool may_be_undef;
} PinnedLane;

typedef struct Instance {
  VEC(Built) built; // in order; the last is the root
  VEC(PinnedLane) pins;
  Instr *access;       // the load or store, or NULL
  Reg memory;          // an input: the bytes that it touches, as they are before it
  Term is_well_formed; // the numbers lie in their ranges
} Instance;

// Appends the instructions to the block, and binds the pattern's variables in `evaluation`, of
// which it needs only `domain` and `bindings`. The root's results have no uses yet. False if the
// pattern cannot match at this typing; what was appended by then may be ill-formed.
bool instance_build(Instance *instance, const Pattern *pattern, const Type *typing, Block *block,
                    Picker *picker, Evaluation *evaluation);

typedef Int TermValue(void *context, Term term);
// Writes the value of each symbolic term into its instruction.
void instance_settle(const Instance *instance, TermValue *value, void *context);

// Whether the pattern shows that its results, and all that comes of them, serve the root alone.
bool instance_owns(const Instance *instance, const Instr *instr);

static inline Instr *instance_root(const Instance *instance) {
  return vec_last(&instance->built).instr;
}
