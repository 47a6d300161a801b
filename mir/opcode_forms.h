// The operand lists and type constraints that the rows of mir/opcodes.def name.
// Each FORM_ macro is part of an OpcodeInfo's initializer. Only mir/opcode.c includes this.
#pragma once

// clang-format off
#define SLOTS(defs, ...) .def_count = (defs), .slots = {__VA_ARGS__}, \
    .slot_count = sizeof((Slot[]){__VA_ARGS__}) / sizeof(Slot)
#define TYPES(...) .types = {__VA_ARGS__}, \
    .type_count = sizeof((TypeRule[]){__VA_ARGS__}) / sizeof(TypeRule)
#define MORE(how) .variadic = VARIADIC_##how

// Slots: a register of type 0, 1 or 2, or something untyped.
#define T0(name) {SLOT_REGISTER, 0, #name}
#define T1(name) {SLOT_REGISTER, 1, #name}
#define T2(name) {SLOT_REGISTER, 2, #name}
#define IS(kind, name) {SLOT_##kind, SLOT_UNTYPED, #name}
#define REG(name) IS(REGISTER, name)
#define IMM(name) IS(IMMEDIATE, name)

// Type rules: a scalar or vector of the elements, a scalar, a vector, or one with type 0's lanes.
#define RULE(elements, shapes, relations) {ELEMENT_##elements, SHAPE_##shapes, relations}
#define EITHER(elements) RULE(elements, ANY, 0)
#define SCALAR(elements) RULE(elements, SCALAR, 0)
#define VECTOR(elements) RULE(elements, VECTOR, 0)
#define LANEWISE(elements, relations) RULE(elements, ANY, RELATION_SAME_LANES | (relations))
#define ADDRESS SCALAR(POINTER)
#define TRUTH RULE(INTEGER, ANY, RELATION_BOOLEAN)
#define LANE_TRUTH LANEWISE(INTEGER, RELATION_BOOLEAN)

#define FORM_NONE MORE(NONE)
#define FORM_FREE MORE(FREE)
#define FORM_RESULT(rule) SLOTS(1, T0(dst)), TYPES(rule)
#define FORM_OPERAND(rule) SLOTS(0, T0(src)), TYPES(rule)
#define FORM_LEAF(rule, kind, name) SLOTS(1, T0(dst), IS(kind, name)), TYPES(rule)
#define FORM_UNARY(elements) SLOTS(1, T0(dst), T0(src)), TYPES(EITHER(elements))
#define FORM_BINARY(elements) SLOTS(1, T0(dst), T0(lhs), T0(rhs)), TYPES(EITHER(elements))
#define FORM_TERNARY SLOTS(1, T0(dst), T0(lhs), T0(rhs), T0(addend)), TYPES(EITHER(FLOAT))
#define FORM_IN_REGISTER(elements, name) \
    SLOTS(1, T0(dst), T0(src), IMM(name)), TYPES(EITHER(elements))
#define FORM_CONVERT(to, from, relations) \
    SLOTS(1, T0(dst), T1(src)), TYPES(EITHER(to), LANEWISE(from, relations))
#define FORM_EXTEND FORM_CONVERT(INTEGER, INTEGER, RELATION_NARROWER)
#define FORM_TRUNCATE FORM_CONVERT(INTEGER, INTEGER, RELATION_WIDER)
#define FORM_COUNT FORM_CONVERT(INTEGER, INTEGER, 0)
#define FORM_TO_INTEGER FORM_CONVERT(INTEGER, FLOAT, 0)
#define FORM_DIVREM SLOTS(2, T0(quotient), T0(remainder), T0(lhs), T0(rhs)), TYPES(EITHER(INTEGER))
#define FORM_SHIFT \
    SLOTS(1, T0(dst), T0(src), T1(amount)), TYPES(EITHER(INTEGER), LANEWISE(INTEGER, 0))
#define FORM_FUNNEL \
    SLOTS(1, T0(dst), T0(high), T0(low), T1(amount)), TYPES(EITHER(INTEGER), LANEWISE(INTEGER, 0))
#define FORM_OVERFLOW \
    SLOTS(2, T0(dst), T1(overflow), T0(lhs), T0(rhs)), TYPES(EITHER(INTEGER), LANE_TRUTH)
