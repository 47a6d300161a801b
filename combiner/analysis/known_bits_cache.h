// Caches the latest results of known_bits. Guards query one register several times, and a
// comparison is visited again once its branch has been inverted.
#pragma once

#include "mir/function.h"

enum { KNOWN_BITS_CACHE_COUNT = 8 };

// Zeroed, it is empty.
typedef struct KnownBitsCache {
  Reg regs[KNOWN_BITS_CACHE_COUNT]; // each at known_bits_cache_place
  struct {
    uint64_t zero, one;
  } bits[KNOWN_BITS_CACHE_COUNT];
} KnownBitsCache;

static inline uint32_t known_bits_cache_place(Reg reg) { return reg % KNOWN_BITS_CACHE_COUNT; }
static inline void known_bits_cache_clear(KnownBitsCache *known_bits_cache) {
  memset(known_bits_cache->regs, 0, sizeof known_bits_cache->regs);
}

// Call it before and after an edit. Other answers can depend on the instruction only through a
// result in use, and never on what a comparison compares.
static inline void known_bits_cache_note_edit(KnownBitsCache *known_bits_cache,
                                              const Function *function, const Instr *instr) {
  for (uint32_t i = 0, count = instr_def_count(instr); i < count; i++) {
    Reg reg = instr_reg(instr, i);
    if (!reg_is_virtual(reg))
      continue;
    if (function_use_count(function, reg) && instr->opcode != G_ICMP && instr->opcode != G_FCMP)
      known_bits_cache_clear(known_bits_cache);
    else if (known_bits_cache->regs[known_bits_cache_place(reg)] == reg)
      known_bits_cache->regs[known_bits_cache_place(reg)] = REG_NONE;
  }
}
