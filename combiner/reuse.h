// Finds an instruction that is the same as one about to be built: of one block, with the same
// opcode, result types, sources and flags.
//
// As in LLVM, it knows only the first of several that are the same, and does not turn to the second
// when the first is erased.
#pragma once

#include "combiner/instr_stack.h"

typedef struct ReuseLink {
  Instr *next; // in its bucket
  uint32_t hash;
  bool is_listed;
} ReuseLink;

typedef enum ReuseScope { REUSE_NOTHING, REUSE_CONSTANTS, REUSE_ALL } ReuseScope;

typedef struct ReuseTable {
  Arena *arena;
  const Function *function;
  ReuseScope scope;
  Instr **buckets;
  uint32_t bucket_count, count;
  VEC(ReuseLink) links; // by instruction id
  InstrStack pending;   // new or changed, to be listed at the next search
} ReuseTable;

// An instruction as it would be.
typedef struct ReuseKey {
  const Block *block;
  uint32_t opcode;
  Flags flags;
  const VReg *result; // the first, for its type, class and bank
  uint32_t result_count;
  const Operand *sources;
  uint32_t source_count;
} ReuseKey;

// Lists the function's instructions.
void reuse_begin(ReuseTable *table, Arena *arena, const Function *function, ReuseScope scope);
Instr *reuse_find(ReuseTable *table, const ReuseKey *key); // or NULL
// Lists every instruction that was noted, newest first.
void reuse_flush(ReuseTable *table);

extern const uint8_t REUSE_SCOPES[]; // by opcode, the least that covers it
static inline bool reuse_covers(const ReuseTable *table, uint32_t opcode) {
  ReuseScope least = opcode_is_target(opcode) ? REUSE_NOTHING : REUSE_SCOPES[opcode];
  return least != REUSE_NOTHING && least <= table->scope;
}

void reuse_unlist(ReuseTable *table, const Instr *instr);
static inline void reuse_forget(ReuseTable *table, const Instr *instr) {
  instr_stack_remove(&table->pending, instr);
  if (instr->id < table->links.count && table->links.items[instr->id].is_listed)
    reuse_unlist(table, instr);
}

// The instruction is new, or is being changed.
static inline void reuse_note(ReuseTable *table, Instr *instr) {
  reuse_forget(table, instr);
  if (reuse_covers(table, instr->opcode))
    instr_stack_push(table->arena, &table->pending, instr);
}