#define FORM_CARRY SLOTS(2, T0(dst), T1(overflow), T0(lhs), T0(rhs), T1(carry)), \
    TYPES(EITHER(INTEGER), LANE_TRUTH)
#define FORM_FIXED_POINT SLOTS(1, T0(dst), T0(lhs), T0(rhs), IMM(scale)), TYPES(EITHER(INTEGER))
#define FORM_BIT_FIELD \
    SLOTS(1, T0(dst), T0(src), T1(lsb), T1(width)), TYPES(SCALAR(INTEGER), SCALAR(INTEGER))
#define FORM_COMPARE(kind, elements) \
    SLOTS(1, T0(dst), IS(kind, predicate), T1(lhs), T1(rhs)), TYPES(TRUTH, LANEWISE(elements, 0))
#define FORM_THREE_WAY SLOTS(1, T0(dst), T1(lhs), T1(rhs)), \
    TYPES(RULE(INTEGER, ANY, RELATION_TWO_BITS), LANEWISE(INTEGER, 0))
#define FORM_SELECT SLOTS(1, T0(dst), T1(condition), T0(if_true), T0(if_false)), \
    TYPES(EITHER(ANY), RULE(INTEGER, ANY, RELATION_LANES_OR_SCALAR | RELATION_BOOLEAN))
#define FORM_SCALE SLOTS(1, T0(dst), T0(src), T1(exponent)), \
    TYPES(EITHER(FLOAT), RULE(INTEGER, ANY, RELATION_LANES_OR_SCALAR))
#define FORM_PARTS(whole, each) SLOTS(1, T0(dst), T1(part)), MORE(USES), TYPES(whole, each)
#define FORM_REDUCE(elements) SLOTS(1, T0(dst), T1(vector)), \
    TYPES(SCALAR(elements), RULE(elements, ANY, RELATION_USUALLY_ELEMENT))
#define FORM_REDUCE_IN_ORDER SLOTS(1, T0(dst), T1(start), T2(vector)), \
    TYPES(SCALAR(FLOAT), RULE(FLOAT, SCALAR, RELATION_USUALLY_ELEMENT), \
          RULE(FLOAT, VECTOR, RELATION_USUALLY_ELEMENT))
#define FORM_LOAD(elements) SLOTS(1, T0(dst), T1(address)), TYPES(EITHER(elements), ADDRESS)
#define FORM_INDEXED_LOAD(elements) \
    SLOTS(2, T0(dst), T1(updated), T1(base), T2(offset), IMM(pre)), \
    TYPES(EITHER(elements), ADDRESS, SCALAR(ANY))
#define FORM_ATOMIC(elements) \
    SLOTS(1, T0(old), T1(address), T0(value)), TYPES(EITHER(elements), ADDRESS)
#define FORM_INTRINSIC SLOTS(0, IS(INTRINSIC, id)), MORE(FREE)
#define FORM_MEMORY_COPY SLOTS(0, T0(to), T1(from), T2(size), IMM(tail)), \
    TYPES(ADDRESS, ADDRESS, SCALAR(INTEGER))

// Shorthands for the flag and property columns.
#define FAST FLAGS_FAST_MATH
#define COMMUTES OPCODE_COMMUTATIVE
#define LOADS OPCODE_MAY_LOAD
#define STORES OPCODE_MAY_STORE
#define UPDATES (OPCODE_MAY_LOAD | OPCODE_MAY_STORE)
#define EFFECTS OPCODE_SIDE_EFFECTS
#define CALLS (OPCODE_CALL | OPCODE_SIDE_EFFECTS | OPCODE_MAY_LOAD)
#define BRANCHES (OPCODE_BRANCH | OPCODE_TERMINATOR)
#define JUMPS (BRANCHES | OPCODE_BARRIER)
#define STRICT (OPCODE_SIDE_EFFECTS | OPCODE_MAY_RAISE_FP_EXCEPTION)
#define META OPCODE_META
#define DEBUG_INFO (OPCODE_META | OPCODE_DEBUG)
#define CONVERGES OPCODE_CONVERGENT
// clang-format on
