// CSE: finds an existing instruction that is identical to one about to be built, with the same
// block, opcode, result types, sources and flags.
//
// As in LLVM, it records only the first of several identical instructions, and does not fall back
// to the second when the first is erased.
#pragma once

#include "combiner/instr_stack.h"

typedef struct CseLink {
  Instr *instr;  // NULL unless it is listed
  uint32_t next; // in its bucket: an id plus 1, or 0
  uint32_t hash;
} CseLink;

typedef enum CseScope { CSE_NOTHING, CSE_CONSTANTS, CSE_ALL } CseScope;

typedef struct CseTable {
  Arena *arena;
  const Function *function;
  CseScope scope;
  uint32_t *buckets; // as CseLink.next, so that a search reads no instruction in vain
  uint32_t bucket_count, count;
  VEC(CseLink) links;  // by instruction id
  VEC(bool) is_unread; // by block number: its instructions are listed when it is first needed
  InstrStack pending;  // new or changed, to be listed at the next search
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

void cse_begin(CseTable *table, Arena *arena, const Function *function, CseScope scope);
Instr *cse_find(CseTable *table, const CseKey *key); // or NULL
// Lists every instruction that was noted, newest first.
void cse_flush(CseTable *table);

extern const uint8_t CSE_SCOPES[]; // by opcode, the least that covers it
static inline bool cse_covers(const CseTable *table, uint32_t opcode) {
  CseScope least = opcode_is_target(opcode) ? CSE_NOTHING : CSE_SCOPES[opcode];
  return least != CSE_NOTHING && least <= table->scope;
}

// Lists the block's instructions, but for one that is new or changed.
void cse_read_block(CseTable *table, const Block *block, const Instr *newcomer);
static inline void cse_need_block(CseTable *table, const Block *block, const Instr *newcomer) {
  if (block && block->number < table->is_unread.count && table->is_unread.items[block->number])
    cse_read_block(table, block, newcomer);
}

void cse_unlist(CseTable *table, const Instr *instr);
static inline void cse_forget(CseTable *table, const Instr *instr) {
  if (cse_covers(table, instr->opcode))
    cse_need_block(table, instr->block, NULL);
  instr_stack_remove(&table->pending, instr);
  if (instr->id < table->links.count && table->links.items[instr->id].instr)
    cse_unlist(table, instr);
}

// The instruction is about to be changed, or else is new or has been changed.
static inline void cse_note(CseTable *table, Instr *instr, bool is_new) {
  bool is_covered = cse_covers(table, instr->opcode);
  if (is_covered && is_new)
    cse_need_block(table, instr->block, instr);
  cse_forget(table, instr);
  if (is_covered)
    instr_stack_push(table->arena, &table->pending, instr);
}
