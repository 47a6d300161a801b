// Finds the effects and the values in which one rewrite made two versions of a function differ.
#pragma once

#include "equiv/check/journal.h"

enum { BEFORE, AFTER, VERSIONS };

typedef struct Difference {
  Arena *arena;
  const Journal *journal;
  uint32_t root;
  Instrs effects[VERSIONS]; // those that differ, and any between them
  Regs results[VERSIONS];   // to be compared in pairs
  Reg inverted[VERSIONS];   // the conditions of a branch whose targets were exchanged
  bool leaves_root_block;   // a result is defined in another block
  Map sameness;             // by id, for difference_spares
  Map compared;
} Difference;

// False unless the effects that differ are in one block, and none affects control flow.
bool difference_find(Difference *difference, const Journal *journal, uint32_t root, Arena *arena);
void difference_add_result(Difference *difference, Reg old, Reg new);

// Whether the instruction is as it was, but for reading the replacement of a register.
bool difference_spares(Difference *difference, const Instr *instr);

// These give NULL if the version has none.
Instr *difference_def(const Difference *difference, int version, Reg reg);
Instr *difference_instr(const Difference *difference, int version, uint32_t id);

// Whether its place among the others matters.
bool instr_keeps_its_place(const Instr *instr);
