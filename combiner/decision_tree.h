// The trails (combiner/trail.h) of all the candidates for one opcode, merged where they begin
// alike. One walk finds the few candidates that are worth matching.
#pragma once

#include "combiner/worklist.h"
#include "language/syntax.h"

enum { CANDIDATES_IN_WORD = 64 };

// A zeroed tree is empty.
typedef struct DecisionTree {
  struct Fork *forks;   // each is asked in turn, as candidates differ in what they care about
  struct Leaf *reached; // the candidates that have no more tests
} DecisionTree;

// `form` is NULL for a rule in C, which is always admitted.
void decision_tree_add(Arena *arena, DecisionTree *tree, uint32_t candidate, const Form *form);
// Sets the bit of each candidate that could apply to the instruction.
void decision_tree_walk(const DecisionTree *tree, const Worklist *worklist, const Instr *instr,
                        uint64_t *admitted);
