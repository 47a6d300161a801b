// The primitives in which opcode semantics are written: bit vectors, truth values and floats.
//
// A Term is an immutable value of 16 bytes, made in a Domain. Constants fold at once, with no call
// or allocation up to 64 bits, and mix freely with symbolic terms: code that is given constants
// computes, and the same code given variables builds a formula for semantics/smt/solver.h.
//
// A truth value is a term of one bit. The operands of an operation have one width unless stated.
// Operations are total, as in SMT-LIB: x / 0 is all ones, x % 0 is x, an oversized shift saturates.
#pragma once

#include "mir/float.h"

typedef enum TermKind {
  TERM_WORD,     // a constant of at most 64 bits
  TERM_WIDE,     // a wider constant
  TERM_PARTIAL,  // some bits are not known (CHOOSE_UNKNOWN)
  TERM_SYMBOLIC, // a formula over variables
} TermKind;

typedef struct Term {
  uint32_t width;
  uint16_t kind; // TermKind
  uint16_t tag;  // for its holder to use; it means nothing to the operations
  union {
    uint64_t word;
    const uint64_t *limbs;
    const struct Partial *partial;
    struct Node *node;
  };
} Term;

// What `term_choose` gives.
typedef enum ChooseMode {
  CHOOSE_FIXED,    // the bits of `fill`: one legal execution
  CHOOSE_UNKNOWN,  // unknown bits: what is then known of a result holds in every legal execution
  CHOOSE_SYMBOLIC, // a new variable
} ChooseMode;

// Names the choices of CHOOSE_SYMBOLIC, so that two versions of some code can make the same ones.
// With one, term_reuse and term_freeze do nothing: its owner keeps the uses of an undef apart.
typedef struct Chooser {
  Term (*choose)(struct Chooser *chooser, uint32_t width, unsigned holds);
  uint64_t subject; // stands for the operands of the operation that is choosing
} Chooser;

// `Domain d = {.arena = arena}` computes on constants. It owns nothing outside the arena.
typedef struct Domain {
  Arena *arena;
  ChooseMode mode;
  uint64_t fill;
  uint32_t choice_count; // how many choices were made, so a folder can tell that there was one
  bool is_before; // set it while evaluating the code to be refined: the solver may pick its choices
  bool is_on_undef;    // an operation on undef is done anew at each use, and so are its own choices
  bool charges_flags;  // LEEWAY_FLAGS counts against the new code; a rule's flags are judged apart
  Term null_step;      // if it has a width: an inbounds step of the old code's went from or to null
  Term fence;          // no object crosses this address or its opposite; 0 for wider pointers
  Chooser *chooser;    // or NULL
  struct Graph *graph; // the symbolic terms
  struct SolverSession *session; // or NULL: see solver_session_new
} Domain;

// ---- Constants and variables ----

static inline Term term_word(uint32_t width, uint64_t word) { // width <= 64
  return (Term){.width = width, .word = word & word_mask(width)};
}
static inline Term term_bool(bool truth) { return (Term){.width = 1, .word = truth}; }
static inline Term term_from_int(Int value) {
  return (Term){.width = value.width, .kind = !int_is_small(value), .word = value.word};
}
static inline Term term_u64(Domain *d, uint32_t width, uint64_t value) {
  return width <= INT_WORD_BITS ? term_word(width, value)
                                : term_from_int(int_from_u64(d->arena, width, value));
}
static inline Term term_i64(Domain *d, uint32_t width, int64_t value) {
  return width <= INT_WORD_BITS ? term_word(width, (uint64_t)value)
                                : term_from_int(int_from_i64(d->arena, width, value));
}
static inline Term term_signed_min(Domain *d, uint32_t width) {
  return term_from_int(int_signed_min(d->arena, width));
}
static inline Term term_signed_max(Domain *d, uint32_t width) {
  return term_from_int(int_signed_max(d->arena, width));
}

