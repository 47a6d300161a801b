// CSE: finds an existing instruction that is identical to one about to be built, with the same
// block, opcode, result types, sources and flags.
//
// As in LLVM, it records only the first of several identical instructions, and does not fall back
// to the second when the first is erased.
#pragma once

#include "combiner/instr_stack.h"

typedef struct CseLink {
  Instr *next; // in its bucket
  uint32_t hash;
  bool is_listed;
} CseLink;

typedef enum CseScope { CSE_NOTHING, CSE_CONSTANTS, CSE_ALL } CseScope;

typedef struct CseTable {
  Arena *arena;
  const Function *function;
  CseScope scope;
  Instr **buckets;
  uint32_t bucket_count, count;
  VEC(CseLink) links; // by instruction id
  InstrStack pending; // new or changed, to be listed at the next search
} CseTable;

// An instruction as it would be.
typedef struct CseKey {
  const Block *block;
  uint32_t opcode;
  Flags flags;
  const VReg *result; // the first, for its type, class and bank
  uint32_t result_count;
  const Operand *sources;
  uint32_t source_count;
} CseKey;

// Lists the function's instructions.
void cse_begin(CseTable *table, Arena *arena, const Function *function, CseScope scope);
Instr *cse_find(CseTable *table, const CseKey *key); // or NULL
// Lists every instruction that was noted, newest first.
void cse_flush(CseTable *table);

extern const uint8_t CSE_SCOPES[]; // by opcode, the least that covers it
static inline bool cse_covers(const CseTable *table, uint32_t opcode) {
  CseScope least = opcode_is_target(opcode) ? CSE_NOTHING : CSE_SCOPES[opcode];
  return least != CSE_NOTHING && least <= table->scope;
}

void cse_unlist(CseTable *table, const Instr *instr);
static inline void cse_forget(CseTable *table, const Instr *instr) {
  instr_stack_remove(&table->pending, instr);
  if (instr->id < table->links.count && table->links.items[instr->id].is_listed)
    cse_unlist(table, instr);
}

// The instruction is new, or is being changed.
static inline void cse_note(CseTable *table, Instr *instr) {
  cse_forget(table, instr);
  if (cse_covers(table, instr->opcode))
    instr_stack_push(table->arena, &table->pending, instr);
}
