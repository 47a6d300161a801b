// The trails (combiner/trail.h) of all the candidates for one opcode, merged where they begin
// alike. One walk finds the few candidates that are worth matching.
#pragma once

#include "combiner/worklist.h"
#include "language/syntax.h"

enum { CANDIDATES_IN_WORD = 64, GATED_OPERANDS = 4, DEF_CLASSES = 128 };

typedef struct Decision {
  VEC(struct Fork) forks; // each is asked in turn, as candidates differ in what they care about
  struct Leaf *reached;   // the candidates that have no more tests
} Decision;

// A zeroed tree is empty. Most forks of the root lead nowhere for most instructions, and a test
// costs a mispredicted branch. So these sets, with a bit for each fork, say which are worth asking.
typedef struct DecisionTree {
  Decision root;
  uint32_t always;
  // By the opcode that defines the operand; the last class is for what is not a virtual register.
  uint32_t (*by_def[GATED_OPERANDS])[DEF_CLASSES + 1];
} DecisionTree;

// `form` is NULL for a rule in C, which is always admitted.
void decision_tree_add(Arena *arena, DecisionTree *tree, uint32_t candidate, const Form *form);
// Sets the bit of each candidate that could apply to the instruction.
void decision_tree_walk(const DecisionTree *tree, const Worklist *worklist, const Instr *instr,
                        uint64_t *admitted);