static inline bool term_is_constant(Term a) { return a.kind <= TERM_WIDE; }
static inline Int term_int(Term constant) {
  return (Int){.width = constant.width, .word = constant.word};
}
// Whether a truth value is known now. A symbolic one is neither.
static inline bool term_is_true(Term a) { return a.kind == TERM_WORD && a.word; }
static inline bool term_is_false(Term a) { return a.kind == TERM_WORD && !a.word; }
// Whether two terms are the same constant or the same formula.
bool term_identical(Term a, Term b);
// Equal for identical terms.
uint64_t term_hash(Term a);

// A new input, which the solver may set to anything.
Term term_variable(Domain *d, uint32_t width);
// A nondeterministic choice, fixed from now on: G_FREEZE, the bits of a NaN.
Term term_choose(Domain *d, uint32_t width);
// The same, but it is chosen again at each further use: see term_reuse.
Term term_undef(Domain *d, uint32_t width);
// A choice that no proof may rely on and no counterexample may depend on. It is zero in proofs and
// in executions. It is for cases on which LLVM's own sources disagree.
Term term_doubt(Domain *d, uint32_t width);

typedef enum LeewayKind {
  LEEWAY_FLAGS,     // fast-math flags that loosen rounding
  LEEWAY_LIBRARY,   // the last bit (ulp) of a libm function's result
  LEEWAY_ORDER,     // of the operations in a reduction or a power
  LEEWAY_CONDITION, // which bits of a wide condition the target tests
  LEEWAY_BOUNDS,    // whether the flags of a G_PTR_ADD hold outside its object
} LeewayKind;

typedef struct Leeway {
  LeewayKind kind;
  Term licence; // a set of bits, such as flags; with none there is no leeway
  Term subject; // what is left open: the operands, or the exact result
} Leeway;

// Under-specified behaviour, such as fast-math rounding. It is a term_doubt, but a proof must hold
// for any value of it in the new code. The old code can match it only where it has one of the same
// kind, on an equal subject, with at least the same licence.
Term term_leeway(Domain *d, Leeway leeway, uint32_t width);
// Models another use of the terms: each undef in them gets a fresh value, the same in all of them.
void term_reuse(Domain *d, Term *terms, uint32_t count);
bool term_holds_undef(Term a);
// The same value, but out of reach of term_reuse.
Term term_freeze(Domain *d, Term a);

// ---- Bit vectors ----

typedef enum TermOp {
  TERM_ADD,
  TERM_MUL,
  TERM_AND,
  TERM_OR,
  TERM_XOR,
  TERM_UMULH,
  TERM_SMULH,
  TERM_EQ,
  TERM_LAST_COMMUTATIVE = TERM_EQ,
  TERM_ULT,
  TERM_SLT,
  TERM_SUB,
  TERM_UDIV,
  TERM_UREM,
  TERM_SDIV,
  TERM_SREM,
  TERM_SHL,
  TERM_LSHR,
  TERM_ASHR,
  TERM_CONCAT,
  TERM_LAST_BINARY = TERM_CONCAT,
  TERM_POPCOUNT,
  TERM_LEADING_ZEROS,
  TERM_TRAILING_ZEROS,
  TERM_BIT_REVERSE,
  TERM_EXTRACT,
  TERM_SEXT,
  TERM_ITE,
  // The rest are for semantics/ alone.
  TERM_FLOAT,
  TERM_ANY_NAN,
  TERM_FROZEN,
  TERM_APPLY,
  TERM_VARIABLE,
} TermOp;

// What the inline functions below call when an operand is not a word.
Term term_binary(Domain *d, TermOp op, Term a, Term b);
Term term_unary(Domain *d, TermOp op, Term a, uint32_t width, uint32_t low);
Term term_select(Domain *d, Term condition, Term a, Term b);

static inline int64_t term_signed_word(Term a) { return word_signed(a.word, a.width); }

#define TERM_BINARY(name, op, result_width, value)                                                 \
  static inline Term name(Domain *d, Term a, Term b) {                                             \
    return LIKELY(!(a.kind | b.kind)) ? term_word(result_width, (uint64_t)(value))                 \
                                      : term_binary(d, op, a, b);                                  \
  }
