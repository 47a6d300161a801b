// The target-independent opcodes, the instruction flags and the comparison predicates.
//
// mir/opcodes.def has one row an opcode: its operands, the constraints on its types, the flags that
// it may carry, its properties and a summary. Everything here is constant and pointer-free.
// mir/opcode_types.h applies the type constraints.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// LLVM 22's opcodes under LLVM 22's numbers, then those of later versions, then a target's own.
typedef enum Opcode {
#define OPCODE(name, ...) OP_##name,
#define GENERIC(name, ...) name,
#include "mir/opcodes.def"
  OPCODE_TARGET_FIRST,
  OPCODE_GENERIC_FIRST = G_ASSERT_SEXT,
  OPCODE_NEWER_FIRST = G_CTLS, // also how many target-independent opcodes LLVM 22 has
} Opcode;

// Instruction flags, from the lowest bit up in the order in which they are printed.
typedef uint32_t Flags;
enum {
  FLAG_FRAME_SETUP = 1 << 0,
  FLAG_FRAME_DESTROY = 1 << 1,
  FLAG_NNAN = 1 << 2,
  FLAG_NINF = 1 << 3,
  FLAG_NSZ = 1 << 4,
  FLAG_ARCP = 1 << 5,
  FLAG_CONTRACT = 1 << 6,
  FLAG_AFN = 1 << 7,
  FLAG_REASSOC = 1 << 8,
  FLAG_NUW = 1 << 9,
  FLAG_NSW = 1 << 10,
  FLAG_EXACT = 1 << 11,
  FLAG_NOFPEXCEPT = 1 << 12,
  FLAG_NOMERGE = 1 << 13,
  FLAG_UNPREDICTABLE = 1 << 14,
  FLAG_NOCONVERGENT = 1 << 15,
  FLAG_NNEG = 1 << 16,
  FLAG_DISJOINT = 1 << 17,
  FLAG_NUSW = 1 << 18,
  FLAG_SAMESIGN = 1 << 19,
  FLAG_INBOUNDS = 1 << 20,
  FLAG_NONNULL = 1 << 21,  // after LLVM 22
  FLAG_LR_SPLIT = 1 << 22, // after LLVM 22
  // Only an expansion has it. On a division: poison in place of undefined behaviour. On a G_ANYEXT:
  // a processor leaves zeros, though LLVM does not promise them. On a COPY to a physical register:
  // it clears the rest of a wider one.
  FLAG_SPECULATED = 1 << 23,
  FLAG_BIT_COUNT = 24,

  FLAGS_WRAP = FLAG_NUW | FLAG_NSW,
  FLAGS_FAST_MATH =
      FLAG_NNAN | FLAG_NINF | FLAG_NSZ | FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN | FLAG_REASSOC,
  // The poison-generating flags.
  FLAGS_POISON = FLAGS_WRAP | FLAG_EXACT | FLAG_NNEG | FLAG_DISJOINT | FLAG_NUSW | FLAG_SAMESIGN |
                 FLAG_INBOUNDS | FLAG_NNAN | FLAG_NINF | FLAG_NONNULL,
  // The flags that say nothing of the result, which any instruction may carry.
  FLAGS_NEUTRAL = FLAG_FRAME_SETUP | FLAG_FRAME_DESTROY | FLAG_NOFPEXCEPT | FLAG_NOMERGE |
                  FLAG_UNPREDICTABLE | FLAG_NOCONVERGENT | FLAG_LR_SPLIT,
};

// The spelling of one flag, such as "nsw" for FLAG_NSW.
const char *flag_name(Flags flag);
// The flag so spelled, or 0.
Flags flag_find(const char *name, size_t length);

// LLVM's numbers. A float predicate is a set of outcomes: 1 equal, 2 greater, 4 less, 8 unordered.
typedef enum Predicate {
  FCMP_FALSE,
  FCMP_OEQ,
  FCMP_OGT,
  FCMP_OGE,
  FCMP_OLT,
  FCMP_OLE,
  FCMP_ONE,
  FCMP_ORD,
  FCMP_UNO,
  FCMP_UEQ,
  FCMP_UGT,
  FCMP_UGE,
  FCMP_ULT,
  FCMP_ULE,
  FCMP_UNE,
  FCMP_TRUE,
  ICMP_EQ = 32,
  ICMP_NE,
  ICMP_UGT,
  ICMP_UGE,
  ICMP_ULT,
  ICMP_ULE,
  ICMP_SGT,
  ICMP_SGE,
  ICMP_SLT,
  ICMP_SLE,
} Predicate;

