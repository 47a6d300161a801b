// The rule patterns (forms) that a pass tries on an opcode, in order. The list is built when the
// opcode is first seen, since a small job sees few. Any thread may call this.
#pragma once

#include "combiner/decision_tree.h"
#include "combiner/pass.h"

#include <pthread.h>

typedef struct Candidate {
  const Rule *rule;
  const Form *form; // NULL for a rule in C
} Candidate;

typedef struct Candidates {
  VEC(Candidate) in_order;
  DecisionTree tree;
} Candidates;

struct CandidateTable {
  pthread_mutex_t lock;
  Arena arena;
  const Candidates *by_opcode[]; // up to RuleSet.last_root
};

CandidateTable *candidate_table_new(Arena *arena, const RuleSet *set);
void candidate_table_free(CandidateTable *table);

const Candidates *pass_list_candidates(const Pass *pass, Opcode opcode);

static inline const Candidates *pass_candidates(const Pass *pass, Opcode opcode) {
  const Candidates *listed =
      __atomic_load_n(&pass->candidates->by_opcode[opcode], __ATOMIC_ACQUIRE);
  return LIKELY(listed) ? listed : pass_list_candidates(pass, opcode);
}
