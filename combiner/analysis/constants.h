// The different meanings that "is a constant" has in LLVM's rules. Each query names the LLVM helper
// that it corresponds to, for those who port a rule.
//
// Any register may be asked about, a physical one too. Wide results live in the scratch arena.
// No query follows more than LIMIT_NESTING copies and casts.
#pragma once

#include "combiner/worklist.h"

// Past COPYs between typed virtual registers and G_ASSERT_* (getSrcRegIgnoringCopies).
Reg reg_ignoring_copies(const Worklist *worklist, Reg reg);
Instr *def_ignoring_copies(const Worklist *worklist, Reg reg); // or NULL
// The same, or NULL if that has another opcode (getOpcodeDef).
Instr *def_with_opcode(const Worklist *worklist, Reg reg, uint32_t opcode);

// What may stand between a register and its constant.
typedef enum Reach {
  REACH_DIRECT, // nothing (getIConstantVRegVal, m_ICst)
  REACH_COPIES, // what def_ignoring_copies passes (an operand of a pattern)
  REACH_CASTS,  // COPY, G_TRUNC, G_SEXT, G_ZEXT, G_INTTOPTR (getIConstantVRegValWithLookThrough)
  REACH_ANYEXT, // those and G_ANYEXT, taken as G_SEXT
} Reach;

// A G_CONSTANT, as the value that `reg` has.
bool constant_int(Worklist *worklist, Reg reg, Reach reach, Int *value);

typedef struct FloatConstant {
  FloatFormat format;
  Int bits;
} FloatConstant;

// A G_FCONSTANT (getConstantFPVRegVal; getFConstantVRegValWithLookThrough). Whatever the reach, no
// cast that changes the bits is passed.
bool constant_float(Worklist *worklist, Reg reg, Reach reach, FloatConstant *value);

typedef enum UndefLanes {
  UNDEF_LANES_REFUSED,
  UNDEF_LANES_ALLOWED,
  UNDEF_BITS_REFUSED, // G_ANYEXT too, so that the register may stand for the constant
} UndefLanes;

typedef enum Literal { LITERAL_INT, LITERAL_FLOAT, LITERAL_BITS /* of either */ } Literal;

// A scalar within `reach`, or a splat: behind copies, a G_BUILD_VECTOR[_TRUNC] or a
// G_CONCAT_VECTORS of such, whose lanes are one constant within REACH_ANYEXT. The value is as wide
// as a lane.
bool constant_or_splat(Worklist *worklist, Reg reg, Literal wanted, Reach reach, UndefLanes undef,
                       FloatConstant *value);
// A scalar within `reach`, or a splat without undef lanes. With REACH_DIRECT this is m_ICstOrSplat,
// with REACH_CASTS isConstantOrConstantSplatVector.
bool constant_or_splat_int(Worklist *worklist, Reg reg, Reach reach, Int *value);
// A scalar behind copies, or a splat (m_GFCstOrSplat, isConstantOrConstantSplatVectorFP).
bool constant_or_splat_float(Worklist *worklist, Reg reg, UndefLanes undef, FloatConstant *value);

// The value of each lane of a scalar or G_BUILD_VECTOR behind copies, each within `reach`; NULL
// unless all are constants. With REACH_COPIES this is what matchUnaryPredicate tests.
const Int *constant_lanes(Worklist *worklist, Reg reg, Reach reach);

// What else counts as a constant for is_constant_like.
enum {
  CONSTANT_OR_FLOAT = 1 << 0,
  CONSTANT_OR_ADDRESS = 1 << 1, // of a global, frame object, block or jump table
};
// Directly a constant or undef, or a G_BUILD_VECTOR[_TRUNC] of such (isConstantOrConstantVector).
bool is_constant_like(const Worklist *worklist, Reg reg, unsigned also);
