// Translates one variant of a form: one row of each `for` line, and one order of each `either`.
// Private to tablegen/export/.
#pragma once

#include "prove/pattern.h"
#include "tablegen/export/statements.h"

// The C++ type of a value.
typedef enum CppType {
  CPP_NONE, // it has no translation
  CPP_BOOL,
  CPP_INT, // an int or an unsigned
  CPP_INT64,
  CPP_NUMBER, // the class that never wraps
  CPP_APINT,
  CPP_FLAGS,
  CPP_DOUBLE, // a literal, which takes the format that it meets
  CPP_APFLOAT,
  CPP_LLT,
  CPP_REGISTER,
  CPP_OPCODE,
  CPP_PREDICATE,
} CppType;

typedef VEC(uint32_t) OpcodeChoices;

// A C++ expression. Evaluating it never asserts.
typedef struct Cpp {
  const char *text;
  CppType type;
  bool may_fail;    // it sets NO_VALUE where the rule's expression has no value
  bool is_volatile; // building instructions could change it
  bool is_literal;
  bool is_natural;       // a number that is never negative
  uint32_t magnitude;    // the bits of an int, an unsigned or an int64_t, without the sign
  const char *llt;       // the type of a register, or one with lanes as wide as an APInt; or NULL
  const char *operand;   // how a MIR pattern names it; or NULL
  bool is_constant;      // a register that is matched as one
  bool is_built;         // a register that exists only once the rule has begun to build
  Flags flags;           // those that a set may hold
  OpcodeChoices opcodes; // those that an opcode may be
} Cpp;

#define NO_VALUE "NoValue"
#define ROOT "${root}"

typedef struct Refusal {
  Str where;
  const char *reason; // NULL if there is none
} Refusal;

typedef VEC(const char *) Texts;

typedef struct Variant {
  Arena *arena;
  Pattern pattern;
  uint32_t exchanged; // the `either` lines that are in the other order, a bit each
  bool reads_rows;    // the C++ asks for a loop's opcode or predicate, so that rows can share it
  bool is_idiomatic;  // see docs/exporting.md
  Cpp values[RULE_MAX_VARIABLES];
  const char *instrs[RULE_MAX_LINES]; // each a MachineInstr *
  Map cpp_names, operand_names, translated;

  // The results.
  Texts match;        // a pattern for each line
  Texts defs, inputs; // the operands' names
  Statements code;
  Texts apply; // the patterns, or none if `code` builds the result too
  bool never_applies;
  Refusal refusal;
} Variant;

// ---- variant.c ----

const char *variant_text(Variant *variant, const char *format, ...) PRINTF_LIKE(2);
// Keeps the first reason. Returns false.
bool variant_refuse(Variant *variant, Str where, const char *format, ...) PRINTF_LIKE(3);
// A new identifier, or name of an operand, that is like the word.
const char *variant_cpp_name(Variant *variant, Str word);
const char *variant_operand_name(Variant *variant, Str word);
void variant_add(Variant *variant, StatementKind kind, const char *text);
void variant_require(Variant *variant, Cpp condition);
#define require_text(variant, ...)                                                                 \
  variant_require(variant, cpp_of_bool(variant_text(variant, __VA_ARGS__)))
// Gives the value a name, and declines the rule if it has none.
Cpp variant_declare(Variant *variant, StatementKind kind, const char *name, Cpp value);
bool variant_knows_opcode(Variant *variant, Str where, uint32_t opcode);

// ---- expression.c ----

// CPP_NONE after a refusal.
Cpp translate_expr(Variant *variant, const Expr *expr);
// The operator or function of the rule language on values that are translated already.
Cpp translate_operation(Variant *variant, Str where, const char *name, Cpp a, Cpp b);
Cpp cpp_of_flags(Variant *variant, Flags flags);
Cpp cpp_of_opcode(Variant *variant, uint32_t opcode);
Cpp cpp_of_predicate(Variant *variant, Predicate predicate);
Cpp cpp_of_line_flags(Variant *variant, uint32_t line);
// `(MIFlags ...)` after a comma; NULL unless TableGen has a name for each.
const char *flags_pattern(Variant *variant, Flags flags);
static inline Cpp cpp_of_llt(const char *text) { return (Cpp){text, CPP_LLT, .llt = text}; }
static inline Cpp cpp_of_bool(const char *text) { return (Cpp){text, CPP_BOOL, .llt = NULL}; }

// ---- match.c and apply.c ----

void translate_match(Variant *variant);
void translate_arms(Variant *variant);
