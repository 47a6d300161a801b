// Instructions, their operands and their memory operands. mir/function.h has the edits, which keep
// the use lists right: never assign an operand's register or role directly.
#pragma once

#include "base/vec.h"
#include "mir/field.h"
#include "mir/opcode.h"
#include "mir/target.h"
#include "mir/type.h"

typedef struct Block Block;
typedef struct Instr Instr;

typedef enum OperandKind {
  OPERAND_REG,
  OPERAND_IMMEDIATE,       // 42
  OPERAND_INT,             // i32 42
  OPERAND_FLOAT,           // float 1.0
  OPERAND_BLOCK,           // %bb.1
  OPERAND_PREDICATE,       // intpred(eq)
  OPERAND_INTRINSIC,       // intrinsic(@llvm.trap)
  OPERAND_SHUFFLE_MASK,    // shufflemask(0, undef)
  OPERAND_FRAME_INDEX,     // %stack.0, %fixed-stack.0
  OPERAND_CONSTANT_POOL,   // %const.0 + 4
  OPERAND_JUMP_TABLE,      // %jump-table.0
  OPERAND_TARGET_INDEX,    // target-index(name) + 4
  OPERAND_GLOBAL,          // @name + 4
  OPERAND_EXTERNAL_SYMBOL, // &name + 4
  OPERAND_MC_SYMBOL,       // <mcsymbol name>
  OPERAND_BLOCK_ADDRESS,   // blockaddress(@f, %ir-block.b) + 4
  OPERAND_REG_MASK,        // csr_aarch64_aapcs, CustomRegMask(...)
  OPERAND_LIVE_OUT,        // liveout(...)
  OPERAND_METADATA,        // !12, !DIExpression()
  OPERAND_CFI,             // def_cfa_offset 16
  OPERAND_INSTR_REF,       // dbg-instr-ref(1, 0)
  OPERAND_LANE_MASK,       // lanemask(0x3)
} OperandKind;

// The role and state of a register operand.
enum {
  REG_DEF = 1 << 0,
  REG_IMPLICIT = 1 << 1,
  REG_DEAD = 1 << 2,
  REG_KILLED = 1 << 3,
  REG_UNDEF = 1 << 4,
  REG_INTERNAL = 1 << 5,
  REG_EARLY_CLOBBER = 1 << 6,
  REG_DEBUG = 1 << 7, // set on the uses of debug instructions, which do not keep a value alive
  REG_RENAMABLE = 1 << 8,
};

// The state of an OPERAND_INT whose literal did not fit its type: i8 300.
enum { INT_TRUNCATED = 1 << 15 };

enum { SHUFFLE_UNDEF = -1, MOST_TIED_OPERANDS = UINT8_MAX };

typedef struct Operand Operand;
struct Operand {
  uint8_t kind;    // OperandKind
  uint8_t tied_to; // the index of the operand that it is tied to, plus 1; or 0
  uint16_t state;  // REG_*
  union {
    Reg reg;
    uint32_t float_format; // FloatFormat of an OPERAND_FLOAT
    int32_t index;         // of a frame object, constant, jump table or target index
  };
  SubRegIndex subreg;
  uint16_t target_flags;
  uint32_t offset_in_source; // 0 if it was not read from text
  union {
    struct { // a virtual register: its place in the list of defs or of uses
      Instr *parent;
      Operand *next, *previous;
    };
    struct {
      int64_t immediate; // also a lane mask
      Str spelling;      // of a flag word of inline assembly, if it is printed as it was read
    };
    struct {
      Int value;          // OPERAND_INT, or the bits of an OPERAND_FLOAT
      const Str *literal; // of a float in the notation of a later LLVM; or NULL
    };
    Block *block;
    Predicate predicate;
    Intrinsic intrinsic;
    struct {
      const int32_t *lanes;
      uint32_t count;
    } mask;
    struct {
      Str text;       // a name as printed but without its sigil, or the whole of an opaque operand
      int64_t offset; // also for the kinds that have an `index`
    };
    struct {
      Str name; // empty for a custom set
      const uint32_t *set;
    } regs;
  };
};

