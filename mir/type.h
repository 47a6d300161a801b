// The types of generic virtual registers (LLVM's low-level types), passed by value.
#pragma once

#include "base/buf.h"
#include "mir/float.h"

// What a scalar, or each lane of a vector, is. The spelling is kept as it was read.
typedef enum TypeKind {
  TYPE_NONE,
  TYPE_SCALAR,  // sN: an integer or a float
  TYPE_INTEGER, // iN
  TYPE_FLOAT,   // fN
  TYPE_BFLOAT,  // bf16
  TYPE_POINTER, // pA
  TYPE_TOKEN,   // s0
} TypeKind;

typedef union Type {
  struct {
    uint64_t bits : 20; // of one lane
    uint64_t kind : 3;  // TypeKind
    uint64_t scalable : 1;
    uint64_t address_space : 24;
    uint64_t lanes : 16; // 0 unless it is a vector
  };
  uint64_t packed;
} Type;

enum { TYPE_MAX_BITS = (1 << 20) - 1 };

#define NO_TYPE ((Type){.packed = 0})

static inline Type type_make(TypeKind kind, uint32_t bits) {
  return (Type){.kind = kind, .bits = bits};
}
static inline Type type_scalar(uint32_t bits) { return type_make(TYPE_SCALAR, bits); }
static inline Type type_pointer(uint32_t address_space, uint32_t bits) {
  return (Type){.kind = TYPE_POINTER, .bits = bits, .address_space = address_space};
}
static inline Type type_element(Type type) {
  type.lanes = 0;
  type.scalable = false;
  return type;
}
// A fixed vector, or the element itself for one lane.
static inline Type type_vector(uint32_t lanes, Type element) {
  element = type_element(element);
  element.lanes = lanes > 1 ? lanes : 0;
  return element;
}
// The lanes of `shape`, each an `element`.
static inline Type type_with_element(Type shape, Type element) {
  element.lanes = shape.lanes;
  element.scalable = shape.scalable;
  return element;
}
// The lanes of `shape`, each an integer of that width, spelt iN unless `shape` is spelt sN or pA.
static inline Type type_with_bits(Type shape, uint32_t bits) {
  bool is_typed = shape.kind >= TYPE_INTEGER && shape.kind <= TYPE_BFLOAT;
  return type_with_element(shape, type_make(is_typed ? TYPE_INTEGER : TYPE_SCALAR, bits));
}

static inline bool type_is_valid(Type type) { return type.kind != TYPE_NONE; }
static inline bool type_is_vector(Type type) { return type.lanes != 0; }
static inline bool type_is_fixed_vector(Type type) { return type.lanes && !type.scalable; }
static inline bool type_is_token(Type type) { return type.kind == TYPE_TOKEN; }
static inline bool type_has_pointers(Type type) { return type.kind == TYPE_POINTER; }
static inline bool type_is_pointer(Type type) { return type_has_pointers(type) && !type.lanes; }
// Neither a vector nor a pointer. As in LLVM, a token counts.
static inline bool type_is_scalar(Type type) {
  return type_is_valid(type) && !type_has_pointers(type) && !type.lanes;
}
// 1 for a scalar; the least number for a scalable vector.
static inline uint32_t type_lane_count(Type type) { return type.lanes ? type.lanes : 1; }
static inline uint32_t type_lane_bits(Type type) { return type.bits; }
static inline uint64_t type_bits(Type type) { return (uint64_t)type.bits * type_lane_count(type); }
static inline uint64_t type_bytes(Type type) { return (type_bits(type) + 7) / 8; }
static inline bool type_same_lanes(Type a, Type b) {
  return a.lanes == b.lanes && a.scalable == b.scalable;
}

static inline bool type_identical(Type a, Type b) { return a.packed == b.packed; }
// The same for types that are equal, so fit for hashing.
static inline Type type_erased(Type type) {
  if (type.kind >= TYPE_INTEGER && type.kind <= TYPE_BFLOAT)
    type.kind = TYPE_SCALAR;
  return type;
}
// s32 equals both i32 and f32, which differ from each other.
static inline bool type_equal(Type a, Type b) {
  return type_identical(a, b) || type_identical(type_erased(a), b) ||
         type_identical(a, type_erased(b));
}
static inline bool type_same_element(Type a, Type b) {
  return type_equal(type_element(a), type_element(b));
}

// The format of a lane used as a float, or FLOAT_NONE.
static inline FloatFormat type_float_format(Type type) {
  if (type.kind == TYPE_BFLOAT)
    return FLOAT_BFLOAT;
  bool may_be_float = type.kind == TYPE_SCALAR || type.kind == TYPE_FLOAT;
  return may_be_float ? float_format_of_width(type.bits) : FLOAT_NONE;
}

// As MIR spells it: s32, p1, <vscale x 4 x f32>.
void type_print(Buf *out, Type type);
const char *type_text(Arena *arena, Type type);
