// Evaluates a rule's expressions on what its pattern bound.
//
// The combiner and the prover share this, so what is proved is what runs. For the combiner every
// term is a constant. The prover binds symbolic terms and supplies a Speculation, which answers
// what the combiner would ask of the function and chooses among the ways that evaluation can go.
#pragma once

#include "combiner/analysis/bits.h"
#include "combiner/worklist.h"
#include "language/syntax.h"
#include "semantics/opcodes/meaning.h"

// A register of the function, or one that a plan will make.
typedef struct Register {
  Reg reg;
  uint32_t planned : 30;    // 0, or its number in the plan, from 1
  uint32_t is_copy : 1;     // in a proof: it holds what `reg` does, but may be another register
  uint32_t in_one_lane : 1; // it does so only in Path.kept_lane
  Type type;
} Register;

// Its Kind is known from the expression or variable. It is small enough to pass in registers.
typedef struct Datum Datum;
struct Datum {
  union {
    // A truth of one bit, a signed number of any width, a constant, a float's bits or a predicate.
    Term term;
    Register value;
    Type type;
    uint32_t opcode;
    struct {
      Datum *items;
      uint32_t count;
    } list;
  };
};

// Only what is bound is initialized.
typedef struct Bindings {
  const Form *form;
  uint64_t bound; // by variable
  Datum variables[RULE_MAX_VARIABLES];
  Instr *instrs[RULE_MAX_LINES]; // NULL for an `each` line
  Term flags[RULE_MAX_LINES];
} Bindings;

static inline bool bindings_have(const Bindings *bindings, uint8_t variable) {
  return bindings->bound >> variable & 1;
}
static inline void bindings_set(Bindings *bindings, uint8_t variable, Datum datum) {
  bindings->variables[variable] = datum;
  bindings->bound |= UINT64_C(1) << variable;
}

typedef struct Evaluation Evaluation;

typedef struct Call {
  Evaluation *evaluation;
  const Expr *expr;
  const Datum *arguments;
} Call;

typedef struct Speculation Speculation;
struct Speculation {
  // Goes on only for the case that a symbolic truth holds; false if there is no such case.
  bool (*assume)(Speculation *self, Term truth);
  // Goes on with one value of a symbolic term. The others are for other evaluations to try.
  Int (*choose)(Speculation *self, Term term);
  // Answers a call of a Builtin that asks about the function or the target.
  Datum (*answer)(Speculation *self, const Call *call);
};

struct Evaluation {
  Worklist *worklist; // its scratch arena holds the results
  Domain *domain;
  Speculation *speculation; // NULL for the combiner
  Bindings *bindings;
  uint32_t index;       // of the innermost repetition
  uint32_t outer_index; // of the one around it
  uint32_t line_index;  // of the `each` that begins a line below the arrow
  // An expression that had no value, such as an index past the end. The rule then does not apply.
  const Expr *failed;
};

Datum evaluate(Evaluation *evaluation, const Expr *expr);
// Binds each `let` and tests each `if`. Gives the first that does not hold, or NULL.
const Clause *evaluate_clauses(Evaluation *evaluation, const Clauses *clauses);

// Gives the constant that a term is, or is chosen to be.
Int evaluation_settle(Evaluation *evaluation, Term term);
// The same for a number that must lie in a range; if it does not, `expr` fails and this gives
// `least`.
uint32_t evaluation_settle_number(Evaluation *evaluation, const Expr *expr, Term number,
                                  uint32_t least, uint32_t most);
// The count of a repetition.
uint32_t evaluate_count(Evaluation *evaluation, const Expr *count);
// Between these two, `index` may be set. The second takes what the first gave.
static inline uint32_t evaluation_begin_repetition(Evaluation *evaluation) {
  uint32_t outermost = evaluation->outer_index;
  evaluation->outer_index = evaluation->index;
  return outermost;
}
static inline void evaluation_end_repetition(Evaluation *evaluation, uint32_t outermost) {
  evaluation->index = evaluation->outer_index;
  evaluation->outer_index = outermost;
}
// Gives a harmless stand-in for the result.
Datum evaluation_fail(Evaluation *evaluation, const Expr *expr);

// Whether two of one kind are equal, or a number and a constant are: see docs/rules.md.
Term data_equal(Evaluation *evaluation, Kind kind_a, Datum a, Kind kind_b, Datum b);
// The number that a constant is, read as unsigned.
Term number_from_unsigned(Domain *domain, Term bits);
// Extends two numbers to one width that holds both with `spare` bits to spare.
void numbers_align(Domain *domain, Term *a, Term *b, uint32_t spare);
// A number or a constant as a constant of that width.
Term datum_as_bits(Evaluation *evaluation, Kind kind, Datum datum, uint32_t width);
// A float in that format. False unless it has the format or is a literal that converts exactly.
bool datum_as_float(Evaluation *evaluation, Datum datum, FloatFormat format, Term *bits);

static inline Datum datum_truth(bool holds) { return (Datum){.term = term_bool(holds)}; }
static inline Datum datum_number(int64_t number) {
  return (Datum){.term = term_word(INT_WORD_BITS, (uint64_t)number)};
}
static inline Datum datum_bits(Int bits) { return (Datum){.term = term_from_int(bits)}; }
// The format is FLOAT_NONE for a literal, whose bits are those of a double, and for an integer.
static inline Datum datum_float(FloatFormat format, Term bits) {
  bits.tag = format;
  return (Datum){.term = bits};
}
static inline FloatFormat datum_format(Datum constant) { return constant.term.tag; }
enum { PREDICATE_BITS = 6 };
static inline Datum datum_predicate(Predicate predicate) {
  return (Datum){.term = term_word(PREDICATE_BITS, predicate)};
}
static inline Predicate predicate_of(Datum constant) { return (Predicate)constant.term.word; }
// A bank or an intrinsic.
enum { IDENTIFIER_BITS = 32 };
static inline Datum datum_identifier(uint32_t number) {
  return (Datum){.term = term_word(IDENTIFIER_BITS, number)};
}
static inline Datum datum_register(const Function *function, Reg reg) {
  return (Datum){.value = {.reg = reg, .type = function_type(function, reg)}};
}
