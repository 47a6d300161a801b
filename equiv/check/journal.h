// Keeps a copy of a function as it was before the current rewrite, and lists the differences, for
// check.c. After the first copy, a rewrite costs time only for what it touches.
#pragma once

#include "combiner/worklist.h"

typedef struct JournalEntry {
  Instr *old, *new; // in the copy and in the function; either may be erased or NULL
  bool is_edited;
} JournalEntry;

typedef struct JournalBlock {
  Block *old, *new;
} JournalBlock;

// Starts zeroed. An instruction has the same id in both functions.
typedef struct Journal {
  Function *before;
  const Function *after;
  Instrs edited; // in `after`: inserted, erased, moved or changed, other than by a replacement
  Regs replaced; // their uses now read other registers

  VEC(JournalEntry) entries; // by id
  JournalBlock *blocks;      // by number
  uint32_t vreg_count;       // that `before` shares; its user may add more
} Journal;

// An operand that reads a replacement, in an instruction of `after` that is not edited.
typedef struct Rewiring {
  const Instr *instr;
  uint32_t index;
} Rewiring;

typedef VEC(Rewiring) Rewirings;

void journal_begin(Journal *journal, const Function *function);
void journal_note(Journal *journal, const Instr *instr);
void journal_note_replacement(Journal *journal, Reg replaced);
Rewirings journal_rewirings(const Journal *journal, Arena *arena);
// Makes `before` like `after` again.
void journal_catch_up(Journal *journal);
// After catching up: an instruction that still differs, since its edit was not reported; or NULL.
const Instr *journal_oversight(const Journal *journal);
void journal_free(Journal *journal);

// NULL if it is not in that version.
static inline Instr *journal_old(const Journal *journal, uint32_t id) {
  Instr *instr = journal->entries.items[id].old;
  return instr && instr->block ? instr : NULL;
}
static inline Instr *journal_new(const Journal *journal, uint32_t id) {
  Instr *instr = journal->entries.items[id].new;
  return instr && instr->block ? instr : NULL;
}
static inline bool journal_is_edited(const Journal *journal, const Instr *instr) {
  return journal->entries.items[instr->id].is_edited;
}

// These compare across the versions.
bool journal_same_operand(const Operand *old, const Operand *new);
bool journal_same_but_operands(const Instr *old, const Instr *new);
