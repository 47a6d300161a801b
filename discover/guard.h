// Learns a guard from examples: a few conditions that together keep out every variant in which the
// rewrite is wrong, and let in as many of the others as they can.
#pragma once

#include "discover/formula.h"

enum { MOST_EXAMPLES = 2048, EXAMPLE_WORDS = MOST_EXAMPLES / 64 };

typedef struct ExampleSet {
  uint64_t words[EXAMPLE_WORDS];
} ExampleSet;

typedef struct Lesson {
  Formulas *formulas;
  FormulaIds conditions;
  ExampleSet *holds; // by place in `conditions`
  ExampleSet right, wrong;
  uint32_t count;
  int64_t *values; // room for those of the first `formula_count` formulas
  uint32_t formula_count;
} Lesson;

Lesson lesson_new(Formulas *formulas);
// It ignores examples beyond the most.
void lesson_add(Lesson *lesson, const Tree *example, bool is_right);
// False if no few conditions will do.
bool lesson_learn(const Lesson *lesson, FormulaIds *guards);