TERM_BINARY(term_add, TERM_ADD, a.width, a.word + b.word)
TERM_BINARY(term_sub, TERM_SUB, a.width, a.word - b.word)
TERM_BINARY(term_mul, TERM_MUL, a.width, (a.word * b.word))
TERM_BINARY(term_umulh, TERM_UMULH, a.width, ((unsigned __int128)a.word * b.word) >> a.width)
TERM_BINARY(term_smulh, TERM_SMULH, a.width,
            ((__int128)term_signed_word(a) * term_signed_word(b)) >> a.width)
TERM_BINARY(term_udiv, TERM_UDIV, a.width, b.word ? a.word / b.word : UINT64_MAX)
TERM_BINARY(term_urem, TERM_UREM, a.width, b.word ? a.word % b.word : a.word)
TERM_BINARY(term_sdiv, TERM_SDIV, a.width, int_sdiv(NULL, term_int(a), term_int(b)).word)
TERM_BINARY(term_srem, TERM_SREM, a.width, int_srem(NULL, term_int(a), term_int(b)).word)
TERM_BINARY(term_and, TERM_AND, a.width, (a.word & b.word))
TERM_BINARY(term_or, TERM_OR, a.width, a.word | b.word)
TERM_BINARY(term_xor, TERM_XOR, a.width, a.word ^ b.word)
TERM_BINARY(term_shl, TERM_SHL, a.width, b.word < a.width ? a.word << b.word : 0)
TERM_BINARY(term_lshr, TERM_LSHR, a.width, b.word < a.width ? a.word >> b.word : 0)
TERM_BINARY(term_ashr, TERM_ASHR, a.width, term_signed_word(a) >> MIN(b.word, a.width - 1))
TERM_BINARY(term_eq, TERM_EQ, 1, a.word == b.word)
TERM_BINARY(term_ult, TERM_ULT, 1, a.word < b.word)
TERM_BINARY(term_slt, TERM_SLT, 1, term_signed_word(a) < term_signed_word(b))
#undef TERM_BINARY

static inline Term term_ite(Domain *d, Term condition, Term a, Term b) {
  if (LIKELY(condition.kind == TERM_WORD))
    return condition.word ? a : b;
  return term_select(d, condition, a, b);
}

// Bits [low, low + width), which must lie inside `a`.
static inline Term term_extract(Domain *d, Term a, uint32_t low, uint32_t width) {
  return LIKELY(a.kind == TERM_WORD) ? term_word(width, a.word >> low)
                                     : term_unary(d, TERM_EXTRACT, a, width, low);
}
static inline Term term_concat(Domain *d, Term high, Term low) {
  if (LIKELY(!(high.kind | low.kind) && high.width + low.width <= INT_WORD_BITS))
    return term_word(high.width + low.width, high.word << low.width | low.word);
  return term_binary(d, TERM_CONCAT, high, low);
}
// These two also truncate, when `width` is the smaller.
static inline Term term_zext(Domain *d, Term a, uint32_t width) {
  return width <= a.width ? term_extract(d, a, 0, width)
                          : term_concat(d, term_u64(d, width - a.width, 0), a);
}
static inline Term term_sext(Domain *d, Term a, uint32_t width) {
  if (LIKELY(a.kind == TERM_WORD && width <= INT_WORD_BITS))
    return term_word(width, (uint64_t)term_signed_word(a));
  return term_unary(d, width <= a.width ? TERM_EXTRACT : TERM_SEXT, a, width, 0);
}

// Counts are as wide as the operand. Those of zeros give the width for zero.
static inline Term term_popcount(Domain *d, Term a) {
  return term_unary(d, TERM_POPCOUNT, a, a.width, 0);
}
static inline Term term_leading_zeros(Domain *d, Term a) {
  return term_unary(d, TERM_LEADING_ZEROS, a, a.width, 0);
}
static inline Term term_trailing_zeros(Domain *d, Term a) {
  return term_unary(d, TERM_TRAILING_ZEROS, a, a.width, 0);
}
static inline Term term_bit_reverse(Domain *d, Term a) {
  return term_unary(d, TERM_BIT_REVERSE, a, a.width, 0);
}

// ---- Written with the above ----

