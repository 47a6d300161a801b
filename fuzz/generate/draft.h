// A function being generated, in open form (reduce/arguments_and_results.h), and ways to extend it.
#pragma once

#include "base/random.h"
#include "fuzz/generate/abi.h"
#include "language/syntax.h"
#include "reduce/arguments_and_results.h"

enum { DRAFT_WIDTHS = 3, DRAFT_CONSTANTS = 8 };

typedef VEC(Opcode) Opcodes;

// The opcodes that compute values from values and have a meaning.
typedef struct Vocabulary {
  Opcodes all;
  Opcodes siblings[OPCODE_TARGET_FIRST]; // those with the same operands, in the table's order
  uint32_t lane_index_bits;
  const Abi *abi;
} Vocabulary;

void vocabulary_init(Vocabulary *vocabulary, Arena *arena, const Target *target, const Abi *abi);

// A draft keeps to a few types and related constants, since rules match on coincidences.
typedef struct Draft {
  const Vocabulary *vocabulary;
  Random *random;
  Arena *scratch;
  Function *function;
  Block *block;
  Instr *position; // new instructions go before it, or at the end of the block if it is NULL

  uint32_t widths[DRAFT_WIDTHS], lanes;
  uint32_t amount_width; // of shift amounts; 0 for that of the value
  // For a real pipeline: amounts have the type of the value, and truth values have one bit. If it
  // is also ordinary, widths are powers of two and vectors fill a register.
  bool is_translated, is_ordinary;
  bool likes_vectors, likes_pointers, likes_small_numbers;
  uint32_t flag_odds; // a flag is set once in this many times; 0 for never
  Int constants[DRAFT_CONSTANTS];
  uint32_t constant_count;
} Draft;

static inline uint32_t draft_below(Draft *draft, uint32_t bound) {
  return random_below(draft->random, bound);
}
static inline bool draft_one_in(Draft *draft, uint32_t odds) {
  return random_one_in(draft->random, odds);
}
#define draft_among(draft, array) ((array)[draft_below(draft, COUNT_OF(array))])
#define draft_item(draft, vec) ((vec)->items[draft_below(draft, (vec)->count)])

static inline void draft_go_before(Draft *draft, Instr *instr) {
  draft->block = instr->block;
  draft->position = instr;
}

// ---- Choices (pick.c) ----

// Chooses the draft's widths and probabilities.
void pick_style(Draft *draft);
uint32_t pick_width(Draft *draft);
uint32_t pick_lanes(Draft *draft);
Type pick_type(Draft *draft);
// Fills in those of an instruction's types, by type index, that are NO_TYPE. False if none fit.
bool pick_types(Draft *draft, Opcode opcode, Type *types);
// A boundary, or a relative of one of the draft's recent constants.
Int pick_integer(Draft *draft, uint32_t width);
void draft_remember(Draft *draft, Int constant);
Int pick_float(Draft *draft, FloatFormat format);
int64_t pick_between(Draft *draft, int64_t least, int64_t most);
Flags pick_flags(Draft *draft, Flags allowed);
Opcode pick_opcode(Draft *draft);
// The index of one of the virtual registers that it reads, or -1.
int pick_use(Draft *draft, const Instr *instr);

// ---- Code from the opcode table (grow.c) ----

// `def = OPCODE uses...` at the draft's position, for a new def.
Reg draft_emit(Draft *draft, Opcode opcode, Type type, const Reg *uses, uint32_t use_count);
Reg grow_integer(Draft *draft, Type type, Int value);
Reg grow_constant(Draft *draft, Type type, bool is_float);
// An argument, an earlier value, a constant, undef, or a tree of at most `depth` levels.
Reg grow_value(Draft *draft, Type type, bool is_float, uint32_t depth);
// An instruction with grown operands. `types` is as for pick_types. NULL if it cannot be made.
Instr *grow_instr(Draft *draft, Opcode opcode, Type *types, uint32_t depth);
// The value with most of its bits fixed, or sign-extended from a few.
Reg grow_partly_known(Draft *draft, Reg value);
// One bit: mostly a comparison, or with `depth` a combination of them.
Reg grow_condition(Draft *draft, uint32_t depth);
// A pointer argument or a global, often with an offset of the kinds that addressing modes have.
Reg grow_address(Draft *draft);
// A new instruction that reads the value, if one can be found.
void grow_user(Draft *draft, Reg value);
// Chooses the predicate, immediate or mask at that index anew.
void grow_content(Draft *draft, Instr *instr, uint32_t index);
// The instruction's types by type index.
void instr_types(const Instr *instr, Type *types);
bool operand_wants_float(const Instr *instr, uint32_t index);

// ---- Code from elsewhere ----

// An instance of the form's pattern, which need not meet its guards (instance.c).
bool draft_instance(Draft *draft, const Form *form);
// Copies the instruction with those that feed it, as far as they are near and simple (slice.c).
// With `grows`, some of what lies beyond is grown instead of becoming arguments.
bool draft_slice(Draft *draft, const Instr *root, bool grows);
// Copies only the instruction, or also the constants and undefs that it reads.
void draft_alone(Draft *draft, const Instr *root, bool with_constants);
bool instr_suits_slice(const Instr *instr);

// ---- Mutations ----

// Each gives false if it does not apply to the instruction. The draft's position is before it.
typedef bool Disturbance(Draft *draft, Instr *instr);

// flow.c. An operand becomes one of two values, by a branch around a new block; a loop of a few
// iterations carries it; or it passes through a call, after which the draft must not be disturbed.
Disturbance branch_for_operand, loop_around, call_for_operand;
// disturb.c. An operand is stored as well, or is loaded.
Disturbance add_store, load_operand;

// Applies that mutation somewhere, or any one. The result may be invalid.
bool draft_disturb_by(Draft *draft, Disturbance *disturbance);
void draft_disturb(Draft *draft);
