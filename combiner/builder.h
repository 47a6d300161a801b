// Builds instructions for rules, like LLVM's MachineIRBuilder and CSEMIRBuilder.
//
// Instructions go directly before the insertion point, in the order built. The shared style may
// instead fold to a constant, or CSE to an identical instruction of the same block, which is
// hoisted if it comes later. If the result must be in a given register, a COPY is then built. Wide
// constants and shuffle masks are copied, so they may live in the worklist's scratch arena.
#pragma once

#include "combiner/worklist.h"

typedef enum BuildStyle {
  BUILD_SHARED,  // folds constants, then does CSE
  BUILD_PATTERN, // neither, but build_int and build_float do CSE
  BUILD_PRIVATE, // neither
} BuildStyle;

typedef struct Builder {
  Worklist *worklist;
  Block *block;
  Instr *position; // NULL for the end of the block; it must not have been erased
  BuildStyle style;
  const InstrExtra *extra; // the debug location that new instructions get; may be NULL
  // Of new registers. With REG_BANK_NONE, after RegBankSelect they get that of their instruction's
  // first operand, or else of the root's last.
  RegBank bank;
} Builder;

// Builds before `instr`, with its debug location.
Builder builder_before(Worklist *worklist, Instr *instr, BuildStyle style);

// Where a result goes: a register that exists, or else a new one of a type.
typedef struct Destination {
  Reg reg;
  Type type;
} Destination;

static inline Destination into_reg(Reg reg) { return (Destination){.reg = reg}; }
static inline Destination into_new(Type type) { return (Destination){.type = type}; }

// Gives the instruction whose defs hold the results, which need not have this opcode.
// A G_CONSTANT or G_FCONSTANT is better made with build_int or build_float.
Instr *build_instr(Builder *builder, uint32_t opcode, const Destination *destinations,
                   uint32_t destination_count, const Operand *sources, uint32_t source_count,
                   Flags flags);

// Each of the rest gives the register that holds the result.

// For a vector, one scalar constant and a G_BUILD_VECTOR, or a G_SPLAT_VECTOR if it is scalable.
// The value is sign-extended or truncated to the width of a lane.
Reg build_int(Builder *builder, Destination to, Int value);
Reg build_i64(Builder *builder, Destination to, int64_t value);
Reg build_float(Builder *builder, Destination to, FloatFormat format, Int bits);
Reg build_splat(Builder *builder, Destination to, Reg scalar);

Reg build_undef(Builder *builder, Destination to);
Reg build_copy(Builder *builder, Destination to, Reg source);
Reg build_unary(Builder *builder, uint32_t opcode, Destination to, Reg source, Flags flags);
Reg build_binary(Builder *builder, uint32_t opcode, Destination to, Reg left, Reg right,
                 Flags flags);
// Any opcode whose sources are all registers.
Reg build_from_regs(Builder *builder, uint32_t opcode, Destination to, const Reg *sources,
                    uint32_t count, Flags flags);
// G_ICMP or G_FCMP, by the predicate.
Reg build_compare(Builder *builder, Predicate predicate, Destination to, Reg left, Reg right,
                  Flags flags);
// The cast that resized_opcode chooses.
Reg build_resize(Builder *builder, Opcode family, Destination to, Reg source);
// G_LOAD, G_SEXTLOAD or G_ZEXTLOAD. The memory operand is copied.
Reg build_load(Builder *builder, Opcode opcode, Destination to, Reg address,
               const MemoryOperand *memory);
void build_store(Builder *builder, Reg value, Reg address, const MemoryOperand *memory);