// A constant as wide as `like`.
static inline Term term_like(Domain *d, Term like, int64_t value) {
  return term_i64(d, like.width, value);
}
static inline Term term_not(Domain *d, Term a) { return term_xor(d, a, term_like(d, a, -1)); }
static inline Term term_neg(Domain *d, Term a) { return term_sub(d, term_like(d, a, 0), a); }
static inline Term term_ne(Domain *d, Term a, Term b) { return term_not(d, term_eq(d, a, b)); }
static inline Term term_ule(Domain *d, Term a, Term b) { return term_not(d, term_ult(d, b, a)); }
static inline Term term_sle(Domain *d, Term a, Term b) { return term_not(d, term_slt(d, b, a)); }
static inline Term term_is_zero(Domain *d, Term a) { return term_eq(d, a, term_like(d, a, 0)); }
static inline Term term_is_nonzero(Domain *d, Term a) { return term_not(d, term_is_zero(d, a)); }
static inline Term term_bit(Domain *d, Term a, uint32_t bit) { return term_extract(d, a, bit, 1); }
static inline Term term_sign(Domain *d, Term a) { return term_bit(d, a, a.width - 1); }
static inline Term term_and_not(Domain *d, Term a, Term b) {
  return term_and(d, a, term_not(d, b));
}
static inline Term term_implies(Domain *d, Term a, Term b) { return term_or(d, term_not(d, a), b); }
static inline Term term_abs(Domain *d, Term a) {
  return term_ite(d, term_sign(d, a), term_neg(d, a), a);
}
// Whether unsigned `a` is less than a number that its width need not hold.
static inline Term term_below(Domain *d, Term a, uint64_t bound) {
  if (a.width < INT_WORD_BITS && bound > word_mask(a.width))
    return term_bool(true);
  return term_ult(d, a, term_u64(d, a.width, bound));
}
// `a` with `part` put at bit `low`.
Term term_insert(Domain *d, Term a, Term part, uint32_t low);
// The bytes of `a`, whose width is a multiple of 8, in the opposite order.
Term term_byte_swap(Domain *d, Term a);
// Whether a + b, a - b or a * b (TERM_ADD, TERM_SUB, TERM_MUL) is out of range.
Term term_overflows(Domain *d, TermOp op, bool is_signed, Term a, Term b);

// ---- Floats: a term as wide as the format holds the bits ----
// The bits of a NaN result are a choice, but it is quiet unless an operand is not. With `fill` zero
// they are those that LLVM's folder gives.

Term term_float(Domain *d, FloatFormat format, FloatOp op, const Term *operands);
// All bits but the sign.
static inline Term term_float_magnitude(Domain *d, Term a) {
  return term_extract(d, a, 0, a.width - 1);
}
Term term_float_round(Domain *d, FloatFormat format, Term a, Rounding mode);
Term term_float_convert(Domain *d, FloatFormat from, FloatFormat to, Term a, Rounding mode);
Term term_float_from_int(Domain *d, FloatFormat format, Term a, bool is_signed);
// Rounds toward zero and saturates; NaN gives zero. `*in_range` is false in those cases.
Term term_float_to_int(Domain *d, FloatFormat format, Term a, uint32_t width, bool is_signed,
                       Term *in_range);
Term term_float_scale(Domain *d, FloatFormat format, Term a, Term exponent);  // ldexp
Term term_float_split(Domain *d, FloatFormat format, Term a, Term *exponent); // frexp; 32 bits
// `a`, unless it is a NaN: then any quiet NaN, or any NaN at all where `may_signal` holds.
Term term_float_any_nan(Domain *d, FloatFormat format, Term a, Term may_signal);
// Whether an operand is a signaling NaN, or was computed from one and so may be.
Term term_float_may_signal(Domain *d, FloatFormat format, const Term *operands, unsigned count);
// Whether `a` is in one of the classes, a set of FloatClass.
Term term_float_is(Domain *d, FloatFormat format, Term a, unsigned classes);
// Whether `a` stands to `b` in one of the ways, a set of FloatOrder, such as an FCMP_ predicate.
Term term_float_compare(Domain *d, FloatFormat format, Term a, Term b, unsigned orders);
