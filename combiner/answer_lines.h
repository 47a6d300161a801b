// The parsed lines of an .answers file: answers_read makes them, and answers.c queries them.
#pragma once

#include "combiner/answers.h"

typedef enum PatternKind {
  PATTERN_ANY,
  PATTERN_EXACT,    // s32, p0, v4s16; a pointer's width is not compared
  PATTERN_LANE,     // *s16: that scalar, or any vector of it
  PATTERN_SCALAR,   // scalar
  PATTERN_UP_TO,    // ..s16: a scalar of at most that width
  PATTERN_MULTIPLE, // %32: any type whose size is a multiple of that
} PatternKind;

typedef struct TypePattern {
  PatternKind kind;
  Type type;
} TypePattern;

typedef VEC(TypePattern) TypeSet;

// What must hold of the function, or with `is_negated` must not.
typedef struct Condition {
  Str name;
  bool is_negated;
} Condition;

// The offsets that an address may have: multiples of the size accessed, if they are scaled.
typedef struct OffsetRange {
  int64_t least, most;
  bool is_scaled;
} OffsetRange;

typedef struct AnswerLine {
  VEC(Condition) conditions;
  TypeSet sets[OPCODE_MAX_TYPES]; // an empty one takes any type
  union {
    Legality legality;
    Type amount;         // of TOPIC_SHIFT_AMOUNT
    OffsetRange offsets; // of TOPIC_OFFSETS
    uint32_t alignment;  // of TOPIC_FAST_ACCESS
  };
} AnswerLine;

// A question's topic is its number.
enum {
  TOPIC_SHIFT_AMOUNT = QUESTION_COUNT,
  TOPIC_OFFSETS,
  TOPIC_FAST_ACCESS,
  TOPIC_FIRST_OPCODE,
  TOPIC_COUNT = TOPIC_FIRST_OPCODE + OPCODE_TARGET_FIRST,
};

// A line in the list of one topic. A line on several opcodes is in several lists.
typedef struct AnswerLink {
  const AnswerLine *line;
  struct AnswerLink *next;
} AnswerLink;

typedef struct AnswerIndex {
  AnswerLink *topics[TOPIC_COUNT];
  Map features; // from a name to the processors and features that imply it, for str_is_among
} AnswerIndex;
