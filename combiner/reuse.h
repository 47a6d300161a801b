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
bool reuse_covers(const ReuseTable *table, uint32_t opcode);
Instr *reuse_find(ReuseTable *table, const ReuseKey *key); // or NULL

// The instruction is new, or is being changed.
void reuse_note(ReuseTable *table, Instr *instr);
// Lists every instruction that was noted, newest first.
void reuse_flush(ReuseTable *table);
void reuse_forget(ReuseTable *table, const Instr *instr);
