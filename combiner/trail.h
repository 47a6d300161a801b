// A form's trails: the quick tests that an instruction must pass for the form to match, one trail
// for each order of its `either` lines. combiner/decision_tree.h merges those of many forms.
//
// A test may pass where the matcher would fail, but never the reverse. So trails decide only how
// soon a form is rejected, and the matcher alone decides what is rewritten.
#pragma once

#include "language/syntax.h"

// What is asked about an operand. The answer is a key, or there is none.
typedef enum TrailQuestion {
  ASK_FOR_DEF = 1, // the opcode of its def, which is then put in `other_slot`
  ASK_FOR_SOURCE,  // the same, looking through copies
  ASK_FOR_CONSTANT,
  ASK_FOR_CONTENT, // its predicate, intrinsic or immediate
  ASK_FOR_TYPE,
  ASK_IF_SAME, // as the other operand; this and the rest have no key
  ASK_IF_ONE_USE,
  ASK_IF_VIRTUAL,
} TrailQuestion;

enum {
  TRAIL_FANOUT = 4, // the uses of an instruction that are followed
  TRAIL_SLOTS = 85, // the root, in slot 0, and three levels of defs above it
  TRAIL_LAST_OPERAND = 127,
};

typedef union TrailTest {
  struct {
    uint32_t question : 4;
    uint32_t slot : 7, operand : 7;
    uint32_t other_slot : 7, other_operand : 7;
  };
  uint32_t packed;
} TrailTest;

static inline uint32_t trail_type_key(Type type) { return type.bits ^ (uint32_t)type.lanes << 20; }

// Form.trails is a row of tests, with a zero after each trail. A test is a TrailTest, a count, and
// that many keys. It passes if the answer is one of the keys or, without keys, if there is an
// answer.
void form_find_trails(Arena *arena, Form *form);
