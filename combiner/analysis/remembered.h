// The latest answers of known_bits. Guards ask about one register several times, and a comparison
// is visited again once its branch has been inverted.
#pragma once

#include "mir/function.h"

enum { REMEMBERED_COUNT = 8 };

// Zeroed, it is empty.
typedef struct Remembered {
  Reg regs[REMEMBERED_COUNT]; // each at remembered_place
  struct {
    uint64_t zero, one;
  } bits[REMEMBERED_COUNT];
} Remembered;

static inline uint32_t remembered_place(Reg reg) { return reg % REMEMBERED_COUNT; }
static inline void remembered_clear(Remembered *remembered) {
  memset(remembered->regs, 0, sizeof remembered->regs);
}

// Call it before and after an edit. Other answers can depend on the instruction only through a
// result in use, and never on what a comparison compares.
static inline void remembered_note_edit(Remembered *remembered, const Function *function,
                                        const Instr *instr) {
  for (uint32_t i = 0, count = instr_def_count(instr); i < count; i++) {
    Reg reg = instr_reg(instr, i);
    if (!reg_is_virtual(reg))
      continue;
    if (function_use_count(function, reg) && instr->opcode != G_ICMP && instr->opcode != G_FCMP)
      remembered_clear(remembered);
    else if (remembered->regs[remembered_place(reg)] == reg)
      remembered->regs[remembered_place(reg)] = REG_NONE;
  }
}
