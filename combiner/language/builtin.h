// The functions of the rule language, in families: builtin_*.c.
#pragma once

#include "combiner/language/evaluate.h"

// What a proof may take for granted of the answer.
typedef enum Promise {
  PROMISE_PURE,    // it is computed from the arguments alone, by the same code in a proof
  PROMISE_NOTHING, // it only says whether a rewrite is worth making
  PROMISE_SAME_VALUE,
  PROMISE_KNOWN_ZERO,
  PROMISE_KNOWN_ONE,
  PROMISE_SIGN_BITS,
  PROMISE_POWER_OF_TWO,
  PROMISE_NEVER_POISON,
  PROMISE_NEVER_UNDEF_OR_POISON,
  PROMISE_NEVER_NAN,
  PROMISE_NEVER_SIGNALING_NAN,
  PROMISE_TRUE_VALUE, // what a comparison of that type gives for true
  PROMISE_BYTE_ORDER,
  PROMISE_SOME_TYPE, // any type of integers with the argument's lanes
} Promise;

// Parameters are spelt with a letter each; a final '+' lets the last one repeat.
enum {
  PARAMETER_TRUTH = 'q',
  PARAMETER_NUMBER = 'n',
  PARAMETER_BITS = 'b',
  PARAMETER_FLOAT = 'f',
  PARAMETER_TYPE = 't',
  PARAMETER_VALUE = 'v',
  PARAMETER_OPCODE = 'o',
  PARAMETER_PREDICATE = 'p',
  PARAMETER_INTEGER = 'i',  // a number or a constant
  PARAMETER_CONSTANT = 'c', // a constant, a float or a predicate
};

struct Builtin {
  const char *usage; // its name, then its parameters as people read them
  const char *parameters;
  Kind result;
  Promise promise;
  Datum (*apply)(const Call *call);
  const char *help;
  int variant; // for an `apply` that serves several
};

#define BUILTIN(usage, parameters, kind, promise, apply, help, variant)                            \
  { usage, parameters, KIND_##kind, PROMISE_##promise, apply, help, variant }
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

Kind parameter_kind(char parameter);
static inline int call_variant(const Call *call) { return call->expr->builtin->variant; }
static inline Datum call_failure(const Call *call) {
  return evaluation_fail(call->evaluation, call->expr);
}