static inline Operand operand_use(Reg reg) { return (Operand){.kind = OPERAND_REG, .reg = reg}; }
static inline Operand operand_def(Reg reg) {
  return (Operand){.kind = OPERAND_REG, .state = REG_DEF, .reg = reg};
}
static inline Operand operand_immediate(int64_t immediate) {
  return (Operand){.kind = OPERAND_IMMEDIATE, .immediate = immediate};
}
// The limbs of a wide value must live as long as the function.
static inline Operand operand_int(Int value) {
  return (Operand){.kind = OPERAND_INT, .value = value};
}
static inline Operand operand_float(FloatFormat format, Int bits) {
  return (Operand){.kind = OPERAND_FLOAT, .float_format = format, .value = bits};
}
static inline Operand operand_block(Block *block) {
  return (Operand){.kind = OPERAND_BLOCK, .block = block};
}
static inline Operand operand_predicate(Predicate predicate) {
  return (Operand){.kind = OPERAND_PREDICATE, .predicate = predicate};
}

static inline bool operand_is_reg(const Operand *operand) { return operand->kind == OPERAND_REG; }
static inline bool operand_is_vreg(const Operand *operand) {
  return operand_is_reg(operand) && reg_is_virtual(operand->reg);
}
static inline bool operand_is_physical(const Operand *operand) {
  return operand_is_reg(operand) && reg_is_physical(operand->reg);
}
static inline bool operand_is_def(const Operand *operand) { return operand->state & REG_DEF; }
static inline bool operand_is_use(const Operand *operand) {
  return operand_is_reg(operand) && !operand_is_def(operand);
}
static inline bool operand_is_vreg_use(const Operand *operand) {
  return operand_is_vreg(operand) && !operand_is_def(operand);
}
static inline bool operand_is_implicit(const Operand *operand) {
  return operand->state & REG_IMPLICIT;
}
// The mark means nothing where the opcode, by its DESC_* properties, asks more than a class.
static inline bool operand_is_renamable(const Operand *operand, uint32_t properties) {
  uint32_t fixing =
      operand_is_def(operand) ? DESC_EXTRA_DEF_ALLOCATION : DESC_EXTRA_SOURCE_ALLOCATION;
  return (operand->state & REG_RENAMABLE) && reg_is_physical(operand->reg) &&
         !(properties & fixing);
}

// Whether they denote the same thing in the same role; kill and dead marks do not count.
bool operand_equal(const Operand *a, const Operand *b);
uint64_t operand_hash(const Operand *operand);

typedef enum Ordering {
  ORDERING_NONE,
  ORDERING_UNORDERED,
  ORDERING_MONOTONIC,
  ORDERING_ACQUIRE,
  ORDERING_RELEASE,
  ORDERING_ACQ_REL,
  ORDERING_SEQ_CST,
} Ordering;

enum {
  MEMORY_LOAD = 1 << 0,
  MEMORY_STORE = 1 << 1,
  MEMORY_VOLATILE = 1 << 2,
  MEMORY_NON_TEMPORAL = 1 << 3,
  MEMORY_DEREFERENCEABLE = 1 << 4,
  MEMORY_INVARIANT = 1 << 5,
  MEMORY_FIRST_TARGET_FLAG = 1 << 6,
};

// What the address is known to be based on.
typedef enum MemoryBase {
  MEMORY_BASE_UNKNOWN,
  MEMORY_BASE_IR,          // `text` is the whole reference: %ir.p, @g, `ptr null`
  MEMORY_BASE_FRAME_INDEX, // `frame_index`
  MEMORY_BASE_STACK,
  MEMORY_BASE_GOT,
  MEMORY_BASE_JUMP_TABLE,
  MEMORY_BASE_CONSTANT_POOL,
  MEMORY_BASE_OTHER, // `text` is the whole of it: call-entry @f, custom "name"
} MemoryBase;

// The metadata of an access, each as it is printed (`!3`), or empty.
typedef struct MemoryMetadata {
  Str sync_scope, tbaa, alias_scope, noalias, noalias_address_space, range;
} MemoryMetadata;

// Instructions may share one, so change a copy.
typedef struct MemoryOperand {
  uint16_t flags;           // MEMORY_*
  uint8_t base;             // MemoryBase
  uint8_t base_align_log2;  // of the address without `offset`
  uint8_t ordering;         // Ordering
  uint8_t failure_ordering; // of a compare-and-exchange
  uint32_t address_space;
  int32_t frame_index;
  Type type; // NO_TYPE for unknown-size
  int64_t offset;
  Str text;
  const MemoryMetadata *metadata; // NULL if there is none
} MemoryOperand;

