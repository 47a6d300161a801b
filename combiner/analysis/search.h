// Code shared by the known-bits and sign-bits analyses. Rules use known_bits.h.
#pragma once

#include "combiner/analysis/known_bits.h"

typedef struct BitSearch {
  Worklist *worklist;
  const Function *function;
  Arena *arena;
  uint32_t depth_limit;
  int32_t steps_left; // wide phis and vectors could otherwise take exponential time
} BitSearch;

// A place in the search. The mask has a bit for each lane of a fixed vector, else one bit.
typedef struct Probe {
  Int lanes;
  uint32_t depth;
} Probe;

BitSearch search_begin(Worklist *worklist);
// Every lane of a type.
static inline Probe probe_whole(BitSearch *search, Type type, uint32_t depth) {
  return (Probe){int_all_ones(search->arena, type_is_fixed_vector(type) ? type.lanes : 1), depth};
}
static inline Probe probe_deeper(Probe probe) { return (Probe){probe.lanes, probe.depth + 1}; }

// The source of a COPY or phi, if it is a whole register of the same type; else REG_NONE.
static inline Reg copied_source(const BitSearch *search, const Instr *def, uint32_t index) {
  Type type = function_type(search->function, instr_reg(def, index));
  bool is_whole = !def->operands[index].subreg && type_is_valid(type) &&
                  type_equal(type, function_type(search->function, instr_reg(def, 0)));
  return is_whole ? instr_reg(def, index) : REG_NONE;
}

// Follows copies, and gives the def to look into, or NULL if the search ends here.
static inline const Instr *search_enter(BitSearch *search, Reg *reg, Probe probe) {
  // Copies do not count as depth.
  while (probe.depth < search->depth_limit && search->steps_left > 0) {
    const Instr *def = function_def(search->function, *reg);
    search->steps_left -= 1 + (int32_t)(function_type(search->function, *reg).bits / INT_WORD_BITS);
    if (!def || def->opcode != OP_COPY)
      return def;
    *reg = copied_source(search, def, 1);
  }
  return NULL;
}

// Takes a Probe's fields separately, which is faster.
KnownBits search_lanes(BitSearch *search, Reg reg, Int lanes, uint32_t depth);
static inline KnownBits search_known_bits(BitSearch *search, Reg reg, Probe probe) {
  return search_lanes(search, reg, probe.lanes, probe.depth);
}
uint32_t search_sign_bits(BitSearch *search, Reg reg, Probe probe);

// The lanes of operand `index` of a G_BUILD_VECTOR, G_CONCAT_VECTORS or G_SHUFFLE_VECTOR that the
// probed lanes come from, which may be none. False if a probed lane is undef.
bool probe_source(BitSearch *search, const Instr *def, uint32_t index, Probe probe, Probe *source);

// What a load's !range says of the value in memory. Without one, nothing, and a single sign bit.
typedef struct LoadRange {
  KnownBits bits;
  uint32_t sign_bits;
} LoadRange;

LoadRange load_range(BitSearch *search, const Instr *load);
