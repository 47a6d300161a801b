// The functions of the rule language, in families: builtin_*.c.
#pragma once

#include "language/evaluate.h"

// What a proof may assume about the result.
typedef enum BuiltinContract {
  CONTRACT_PURE,    // it is computed from the arguments alone, by the same code in a proof
  CONTRACT_NOTHING, // it only says whether a rewrite is worth making
  CONTRACT_SAME_VALUE,
  CONTRACT_KNOWN_ZERO,
  CONTRACT_KNOWN_ONE,
  CONTRACT_SIGN_BITS,
  CONTRACT_POWER_OF_TWO,
  CONTRACT_NEVER_POISON,
  CONTRACT_NEVER_UNDEF_OR_POISON,
  CONTRACT_NEVER_NAN,
  CONTRACT_NEVER_SIGNALING_NAN,
  CONTRACT_FITS_HALF,  // it is a quiet NaN, or a number that a half holds
  CONTRACT_TRUE_VALUE, // what a comparison of that type gives for true
  CONTRACT_BYTE_ORDER,
  CONTRACT_SOME_TYPE,   // any type of integers with the argument's lanes
  CONTRACT_SHOWS_UNDEF, // if not, it is not wholly undef
  CONTRACT_UNUSED,      // if so, the register's value does not matter
  CONTRACT_COPY,        // a register that holds what the first argument does
  CONTRACT_SAME_LANE,   // one that does so only in the lane that the second gives
} BuiltinContract;

// Parameters are spelt with a letter each; a final '+' lets the last one repeat. There is a letter
// for each Kind, in its order. Also, 'i' is a number or a constant, and 'c' a constant, float or
// predicate. 'w' is a word that stands for itself: it is the text of the argument's expression.
static const char KIND_LETTERS[] = "qnbftvopkr";

struct Builtin {
  const char *usage; // its name, then its parameters as people read them
  const char *parameters;
  Kind result;
  BuiltinContract contract;
  Datum (*apply)(const Call *call);
  const char *help;
  int variant; // for an `apply` that serves several
};

#define BUILTIN(usage, parameters, kind, contract, apply, help, variant)                           \
  { usage, parameters, KIND_##kind, CONTRACT_##contract, apply, help, variant }
#define PURE(usage, parameters, kind, apply, help)                                                 \
  BUILTIN(usage, parameters, kind, PURE, apply, help, 0)
#define HINT(usage, parameters, kind, apply, help)                                                 \
  BUILTIN(usage, parameters, kind, NOTHING, apply, help, 0)

// Each family ends with a zeroed entry, and the list of them with NULL.
extern const Builtin TYPE_BUILTINS[], CONSTANT_BUILTINS[], FACT_BUILTINS[], TARGET_BUILTINS[];
extern const Builtin *const BUILTIN_FAMILIES[];

static inline Str builtin_name(const Builtin *builtin) {
  return (Str){builtin->usage, strcspn(builtin->usage, "(")};
}
// The Builtin behind `%a == %b`: whether they are one register.
extern const Builtin SAME_REGISTER;
// `bank(%x)`, which also stands behind `%x:vgpr` in a pattern.
extern const Builtin *const BANK_OF;

static inline int call_variant(const Call *call) { return call->expr->builtin->variant; }
static inline Datum call_failure(const Call *call) {
  return evaluation_fail(call->evaluation, call->expr);
}
