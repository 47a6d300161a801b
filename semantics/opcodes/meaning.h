// What each generic opcode computes, written once in the primitives of semantics/term/term.h. The
// constant folder, rule guards, the interpreter and the prover all come here.
//
// It covers the opcodes whose results depend on their operands alone, and COPY. Memory, addresses
// and control flow are the interpreter's (semantics/interpreter/interpreter.h). Types must satisfy
// the verifier.
//
//   Value sum = value_new(d, type);
//   Value operands[] = {a, b};
//   Operation add = {.opcode = G_ADD, .flags = flags_term(FLAG_NSW), .operands = operands,
//                    .operand_count = 2, .results = &sum, .result_count = 1};
//   Term undefined = term_bool(false);
//   meaning_apply(d, &add, &undefined);
#pragma once

#include "mir/instr.h"
#include "semantics/term/term.h"

enum { VSCALE_BITS = 10 }; // of the factor by which scalable vectors are longer

typedef struct Lane {
  Term bits;
  Term poison; // a truth value; where it holds, `bits` means nothing
} Lane;

// A scalar has one lane.
typedef struct Value {
  Type type;
  Lane *lanes;
} Value;

static inline Lane lane_of(Term bits) { return (Lane){bits, term_bool(false)}; }
// G_IMPLICIT_DEF also stands for poison. Where LLVM's combines rely on that, it is a term_doubt.
static inline Lane lane_doubting_undef(Domain *d, Lane lane) {
  if (term_holds_undef(lane.bits) || (d->mode == CHOOSE_UNKNOWN && !term_is_constant(lane.bits)))
    lane.poison = term_or(d, lane.poison, term_doubt(d, 1));
  return lane;
}
static inline Lane lane_select(Domain *d, Term condition, Lane a, Lane b) {
  return (Lane){term_ite(d, condition, a.bits, b.bits), term_ite(d, condition, a.poison, b.poison)};
}
static inline uint32_t value_lane_count(Value value) { return type_lane_count(value.type); }

static inline Term value_any_poison(Domain *d, Value value) {
  Term poison = term_bool(false);
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    poison = term_or(d, poison, value.lanes[i].poison);
  return poison;
}

// Room for a value, its lanes not yet set.
static inline Value value_new(Domain *d, Type type) {
  return (Value){type, arena_alloc_uninitialized(d->arena, type_lane_count(type) * sizeof(Lane))};
}
// A value with `bits` in each lane.
Value value_splat(Domain *d, Type type, Term bits);
// An operand that is not a register.
static inline Value value_immediate(Domain *d, Term bits) {
  return value_splat(d, type_scalar(bits.width), bits);
}
// Any operand but a register, as Operation takes it.
Value value_of_constant(Domain *d, const Operand *operand);
// A float constant, in the type that holds its format.
static inline Value value_float(Domain *d, FloatFormat format, Term bits) {
  return value_splat(d, type_make(format == FLOAT_BFLOAT ? TYPE_BFLOAT : TYPE_SCALAR, bits.width),
                     bits);
}
// The value as a further use sees it: any undef that it was computed from is chosen anew. The first
// use takes the value itself. It only does anything in CHOOSE_SYMBOLIC.
Value value_reuse(Domain *d, Value value);
// Reads the bits of `from` as another type, as G_BITCAST does. High bits are dropped, or added as
// zeros.
Value value_convert(Domain *d, Value from, Type type, bool big_endian);
// `a` where the condition holds, else `b`. They have one type.
Value value_select(Domain *d, Term condition, Value a, Value b);

// Flags as Operation takes them. For symbolic ones: term_and(variable, flags_term(allowed)).
static inline Term flags_term(Flags flags) { return term_word(FLAG_BIT_COUNT, flags); }

typedef struct Operation {
  Opcode opcode;
  Term flags;
  // Every explicit operand after the defs, in MIR's order. An immediate, the `i32 7` or the float's
  // bits of a constant, or a predicate (LLVM's number, 6 bits or more) is a value_immediate. These
  // may be symbolic, but not the offsets of G_EXTRACT, G_INSERT and the subvector opcodes, nor
  // scales and rounding modes. A shuffle mask is a Value of 32-bit lanes, -1 for undef.
  const Value *operands;
  Value *results; // from value_new, sharing no lanes with an operand; their lanes are filled in
  uint32_t operand_count;
  uint32_t result_count;
  bool big_endian;       // the order of lanes in G_BITCAST
  bool true_is_all_ones; // of a truth value wider than a bit; otherwise it is 1
} Operation;

// Whether meaning_apply knows the opcode. A target's own are expanded first: meanings/expand.h.
bool meaning_exists(Opcode opcode);
// Fills in the results, and ors the condition for undefined behaviour into *undefined. False if the
// opcode has no meaning here, or none at these types (scalable vectors, floats of 24 bits).
bool meaning_apply(Domain *d, const Operation *operation, Term *undefined);

// Whether an integer predicate holds. `predicate` is LLVM's number, and may be symbolic.
Term meaning_compare(Domain *d, Term predicate, Term a, Term b);

// One sentence on when the opcode gives poison, makes a choice or is undefined behaviour, beyond
// passing on the poison of its operands; or NULL if it never does.
const char *meaning_hazards(Opcode opcode);

// Whether two addresses lie in different halves of the address space, as the fence divides it.
Term meaning_crosses_fence(Domain *d, Term from, Term to);

// What a condition of any width says. One that is even but not 0 may count as either.
Term meaning_condition(Domain *d, Term condition);

// The flags under which a float result has no exact definition.
enum { MEANING_LOOSE_FLAGS = FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN | FLAG_REASSOC };