static inline bool predicate_is_float(Predicate predicate) { return predicate <= FCMP_TRUE; }
static inline bool predicate_is_integer(Predicate predicate) { return predicate >= ICMP_EQ; }
static inline bool predicate_is_equality(Predicate predicate) {
  return predicate == ICMP_EQ || predicate == ICMP_NE;
}
static inline bool predicate_is_signed(Predicate predicate) { return predicate >= ICMP_SGT; }
// The word inside intpred(...) or floatpred(...).
const char *predicate_name(Predicate predicate);
bool predicate_find(const char *name, size_t length, bool is_float, Predicate *found);
// The predicate that holds exactly when this one does not.
Predicate predicate_inverse(Predicate predicate);
// The predicate that gives the same answer with the operands exchanged.
Predicate predicate_swapped(Predicate predicate);

// What stands in one operand position of an opcode.
typedef enum SlotKind {
  SLOT_ANY,
  SLOT_REGISTER,
  SLOT_IMMEDIATE,             // a plain number
  SLOT_REGISTER_OR_IMMEDIATE, // LLVM does not say which, of some operands of targets' opcodes
  SLOT_INTEGER,               // a typed integer: i32 7
  SLOT_FLOAT,                 // a typed float: double 1.0
  SLOT_INTEGER_PREDICATE,
  SLOT_FLOAT_PREDICATE,
  SLOT_BLOCK,
  SLOT_FRAME_INDEX,
  SLOT_GLOBAL, // a global value or a symbol
  SLOT_CONSTANT_POOL,
  SLOT_JUMP_TABLE,
  SLOT_BLOCK_ADDRESS,
  SLOT_INTRINSIC,
  SLOT_SHUFFLE_MASK,
  SLOT_METADATA,
  SLOT_LANE_MASK,
} SlotKind;

enum {
  OPCODE_MAX_SLOTS = 6,
  OPCODE_MAX_TYPES = 3,
  OPCODE_NAME_SIZE = 40,
  SLOT_NAME_SIZE = 10,
  SLOT_UNTYPED = 0xff,
};

typedef struct Slot {
  uint8_t kind;       // SlotKind
  uint8_t type_index; // slots with one index have one type; SLOT_UNTYPED if it has none
  char name[SLOT_NAME_SIZE];
} Slot;

// How an instruction may have more operands than its opcode has slots.
typedef enum Variadic {
  VARIADIC_NONE,
  VARIADIC_DEFS,     // the first slot repeats (G_UNMERGE_VALUES)
  VARIADIC_USES,     // the last slot repeats (G_MERGE_VALUES, G_BUILD_VECTOR)
  VARIADIC_INCOMING, // pairs of a value and a block follow (phis)
  VARIADIC_FREE,     // anything follows; for intrinsics and STATEPOINT, defs may also precede
} Variadic;

// What a type, or each lane of it, may be. A plain `sN` counts as an integer and as a float.
enum {
  ELEMENT_INTEGER = 1 << 0,
  ELEMENT_FLOAT = 1 << 1,
  ELEMENT_POINTER = 1 << 2,
  ELEMENT_NUMBER = ELEMENT_INTEGER | ELEMENT_FLOAT,
  ELEMENT_INTEGER_OR_POINTER = ELEMENT_INTEGER | ELEMENT_POINTER,
  ELEMENT_ANY = ELEMENT_NUMBER | ELEMENT_POINTER,
};
enum {
  SHAPE_SCALAR = 1 << 0, // not a vector
  SHAPE_FIXED = 1 << 1,
  SHAPE_SCALABLE = 1 << 2,
  SHAPE_VECTOR = SHAPE_FIXED | SHAPE_SCALABLE,
  SHAPE_ANY = SHAPE_SCALAR | SHAPE_VECTOR,
};
// How a type stands to type 0 of the same instruction, and what it is used for.
enum {
  RELATION_SAME_LANES = 1 << 0,      // both are scalars, or vectors of one lane count
  RELATION_LANES_OR_SCALAR = 1 << 1, // a scalar, or a vector with as many lanes
  RELATION_NARROWER = 1 << 2,        // its elements are narrower than type 0's
  RELATION_WIDER = 1 << 3,           // its elements are wider than type 0's
  RELATION_SAME_ELEMENT = 1 << 4,    // both have the same element type
  RELATION_USUALLY_ELEMENT = 1 << 5, // the same, until a target widens the scalar side
  RELATION_SAME_SIZE = 1 << 6,       // another type of as many bits
  RELATION_SMALLER = 1 << 7,         // fewer bits in all
  RELATION_LARGER = 1 << 8,          // more bits in all
  RELATION_NOT_SMALLER = 1 << 9,
  RELATION_NOT_LARGER = 1 << 10,
  RELATION_PART = 1 << 11,        // two or more of it make up type 0
  RELATION_WHOLE = 1 << 12,       // it is made up of two or more of type 0
  RELATION_OTHER_SPACE = 1 << 13, // a pointer into another address space
  RELATION_BOOLEAN = 1 << 14,     // a truth value: one bit a lane, until a target widens it
  RELATION_WHOLE_BYTES = 1 << 15, // an even number of bytes a lane
  RELATION_TWO_BITS = 1 << 16,    // at least two bits a lane
  RELATIONS_OF_ONE_TYPE = RELATION_BOOLEAN | RELATION_WHOLE_BYTES | RELATION_TWO_BITS,
};

