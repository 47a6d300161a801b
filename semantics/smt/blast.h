// Bit-blasts terms into binary decision diagrams, for semantics/smt/decide.c.
#pragma once

#include "semantics/smt/bdd.h"
#include "semantics/term/formula.h"

// It holds no float operation, application, or product or quotient without a constant.
typedef struct Blaster {
  Arena arena;
  Formula formula;
  Bdds *bdds;
  uint32_t **levels; // by place: of each bit of a variable
  uint32_t level_count;
  const Bdd **bits;  // by place, once they are known
  bool *is_too_hard; // by place: the steps ran out on it
} Blaster;

// Gives the variables of `formula` their levels (blast_order.c).
void blaster_order(Blaster *blaster);
// The lowest bit first. NULL if the steps run out, or did so before on a part of it.
const Bdd *blaster_bits(Blaster *blaster, Term term);
