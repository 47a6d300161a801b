// Matches the operands of one pattern line against one instruction, for combiner/match.c.
#pragma once

#include "combiner/match.h"

// Where the matcher stands, within one line.
typedef struct Site {
  Match *match;
  const PatternLine *line;
  const Instr *instr;
  Reg reached_through;             // the register by which a later line led here
  uint32_t element, element_count; // of an `each` line
  uint64_t filling;                // the lists that the line is filling in, by variable
} Site;

static inline void record_miss(Match *match, Miss miss) {
  miss.progress = match->progress;
  if (match->missed)
    match->missed(match, &miss, match->context);
}

COLD void record_miss_at(const Site *site, MissKind kind, const PatternOperand *operand, Reg reg);

static inline bool miss(const Site *site, MissKind kind, const PatternOperand *operand, Reg reg) {
  if (site->match->missed)
    record_miss_at(site, kind, operand, reg);
  return false;
}

static inline Function *function_of(const Match *match) {
  return match->evaluation.worklist->function;
}

bool bind_element_or_compare(Site *site, uint8_t variable, Datum datum);

// Binds the variable, or its element in an `each` line; or compares with what it is bound to.
static inline bool bind(Site *site, uint8_t variable, Datum datum) {
  Bindings *bindings = &site->match->bindings;
  if (bindings_have(bindings, variable) || bindings->form->variables.items[variable].is_list)
    return bind_element_or_compare(site, variable, datum);
  bindings_set(bindings, variable, datum);
  return true;
}

// With `exchanged`, the first two registers that the instruction reads change places.
bool match_operands(Site *site, bool exchanged);
