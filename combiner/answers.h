// The target hooks of a pass: what is legal, what is cheap, and the boolean contents. They come
// from .answers files (docs/passes.md), which take microseconds to parse.
//
// Once read they are not changed, so threads may share them. They borrow the text. Some depend on
// the function: its processor, features and attributes.
#pragma once

#include "base/diag.h"
#include "mir/function.h"

// The boolean target hooks on types: X(constant, name, how many types).
#define TARGET_QUESTIONS(X)                                                                        \
  X(TRUNCATE_FREE, "truncate_is_free", 2) /* from, to */                                           \
  X(ZEXT_FREE, "zext_is_free", 2)         /* from, to */                                           \
  X(SEXT_CHEAPER, "sext_is_cheaper", 2)   /* than a zext; from, to */                              \
  X(FMA_FASTER, "fma_is_faster", 1)       /* than a multiplication and an addition */              \
  X(FMAD_LEGAL, "fmad_is_legal", 1)                                                                \
  X(AGGRESSIVE_FUSION, "fuses_aggressively", 1)                                                    \
  X(FPEXT_FOLDS_INTO_FMA, "fpext_folds_into_fma", 2)   /* to, from */                              \
  X(FPEXT_FOLDS_INTO_FMAD, "fpext_folds_into_fmad", 2) /* to, from */                              \
  X(DIVISION_CHEAP, "division_is_cheap", 1)                                                        \
  X(PULLS_EXT_FROM_SHL, "pulls_ext_from_shl", 1) /* the wide type */                               \
  X(COMMUTES_WITH_SHIFT, "commutes_with_shift", 1)                                                 \
  X(FOLDS_BUILD_VECTOR_SOURCES, "prefers_build_vector_sources", 1)                                 \
  X(ADDRESS_EXTENDS_OFFSET, "address_extends_offset", 1) /* at no cost, to that type */

typedef enum Question {
#define X(constant, name, type_count) ASK_##constant,
  TARGET_QUESTIONS(X)
#undef X
      QUESTION_COUNT
} Question;

typedef struct TargetAnswers {
  bool after_legalizer;
  BooleanContents scalar_booleans, vector_booleans;
  uint32_t vector_index_bits;
  uint32_t repeated_divisors; // how many divisions by one value merit a reciprocal; 0 for never
  uint32_t index_step_bits;   // of the signed step of an indexed load or store; 0 for none
  struct AnswerIndex *index;
} TargetAnswers;

// The defaults: the target's conventions, with every hook returning false.
TargetAnswers answers_of_target(const Target *target);
// Adds to `answers`. `text` is whole lines of `source`.
bool answers_read(Arena *arena, const Source *source, Str text, TargetAnswers *answers,
                  Diags *diags);
// A line that begins with a space continues the one before. A comment runs to the end of both.
Str take_statement(Str *text);

bool question_find(Str name, Question *question);
// `second` is NO_TYPE for a hook that takes one type.
bool answers_say(const TargetAnswers *answers, const Function *function, Question question,
                 Type first, Type second);

// Whether a condition of the answers holds, such as that the processor has a feature.
bool answers_condition_holds(const TargetAnswers *answers, const Function *function, Str name);
static inline bool answers_has_feature(const TargetAnswers *answers, const Function *function,
                                       const char *name) {
  return answers_condition_holds(answers, function, str_from(name));
}

typedef enum Legality {
  LEGALITY_UNSUPPORTED, // the legalizer gives up
  LEGALITY_OTHER,       // it is rewritten in some other way, or nothing is known
  LEGALITY_WIDENED,     // to wider lanes; known for G_MUL only
  LEGALITY_CUSTOM,
  LEGALITY_LEGAL,
} Legality;

// `types` has one type for each type index of the opcode, and for a load or store then the type in
// memory, which is taken to be aligned. Passes know legality even before the legalizer.
Legality answers_legality(const TargetAnswers *answers, const Function *function, Opcode opcode,
                          const Type *types, uint32_t count);
// isLegalOrBeforeLegalizer.
static inline bool answers_allow(const TargetAnswers *answers, const Function *function,
                                 Opcode opcode, const Type *types, uint32_t count) {
  return !answers->after_legalizer ||
         answers_legality(answers, function, opcode, types, count) == LEGALITY_LEGAL;
}
// The same for what build_int makes (isConstantLegalOrBeforeLegalizer).
bool answers_allow_constant(const TargetAnswers *answers, const Function *function, Type type);

static inline BooleanContents answers_booleans(const TargetAnswers *answers, bool is_vector) {
  return is_vector ? answers->vector_booleans : answers->scalar_booleans;
}
// What a comparison gives for true: 1 or -1.
static inline int64_t answers_true_value(const TargetAnswers *answers, bool is_vector) {
  return answers_booleans(answers, is_vector) == BOOLEAN_ZERO_OR_MINUS_ONE ? -1 : 1;
}

// The target's preferred shift amount type for a value of type `shifted`.
Type answers_shift_amount_type(const TargetAnswers *answers, const Function *function,
                               Type shifted);
// Whether a load or store of `accessed` can add this constant to its `pointer` at no cost.
bool answers_offset_is_legal(const TargetAnswers *answers, const Function *function, Type accessed,
                             Type pointer, int64_t offset);
// Whether the access is allowed and fast at its alignment.
bool answers_access_is_fast(const TargetAnswers *answers, const Function *function,
                            const MemoryOperand *memory, Type pointer);