// In bytes, of the address itself.
static inline uint64_t memory_alignment(const MemoryOperand *memory) {
  uint64_t bits = UINT64_C(1) << memory->base_align_log2 | (uint64_t)memory->offset;
  return bits & -bits;
}
// Neither volatile nor atomic.
static inline bool memory_is_simple(const MemoryOperand *memory) {
  return !(memory->flags & MEMORY_VOLATILE) && memory->ordering == ORDERING_NONE;
}

// What few instructions have, each as it is printed, or empty. Shared, so change a copy.
typedef struct InstrExtra {
  Str debug_location;
  Str pre_symbol, post_symbol, heap_alloc_marker, pc_sections, mmra, deactivation_symbol;
  uint32_t cfi_type, debug_number;
  const Field *call_site, *called_global; // its entries in the header, or NULL
} InstrExtra;

struct Instr {
  Instr *previous, *next;
  Block *block; // NULL before it is inserted and after it is erased
  Operand *operands;
  uint32_t operand_count, operand_capacity;
  uint32_t opcode;           // an Opcode, or one of the target's
  uint32_t flags;            // FLAG_*
  uint32_t id;               // below Function.instr_id_count, for side tables; see instr_renew
  uint32_t offset_in_source; // 0 if it was not read from text
  uint64_t order;            // ascends within a block: see instr_precedes
  const MemoryOperand **memory;
  uint32_t memory_count;
  bool bundled_with_previous;
  uint8_t generation;      // in a pass: how many rewrites in a row led to it, up to 255
  const InstrExtra *extra; // may be NULL
};

// For a walk along a long block, whose instructions the reader has put in memory in order.
static inline void instr_read_ahead(const Instr *instr) {
  enum { DISTANCE = 2048 };
  __builtin_prefetch((const char *)instr + DISTANCE);
  __builtin_prefetch((const char *)(instr + 1) + DISTANCE);
}

static inline Reg instr_reg(const Instr *instr, uint32_t index) {
  return instr->operands[index].reg;
}
// The explicit defs that the operands begin with.
static inline uint32_t instr_def_count(const Instr *instr) {
  uint32_t count = 0;
  while (count < instr->operand_count &&
         (instr->operands[count].state & (REG_DEF | REG_IMPLICIT)) == REG_DEF)
    count++;
  return count;
}
// The operands before the implicit ones.
static inline uint32_t instr_explicit_count(const Instr *instr) {
  uint32_t count = instr->operand_count;
  while (count && operand_is_reg(&instr->operands[count - 1]) &&
         operand_is_implicit(&instr->operands[count - 1]))
    count--;
  return count;
}
// For two instructions of one block; constant time.
static inline bool instr_precedes(const Instr *a, const Instr *b) { return a->order < b->order; }
static inline bool instr_is_phi(const Instr *instr) {
  return instr->opcode == G_PHI || instr->opcode == OP_PHI;
}
// The index of the value that the phi takes from a block, or 0.
static inline uint32_t phi_entry(const Instr *phi, const Block *from) {
  for (uint32_t i = 1; i + 1 < phi->operand_count; i += 2)
    if (phi->operands[i + 1].kind == OPERAND_BLOCK && phi->operands[i + 1].block == from)
      return i;
  return 0;
}
static inline bool instr_is_extension(const Instr *instr) {
  return instr->opcode == G_ANYEXT || instr->opcode == G_SEXT || instr->opcode == G_ZEXT;
}
// Plain or extending, but not indexed.
static inline bool instr_is_load(const Instr *instr) {
  return instr->opcode == G_LOAD || instr->opcode == G_SEXTLOAD || instr->opcode == G_ZEXTLOAD;
}
static inline bool instr_is_debug(const Instr *instr) {
  return instr->opcode == OP_DBG_VALUE || instr->opcode == OP_DBG_VALUE_LIST ||
         instr->opcode == OP_DBG_INSTR_REF || instr->opcode == OP_DBG_PHI ||
         instr->opcode == OP_DBG_LABEL;
}

#define each_operand(operand, instr)                                                               \
  for (Operand *operand = (instr)->operands;                                                       \
       operand && operand < (instr)->operands + (instr)->operand_count; operand++)
// Like vec_any.
#define any_operand(operand, instr, condition) each_finds(each_operand (operand, instr), condition)