typedef struct TypeRule {
  uint8_t elements; // ELEMENT_*
  uint8_t shapes;   // SHAPE_*
  uint32_t relations;
} TypeRule;

enum {
  OPCODE_COMMUTATIVE = 1 << 0, // the first two uses may be exchanged
  OPCODE_MAY_LOAD = 1 << 1,
  OPCODE_MAY_STORE = 1 << 2,
  OPCODE_SIDE_EFFECTS = 1 << 3,
  OPCODE_TERMINATOR = 1 << 4,
  OPCODE_BRANCH = 1 << 5,
  OPCODE_INDIRECT_BRANCH = 1 << 6,
  OPCODE_BARRIER = 1 << 7,
  OPCODE_CALL = 1 << 8,
  OPCODE_RETURN = 1 << 9,
  OPCODE_CONVERGENT = 1 << 10,
  OPCODE_MAY_RAISE_FP_EXCEPTION = 1 << 11,
  OPCODE_META = 1 << 12,  // emits no machine code
  OPCODE_DEBUG = 1 << 13, // DBG_*
  OPCODE_LABEL = 1 << 14, // marks a position: the labels and CFI_INSTRUCTION
  OPCODE_TIED = 1 << 15,  // operand 1 is tied to operand 0
  OPCODE_HINT = 1 << 16,  // G_ASSERT_*: a copy that states a fact, and outlives selection
};

typedef struct OpcodeInfo {
  uint32_t properties; // OPCODE_COMMUTATIVE...
  Flags flags;         // those that it may carry beside FLAGS_NEUTRAL
  uint8_t slot_count;  // the least number of explicit operands
  uint8_t def_count;   // the first slots are the defs
  uint8_t type_count;
  uint8_t variadic; // Variadic
  TypeRule types[OPCODE_MAX_TYPES];
  Slot slots[OPCODE_MAX_SLOTS];
  char name[OPCODE_NAME_SIZE]; // as LLVM 22 spells it: "COPY", "G_ADD"
} OpcodeInfo;

extern const OpcodeInfo opcode_table[OPCODE_TARGET_FIRST];

static inline bool opcode_is_target(unsigned opcode) { return opcode >= OPCODE_TARGET_FIRST; }
// Whether it is one of the G_ opcodes of this table.
static inline bool opcode_is_generic(unsigned opcode) {
  return opcode >= OPCODE_GENERIC_FIRST && opcode < OPCODE_TARGET_FIRST;
}
static inline bool opcode_is_inline_asm(unsigned opcode) {
  return opcode == OP_INLINEASM || opcode == OP_INLINEASM_BR;
}

// The row of an opcode that is not a target's.
static inline const OpcodeInfo *opcode_info(Opcode opcode) { return &opcode_table[opcode]; }
static inline const char *opcode_name(Opcode opcode) { return opcode_table[opcode].name; }
// Whether an opcode that is not a target's has any of the properties.
static inline bool opcode_has(Opcode opcode, uint32_t properties) {
  return (opcode_table[opcode].properties & properties) != 0;
}

// One sentence on what the opcode does, in terms of its slot names.
const char *opcode_summary(Opcode opcode);
// The name that versions after LLVM 22 give it, or NULL if it was not renamed.
const char *opcode_newer_name(Opcode opcode);
// Finds an opcode by either spelling. It was the newer one if opcode_name() differs from `name`.
bool opcode_find(const char *name, size_t length, Opcode *found);
// The slot of operand `index` of `count` explicit operands, with repeats and phi pairs unfolded;
// NULL where the opcode says nothing.
const Slot *opcode_info_slot(const OpcodeInfo *info, size_t index, size_t count);
static inline const Slot *opcode_slot(Opcode opcode, size_t index, size_t count) {
  return opcode_info_slot(opcode_info(opcode), index, count);
}
