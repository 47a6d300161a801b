// Applies the type constraints of the opcode table.
//
// `types` holds one type for each of the opcode's type indices (OpcodeInfo.type_count), so to
// enumerate well-typed instructions, enumerate such lists and keep those that are accepted.
// Immediates, memory operands and widths that a target fixes (a G_PTR_ADD offset, a vector index)
// are not covered.
#pragma once

#include "mir/opcode.h"
#include "mir/type.h"

typedef enum TypeRigor {
  // What is valid at any stage: truth values and vector elements may have been widened.
  TYPES_VALID,
  // What the IR translator emits: truth values have one bit, elements match their vectors, floats
  // have a format, and only G_PTRTOINT and G_INTTOPTR turn pointers into numbers or back.
  TYPES_USUAL,
} TypeRigor;

// The first constraint that is broken. At most one of `elements`, `shapes` and `relation` is set.
typedef struct TypeFault {
  uint8_t type_index;
  uint8_t elements;  // the ELEMENT_* that it should have been
  uint8_t shapes;    // the SHAPE_* that it should have been
  uint32_t relation; // the RELATION_* that does not hold
} TypeFault;

// `fault` may be NULL. A NO_TYPE in the list stands for a type not yet chosen, and breaks nothing.
bool opcode_accepts_types(Opcode opcode, const Type *types, TypeRigor rigor, TypeFault *fault);
bool opcode_has_float_formats(Opcode opcode, const Type *types); // wherever it needs floats

// How often the repeated slot of a VARIADIC_DEFS or VARIADIC_USES opcode occurs, for accepted
// types; 1 for any other opcode.
uint32_t opcode_part_count(Opcode opcode, const Type *types);

// The cast between two types in the family of G_BITCAST or of an extension; COPY if none is needed.
Opcode resized_opcode(Opcode family, Type to, Type from);
